//! The shell code around the hook. Gemini CLI runs the call after exit code 1, a signal or a
//! time-out, and blocks it only on exit code 2 with a text.

use anyhow::Result;

use super::{CLIENT, process};
use crate::setup::{
    System,
    hooks::{Launch, WRAPPED},
};

pub(super) const PATIENCE_SECONDS: u64 = 30;
const FAILED: &str =
    "The maisecrets hook is missing, failed or took too long. Run: maisecrets doctor";

/// The first line names the hook. A failure `blocks`, or else is a warning.
pub(super) fn code(launch: &Launch, blocks: bool) -> Result<String> {
    let (line, exit_code) = (launch.line(CLIENT)?, if blocks { 2 } else { 1 });
    if launch.system == System::Windows {
        return Ok(format!(
            "{line}\nif ($LASTEXITCODE -ne 0) {{ Write-Output '{FAILED}'; exit {exit_code} }}"
        ));
    }
    // The closing NUL comes only after exit code 0, and `read` waits for it: macOS has no `timeout`.
    // The hook gets none of the client's output pipes, which the client would wait for.
    Ok(format!(
        "{WRAPPED}{line}\n\
         export {}=$PPID\n\
         IFS= read -r -d '' -t {PATIENCE_SECONDS} maisecrets_reply \
         < <(exec 2>/dev/null; \"$@\" && printf '\\0') \
         || {{ echo '{FAILED}'; exit {exit_code}; }}\n\
         printf %s \"$maisecrets_reply\"",
        process::VARIABLE
    ))
}
