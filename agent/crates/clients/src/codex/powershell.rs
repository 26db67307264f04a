//! Codex starts a hook through the user's shell. PowerShell turns our exit code 2 into 1, which
//! blocks the call as a failure of the hook, and loses our reason.

use std::env;

use shell::program_name;
use sys::process::Process;

/// Ends the line that starts the hook on Windows. PowerShell then exits 2 whenever the hook has not
/// succeeded, and cmd passes it on as one more argument, which the hook ignores.
pub(super) const KEEP_EXIT_CODE: &str = ";exit(2*!$?)";

/// The command line of the PowerShell that started us, outside Windows.
fn parent() -> Option<Vec<String>> {
    // PowerShell sets this for its children. It spares everyone else the look at a process.
    env::var_os("PSModulePath")?;
    let words = Process::our_parent()?.words().to_vec();
    (program_name(words.first()?) == "pwsh").then_some(words)
}

pub(super) fn is_users_shell() -> bool {
    cfg!(windows) || parent().is_some()
}

/// Whether a refusal can go out as JSON. Any other output would defeat that, and a profile may print.
pub(super) fn passes_only_json() -> bool {
    parent().is_some_and(|words| words.iter().any(|word| word.eq_ignore_ascii_case("-NoProfile")))
}
