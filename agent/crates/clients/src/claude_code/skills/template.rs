//! Filling in a skill's text as the client does, and finding its inline commands. No I/O.

use std::path::Path;

use super::document::Document;

const MAX_FILLED_BYTES: usize = 8 << 20;
const FENCE: &str = "```";

/// Every line that the skill may run. Where the client's versions differ, it has those of each.
/// `None` when the text grows past the limit.
pub(super) fn lines(document: &Document, arguments: &str, project: &Path) -> Option<Vec<String>> {
    let names = document.words("arguments");
    let folders = [
        ("${CLAUDE_SKILL_DIR}", document.path.parent()),
        ("${CLAUDE_PLUGIN_ROOT}", document.plugin.as_deref()),
        ("${CLAUDE_PROJECT_DIR}", Some(project)),
    ];
    let mut lines = Vec::new();
    for words in splittings(arguments) {
        for escape in [str::to_owned, defuse] {
            let given = SkillArguments { whole: arguments, words: &words, names: &names, escape };
            let mut text = given.fill(&document.body)?;
            for (variable, folder) in folders {
                if let Some(folder) = folder {
                    // Without `.` and `..`, or the line's shell would not find its ticket.
                    let folder = shell::paths::join(project, folder);
                    let folder = folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                    text = text.replace(variable, &folder);
                }
            }
            lines.extend(inline_lines(&text));
        }
    }
    Some(lines)
}

/// The code of each fenced block that opens with `!`, and of each code span after a `!` that
/// starts a word.
pub(super) fn inline_lines(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (at, opening) in text.match_indices("```!") {
        let rest = text.split_at(at + opening.len()).1;
        found.extend(rest.split_once(FENCE).map(|(code, _)| code));
    }
    for (at, opening) in text.match_indices("!`") {
        let before = text.split_at(at).0.chars().next_back();
        if before.is_none_or(|c| c.is_whitespace() || c == '\u{feff}') {
            let rest = text.split_at(at + opening.len()).1;
            found.extend(rest.split_once('`').map(|(code, _)| code));
        }
    }
    let mut lines = Vec::new();
    for code in found.into_iter().map(str::trim).filter(|code| !code.is_empty()) {
        lines.push(code.replace("\r\n", "\n"));
        // To bash, a backslash before CRLF does not continue the line.
        if code.contains("\\\r\n") {
            lines.push(code.replace("\\\r\n", "\n").replace("\r\n", "\n"));
        }
    }
    lines
}

/// The client splits plain arguments as a shell does, and may split others at white space.
fn splittings(arguments: &str) -> Vec<Vec<String>> {
    let mut ways = Vec::from_iter(shlex::split(arguments));
    if ways.is_empty() || has_shell_syntax(arguments) {
        ways.push(arguments.split_whitespace().map(Into::into).collect());
    }
    ways
}

fn has_shell_syntax(arguments: &str) -> bool {
    let mut quote = None;
    for c in arguments.chars() {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None | Some('"'), '$' | '`' | '\\') => return true,
            (None, _) if ";&|<>(){}#\n".contains(c) => return true,
            _ => {}
        }
    }
    false
}

/// What the client does to an argument, so that it opens no inline command.
fn defuse(value: &str) -> String {
    let mut defused = String::new();
    for c in value.replace("`!", "` !").replace("!`", "! `").chars() {
        if c == '!' && defused.chars().next_back().is_none_or(char::is_whitespace) {
            defused.push('\\');
        }
        defused.push(c);
    }
    defused
}

struct SkillArguments<'a> {
    whole: &'a str,
    words: &'a [String],
    /// The names of the words, from the front matter.
    names: &'a [&'a str],
    escape: fn(&str) -> String,
}

impl SkillArguments<'_> {
    fn fill(&self, body: &str) -> Option<String> {
        let (mut text, mut rest) = (String::new(), body);
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            rest = after;
            match self.placeholder(after) {
                Some(_) if before.ends_with('\\') && !before.ends_with("\\\\") => {
                    text.pop();
                    text.push('$');
                }
                Some((Some(value), after)) => {
                    text += &(self.escape)(value);
                    rest = after;
                }
                _ => text.push('$'),
            }
            if text.len() > MAX_FILLED_BYTES {
                return None;
            }
        }
        Some(text + rest)
    }

    /// The value of the placeholder that follows a `$`, and the text after it. A number past the
    /// last word has no value and stays as it is.
    fn placeholder<'t>(&self, text: &'t str) -> Option<(Option<&str>, &'t str)> {
        let word = |index: usize| self.words.get(index).map(String::as_str);
        let goes_on = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let named = (self.names.iter().enumerate())
            .filter_map(|(index, name)| Some((index, text.strip_prefix(name)?)))
            .filter(|(_, rest)| !rest.starts_with(goes_on) && !rest.starts_with('['))
            .min_by_key(|(_, rest)| rest.len());
        if let Some((index, rest)) = named {
            return Some((word(index).or(Some("")), rest));
        }
        if let Some(rest) = text.strip_prefix("ARGUMENTS") {
            if let Some((index, rest)) = rest.strip_prefix('[').and_then(number)
                && let Some(rest) = rest.strip_prefix(']')
            {
                return Some((word(index), rest));
            }
            return Some((Some(self.whole), rest));
        }
        let (index, rest) = number(text).filter(|(_, rest)| !rest.starts_with(goes_on))?;
        Some((word(index), rest))
    }
}

/// The number at the start of a text, and what follows it.
fn number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}
