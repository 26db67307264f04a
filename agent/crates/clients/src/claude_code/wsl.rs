//! Under `wslInheritsWindowsSettings`, Claude Code in WSL reads the managed settings of Windows.

use std::{env, fs, path::Path};

use super::{CLIENT, sources};
use crate::{
    finding::{Check, Finding},
    setup::{hooks, inspect::is},
};

const KEY: &str = "wslInheritsWindowsSettings";
const FOLDER: &str = "/mnt/c/Program Files/ClaudeCode";
const REG: &str = "/mnt/c/Windows/System32/reg.exe";

/// Our hook for Windows cannot start here, and a hook that fails blocks its tool.
pub(super) fn finding() -> Option<Finding> {
    let kernel = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    if !kernel.to_lowercase().contains("microsoft") && env::var_os("WSL_DISTRO_NAME").is_none() {
        return None;
    }
    let sources =
        [sources::registry(REG).map(|it| it.settings), Some(sources::in_folder(Path::new(FOLDER)))];
    let sources = || sources.iter().flatten();
    sources().find(|settings| is(settings, &format!("/{KEY}"), true))?;
    let launch = sources().find_map(|settings| hooks::launch(CLIENT, settings))?;
    launch.binary.contains(":\\").then(|| {
        Check::InEffect.fault(
            format!(
                "{KEY} in the managed settings of Windows makes Claude Code start {} here, which blocks every tool",
                launch.binary
            ),
            format!("take {KEY} out on Windows, and give WSL its own settings in /etc/claude-code"),
        )
    })
}
