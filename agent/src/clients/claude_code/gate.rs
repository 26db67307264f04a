//! How Claude Code starts the shell of a call.

use crate::clients::{CallStart, HookEvent, setup::Places, shells::Shells};

pub(super) const SHELLS: Shells =
    Shells { start: CallStart::File { variable: "CLAUDE_ENV_FILE", line_in }, could_leave_note };

const BEFORE_LINE: &str = " && eval ";
/// A line that brings its own input gets the second.
const AFTER_LINE: &[&str] = &[" < /dev/null && pwd -P >| ", " && pwd -P >| "];

/// The wrapper is `SET-UP && eval 'LINE' < /dev/null && pwd -P >| FILE`.
///
/// The set-up holds other hooks' code, which may use `eval` too, but not with that ending. The
/// line may hold anything, so the first match counts.
fn line_in(wrapper: &str) -> Option<String> {
    for (at, _) in wrapper.match_indices(BEFORE_LINE) {
        let (word, rest) = first_word(wrapper.get(at + BEFORE_LINE.len()..)?);
        if AFTER_LINE.iter().any(|ending| rest.starts_with(ending)) {
            return shlex::split(word)?.pop();
        }
    }
    None
}

/// Splits at the first space that is not quoted.
fn first_word(code: &str) -> (&str, &str) {
    let (mut quote, mut is_escaped) = (None, false);
    for (at, character) in code.char_indices() {
        match (quote, character) {
            _ if is_escaped => is_escaped = false,
            (None, ' ') => return code.split_at(at),
            (None | Some('"'), '\\') => is_escaped = true,
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
    }
    (code, "")
}

/// Its sandbox can write notes only where the settings say so.
fn could_leave_note(places: &Places, event: &HookEvent<'_>) -> bool {
    let load = super::sandbox::SUPPORT.load;
    !load(places, Some(&event.cwd), event.transcript.as_deref()).may_be_on()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sys::testing::seeded;

    const SET_UP: &str = "source /s.sh 2>/dev/null || true && eval \"$(direnv export bash)\"\n\
        # it's another hook's\n: && { 'eval' 'case x in esac' 2>/dev/null || :; }";

    fn wrap(line: &str, input: &str) -> String {
        let quoted = line.replace('\'', r#"'"'"'"#);
        format!("{SET_UP} && eval '{quoted}'{input} && pwd -P >| /tmp/claude-1-cwd")
    }

    #[test]
    fn a_plain_word_has_no_quotes_and_other_code_has_no_line() {
        let wrapper = format!("{SET_UP} && eval make < /dev/null && pwd -P >| /tmp/cwd");
        assert_eq!(line_in(&wrapper).as_deref(), Some("make"));
        assert_eq!(line_in(SET_UP), None);
    }

    #[test]
    fn a_line_cannot_pass_for_another_by_quoting_its_wrapper() {
        for line in [wrap("make deploy", ""), "x && eval make && pwd -P >| /tmp/cwd".into()] {
            assert_eq!(line_in(&wrap(&line, " < /dev/null")), Some(line));
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_line_comes_back_whole(line in "[ -~\n\t\ré⟦'\"\\\\]{0,40}", has_input: bool) {
            let wrapper = wrap(&line, if has_input { "" } else { " < /dev/null" });
            prop_assert_eq!(line_in(&wrapper), Some(line));
        }
    }
}
