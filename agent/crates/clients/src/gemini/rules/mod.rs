//! The user's and the company's own rules in Gemini CLI, which neither our question nor our
//! rewritten line may defeat. In doubt, a rule that restricts matches and one that allows does not.

mod load;

use regex_lite::Regex;
use serde_json::{Value, json};
use shell::{Arg, Budget, Stream};
use sys::SystemClock;

use super::SHELL_TOOL;
use crate::{FileEdit, TextChange, Tool, tool_input};

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ToolDecision {
    Allow,
    Ask,
    Deny,
}

#[derive(Debug)]
struct ToolRule {
    /// A tool's name, or `*`.
    tool: String,
    /// For the arguments, as [`stringify`] gives them.
    pattern: Option<String>,
    decision: ToolDecision,
    /// The highest one that matches decides.
    priority: u64,
}

#[derive(Debug, Default)]
pub(super) struct ToolRules(Vec<ToolRule>);

impl ToolRule {
    fn matches(&self, tool: &str, args: &str) -> bool {
        let fits = |pattern: &String| match Regex::new(pattern) {
            Ok(pattern) => pattern.is_match(args),
            // JavaScript knows more forms, such as look-ahead.
            Err(_) => self.decision != ToolDecision::Allow,
        };
        (self.tool == "*" || self.tool == tool) && self.pattern.as_ref().is_none_or(fits)
    }
}

impl ToolRules {
    pub(super) fn about(&self, tool: &Tool<'_>) -> ToolDecision {
        match tool {
            Tool::Shell(call) => {
                let whole =
                    self.decide(SHELL_TOOL, &tool_input::input(call.input).unwrap_or_default());
                whole.max(self.about_commands(&call.line))
            }
            Tool::Edit(edits) => {
                edits.iter().map(|edit| self.about_edit(edit)).max().unwrap_or(ToolDecision::Allow)
            }
            _ => ToolDecision::Allow,
        }
    }

    /// The client also looks at each command of a line by itself.
    pub(super) fn about_commands(&self, line: &str) -> ToolDecision {
        if self.0.iter().all(|rule| rule.decision == ToolDecision::Allow) {
            return ToolDecision::Allow;
        }
        let reading = shell::read_remote(line, Stream::default(), &Budget::new(&SystemClock));
        let unwrapped = reading.commands.iter().map(|command| Arg::join(&command.args));
        let commands = as_written(line).into_iter().map(str::to_owned).chain(unwrapped);
        let commands = commands.filter(|command| !command.is_empty());
        let decide = |command| self.decide(SHELL_TOOL, &json!({"command": command}));
        commands.map(decide).max().unwrap_or(ToolDecision::Allow)
    }

    fn about_edit(&self, FileEdit { path, change }: &FileEdit) -> ToolDecision {
        let path = path.to_string_lossy();
        match change {
            TextChange::Replace(replacements) if let Some(it) = replacements.first() => self
                .decide(
                    "replace",
                    &json!({"file_path": path, "old_string": it.old, "new_string": it.new}),
                ),
            TextChange::Write(text) => {
                self.decide("write_file", &json!({"file_path": path, "content": text}))
            }
            _ => ToolDecision::Deny,
        }
    }

    fn decide(&self, tool: &str, args: &Value) -> ToolDecision {
        let args = stringify(args);
        let matching = self.0.iter().filter(|rule| rule.matches(tool, &args));
        let first = matching.max_by_key(|rule| (rule.priority, rule.decision));
        first.map_or(ToolDecision::Allow, |rule| rule.decision)
    }
}

/// Arguments as the client's patterns see them: sorted, and each between two NULs.
fn stringify(args: &Value) -> String {
    let fields = args.as_object().into_iter().flatten();
    let mut pairs: Vec<_> = fields.map(|(key, it)| format!("\0{}:{it}\0", json!(key))).collect();
    pairs.sort();
    format!("{{{}}}", pairs.join(","))
}

/// The commands of a line with their quotes, and with wrappers such as `sudo`.
fn as_written(line: &str) -> Vec<&str> {
    let (mut quote, mut before) = (None, ' ');
    let ends_command = |c: char| {
        let previous = std::mem::replace(&mut before, c);
        match (quote, c) {
            _ if previous == '\\' && quote != Some('\'') => {}
            (Some(open), _) => quote = Some(open).filter(|open| *open != c),
            (None, '\'' | '"') => quote = Some(c),
            (None, '&') => return previous != '>',
            (None, _) => return ";|\n()`".contains(c),
        }
        false
    };
    line.split(ends_command).map(str::trim).collect()
}
