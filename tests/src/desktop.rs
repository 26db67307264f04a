//! A screen on which the real zenity opens, and is answered as a person would.

use std::{fs, path::Path};

use crate::{Background, Ran, Run, World, eventually, wait_until};

/// The value of `DISPLAY` for the world's screen.
pub const DISPLAY: &str = ":7";

/// Gets a line whenever the system's zenity starts.
const STARTS: &str = "/run/zenity-starts";
/// From the window's lower right corner to a point on its Yes button, in pixels.
const YES_BUTTON: (u32, u32) = (30, 18);

/// The screen goes away when this is dropped.
pub struct Desktop<'w> {
    world: &'w World,
    _server: Background,
}

/// A dialog that is on the screen.
pub struct Dialog<'d> {
    desktop: &'d Desktop<'d>,
    window: String,
    process: String,
    /// The arguments that zenity got.
    pub arguments: Vec<String>,
    pub text: String,
}

impl<'w> Desktop<'w> {
    pub(crate) fn start(world: &'w World) -> Self {
        let count_starts = format!(
            "install -m 666 /dev/null {STARTS}
             mv /usr/bin/zenity /opt/zenity
             printf '#!/bin/sh\\necho >>{STARTS}\\nexec /opt/zenity \"$@\"\\n' >/usr/bin/zenity
             chmod 755 /usr/bin/zenity"
        );
        world.root_sh(&count_starts).ok();
        let options = ["-screen", "0", "1280x800x24", "-noreset", "-nolisten", "tcp"];
        let server = world.root("Xvfb").arg(DISPLAY).args(options).background();
        let desktop = Self { world, _server: server };
        wait_until("Xvfb listens", || desktop.xdotool("getdisplaygeometry").code == Some(0));
        desktop
    }

    /// How many dialogs were started so far, whether or not they opened.
    pub fn dialogs_started(&self) -> usize {
        self.world.read(STARTS).lines().count()
    }

    /// Waits for a dialog.
    #[track_caller]
    pub fn dialog(&self) -> Dialog<'_> {
        eventually(|| self.open_dialog()).expect("timed out waiting for a dialog")
    }

    /// Waits for a dialog, or until none can come any more.
    #[track_caller]
    pub fn dialog_unless(&self, mut is_over: impl FnMut() -> bool) -> Option<Dialog<'_>> {
        let outcome =
            eventually(|| if is_over() { Some(None) } else { self.open_dialog().map(Some) });
        outcome.expect("timed out waiting for a dialog or the end")
    }

    fn open_dialog(&self) -> Option<Dialog<'_>> {
        let found = self.xdotool("search --onlyvisible --name ^maisecrets$").stdout;
        let window = found.lines().next()?.to_owned();
        let process = self.xdotool(&format!("getwindowpid {window}")).stdout;
        let process = format!("/proc/{}", process.lines().next()?);
        let words = fs::read_to_string(format!("{process}/cmdline")).ok()?;
        let arguments: Vec<_> = words.split_terminator('\0').skip(1).map(str::to_owned).collect();
        let text = arguments.iter().find_map(|word| word.strip_prefix("--text="))?.to_owned();
        Some(Dialog { desktop: self, window, process, arguments, text })
    }

    fn xdotool(&self, words: &str) -> Ran {
        self.world.user("xdotool").env("DISPLAY", DISPLAY).args(words.split(' ')).run()
    }
}

impl Dialog<'_> {
    /// Clicks on Yes.
    #[track_caller]
    pub fn yes(self) {
        let window = &self.window;
        let geometry = self.desktop.xdotool(&format!("getwindowgeometry --shell {window}")).ok();
        let size = |name| -> u32 {
            geometry.lines().find_map(|line| line.strip_prefix(name)).unwrap().parse().unwrap()
        };
        let (x, y) = (size("WIDTH=") - YES_BUTTON.0, size("HEIGHT=") - YES_BUTTON.1);
        self.desktop.xdotool(&format!("mousemove --window {window} {x} {y} click 1")).ok();
        self.wait_until_closed();
    }

    #[track_caller]
    pub fn no(self) {
        self.press("alt+n");
    }

    /// Presses a key, as X names it, which must close the dialog.
    #[track_caller]
    pub fn press(self, key: &str) {
        self.desktop.xdotool(&format!("windowfocus --sync {} key {key}", self.window)).ok();
        self.wait_until_closed();
    }

    #[track_caller]
    pub fn wait_until_closed(self) {
        wait_until("the dialog closes", || !Path::new(&self.process).exists());
    }
}
