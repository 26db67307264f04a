//! A program in tmux, typed into as a person would.

use std::{
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use crate::{Run, Task, World, eventually};

/// Wide and tall enough that nothing wraps or scrolls away.
const SIZE: [&str; 4] = ["-x", "240", "-y", "300"];
const PRESS_AGAIN: Duration = Duration::from_secs(2);
/// Faster keys look like a paste to a client.
const BETWEEN_KEYS: Duration = Duration::from_millis(40);
const BEFORE_ENTER: Duration = Duration::from_secs(1);

pub struct Terminal<'w> {
    world: &'w World,
    socket: String,
}

impl<'w> Terminal<'w> {
    /// Starts a program through `tmux`, a command from [`World::user`], whose environment it gets.
    pub fn start<'a>(
        world: &'w World,
        mut tmux: Command,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let socket = format!("terminal{}", COUNT.fetch_add(1, Ordering::Relaxed));
        tmux.args(["-u", "-L", &socket, "set", "-g", "remain-on-exit", "on", ";"]);
        tmux.args(["new-session", "-d"]).args(SIZE).arg("env").args(words).run().ok();
        Self { world, socket }
    }

    pub fn screen(&self) -> String {
        let screen = self.tmux(&["capture-pane", "-p", "-J", "-S", "-"]);
        let lines = screen.lines().map(str::trim_end).filter(|line| !line.is_empty());
        lines.map(|line| format!("{line}\n")).collect()
    }

    /// Waits until the screen satisfies the condition, and gives that screen.
    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut(&str) -> bool) -> String {
        match eventually(|| Some(self.screen()).filter(|screen| holds(screen))) {
            Some(screen) => screen,
            None => panic!("timed out waiting for {what}:\n{}", self.screen()),
        }
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Waits until the client is not working, as some drop a prompt that comes before.
    #[track_caller]
    pub fn wait_until_idle(&self) {
        self.wait_until("the client to rest", is_idle);
    }

    /// Presses a key, as tmux names it: `Enter`, `Escape`, `Down`, `1`.
    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    /// Types a text key by key, as a person does, and then Enter.
    pub fn type_line(&self, text: &str) {
        for key in text.chars() {
            self.tmux(&["send-keys", "-l", "--", &key.to_string()]);
            thread::sleep(BETWEEN_KEYS);
        }
        thread::sleep(BEFORE_ENTER);
        self.press("Enter");
    }

    /// Picks the numbered option of a dialog that starts with this text.
    #[track_caller]
    pub fn choose(&self, option: &str) {
        let marked = |screen: &str| {
            let options = screen.lines().rev().filter_map(|line| line.split_once(['❯', '›', '●']));
            let mut options = options.filter_map(|(_, rest)| rest.trim().split_once(". "));
            options
                .find(|(number, _)| number.parse::<u8>().is_ok())
                .map(|(_, text)| text.to_owned())
        };
        self.wait_for(&format!(". {option}"));
        self.wait_until(option, |screen| {
            let there = marked(screen).is_some_and(|text| text.starts_with(option));
            if !there {
                let before = marked(screen);
                self.press("Down");
                self.wait_until("the mark to move", |screen| marked(screen) != before);
            }
            there
        });
        // A client ignores an answer that comes just after the dialog.
        let mut pressed: Option<Instant> = None;
        self.wait_until("the dialog to go", |screen| {
            let open = marked(screen).is_some_and(|text| text.starts_with(option));
            if open && pressed.is_none_or(|then| then.elapsed() > PRESS_AGAIN) {
                self.press("Enter");
                pressed = Some(Instant::now());
            }
            !open
        });
    }

    /// Leaves the dialog that shows this text.
    #[track_caller]
    pub fn escape(&self, dialog: &str) {
        self.wait_for(dialog);
        // A client ignores a key that comes just after the dialog.
        let mut pressed: Option<Instant> = None;
        self.wait_until("the dialog to go", |screen| {
            let open = screen.contains(dialog);
            if open && pressed.is_none_or(|then| then.elapsed() > 3 * PRESS_AGAIN) {
                self.press("Escape");
                pressed = Some(Instant::now());
            }
            !open
        });
    }

    /// Enters a prompt.
    #[track_caller]
    pub fn submit(&self, prompt: &str) {
        let before = self.screen().matches(prompt).count();
        // Pasted, because a client takes an Enter that follows fast typing for part of a paste.
        self.tmux(&["set-buffer", "--", prompt, ";", "paste-buffer", "-p"]);
        self.wait_until(prompt, |screen| screen.matches(prompt).count() > before);
        // Gemini CLI takes an Enter just after a paste for a line break.
        thread::sleep(BEFORE_ENTER);
        self.press("Enter");
    }

    /// Enters a prompt, and waits until the screen shows `answer` once more than it did.
    #[track_caller]
    pub fn ask(&self, prompt: &str, answer: &str) -> String {
        let before = self.screen().matches(answer).count() + prompt.matches(answer).count();
        self.submit(prompt);
        self.wait_until(answer, |screen| screen.matches(answer).count() > before)
    }

    /// Runs a task that needs no answer to its end.
    #[track_caller]
    pub fn finish(&self, task: &Task) -> String {
        self.ask(&task.prompt, &task.done)
    }

    /// Ends the program at once, as a crash would.
    pub fn kill(&self) {
        let id = self.tmux(&["display-message", "-p", "#{pane_pid}"]);
        self.world.sh(&format!("kill -KILL {}", id.trim())).ok();
    }

    fn tmux(&self, args: &[&str]) -> String {
        self.world.user("tmux").args(["-u", "-L", &self.socket]).args(args).run().ok()
    }
}

fn is_idle(screen: &str) -> bool {
    // When our hook writes to the terminal, a spinner can stay behind above Gemini CLI's notice.
    let live = screen.rsplit_once("straight to the terminal").map_or(screen, |(_, below)| below);
    let live = live.to_lowercase();
    !["esc to interrupt", "esc to cancel", "esc cancel"].iter().any(|it| live.contains(it))
}

#[cfg(test)]
mod tests {
    use super::is_idle;

    #[test]
    fn only_a_spinner_that_is_still_drawn_means_work() {
        let spinner = "Executing Hooks: maisecrets (esc to cancel, 0s)\n";
        let notice = "maisecrets has written its answer above, straight to the terminal\n";
        assert!(!is_idle(spinner));
        assert!(is_idle(&[spinner, notice].concat()));
        assert!(!is_idle(&[spinner, notice, spinner].concat()));
    }
}
