//! The variables that go before a line, for a client that would ask about any other command there.
//!
//! They do what `_maisecrets_begin` in `library.sh` does, but leave no sign.

use std::path::Path;

use super::scripts::within_quotes;
use crate::{gate, ledger::CallId};

const START: &str = "export MAISECRETS_CALL=";

/// One line, with its line end.
pub(super) fn line(user_dir: &Path, mark: &CallId) -> String {
    let gate = format!("'{}'", within_quotes(&gate::folder(user_dir).to_string_lossy()));
    // Inside another client's call, the person's own values are set aside already.
    let set_aside = |name| format!("MAISECRETS_{name}=\"${{MAISECRETS_{name}-${{{name}-}}}}\"");
    let (own_bash, own_zsh) = (set_aside("BASH_ENV"), set_aside("ZDOTDIR"));
    format!(
        "{START}{mark} MAISECRETS_GATE={gate} {own_bash} {own_zsh} BASH_ENV={gate}/bash_env \
         ZDOTDIR={gate}/zsh PATH={gate}/bin:/dev/null/maisecrets/{mark}:\"$PATH\"\n"
    )
}

/// What follows such a line. Anything that differs from ours is the agent's, and is judged.
pub(super) fn strip<'a>(user_dir: &Path, code: &'a str) -> Option<&'a str> {
    let (mark, _) = code.strip_prefix(START)?.split_once(' ')?;
    code.strip_prefix(&line(user_dir, &CallId::parse(mark)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_very_own_line_is_taken_off() {
        let user_dir = Path::new("/home/o'neil/my files");
        let ours = line(user_dir, &CallId::parse("copilot/session/call").unwrap());
        assert_eq!(strip(user_dir, &format!("{ours}ls\npwd")), Some("ls\npwd"));
        assert_eq!(strip(user_dir, &ours.replace('\n', "; ssh web1 reboot\nls")), None);
        assert_eq!(strip(Path::new("/other"), &ours), None);
    }
}
