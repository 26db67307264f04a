//! Which remote commands only look.

mod credentials;
mod table;
#[cfg(test)]
mod tests;

use policy_schema::{Profile, ReadRules};
use table::{Operands, READS, Read};

use crate::shell::{
    Arg, Plain,
    options::{self, Opt, has},
};

const NOT_LISTED: &str = "not on the list of reads";
const CONTENT: &str = "the content of a file";
/// A program under one of these is the one that its bare name would find.
const SYSTEM_FOLDERS: [&str; 4] = ["/usr/bin/", "/bin/", "/usr/sbin/", "/sbin/"];

/// Where a command stands in its remote line.
#[derive(Clone, Copy)]
struct Position {
    piped: bool,
    /// The line starts by changing to a folder of logs, and stays there.
    among_logs: bool,
}

/// Whether all these commands are reads, or else why the first that is not is a write.
pub(super) fn check(commands: &[Plain], rules: ReadRules<'_>) -> Result<(), String> {
    let mut moves = commands
        .iter()
        .enumerate()
        .filter(|(_, it)| it.args.first().is_some_and(|name| name.text == "cd"));
    let among_logs = match (moves.next(), moves.next()) {
        (Some((0, Plain { args, chained: true, .. })), None) => {
            args.len() == 2
                && commands.get(1).is_some_and(|next| !next.piped)
                && args.last().is_some_and(|folder| is_log(&format!("{}/", folder.text), false))
        }
        _ => false,
    };
    commands.iter().try_for_each(|command| {
        if command.args.iter().any(credentials::named) {
            return Err("a path where credentials live".into());
        }
        // A builtin may take its argument for arithmetic, and run what stands in a subscript.
        if command.args.iter().any(|arg| {
            arg.text.contains('[') && (arg.text.contains("$(") || arg.text.contains('`'))
        }) {
            return Err("an argument may be run as code".into());
        }
        one(&command.args, Position { piped: command.piped, among_logs }, rules)
    })
}

fn one(args: &[Arg], position: Position, rules: ReadRules<'_>) -> Result<(), String> {
    let Some((first, rest)) = args.split_first() else { return Err(NOT_LISTED.into()) };
    let is_own = |words: Vec<&str>| {
        words.len() <= args.len() && words.iter().zip(args).all(|(word, arg)| *word == arg.text)
    };
    if rules.commands.iter().any(|command| is_own(command.words().collect())) {
        return Ok(());
    }
    let program = SYSTEM_FOLDERS
        .iter()
        .find_map(|folder| first.text.strip_prefix(folder))
        .unwrap_or(&first.text);
    if program == "sudo" {
        let rest = rest
            .split_first()
            .filter(|(flag, _)| has("-n --non-interactive", &flag.text))
            .map_or(rest, |(_, rest)| rest);
        let is_plain = rules.profiles.contains(&Profile::Sudo)
            && rest
                .first()
                .is_some_and(|next| !next.text.starts_with('-') && !next.text.ends_with("sudo"));
        return if is_plain { one(rest, position, rules) } else { Err("sudo".into()) };
    }
    let rows = READS.iter().filter(|row| {
        has(row.programs, program)
            && row.profile.is_none_or(|profile| rules.profiles.contains(&profile))
    });
    let mut why = if has("cat less more tac zcat head tail grep", program) && !rest.is_empty() {
        CONTENT
    } else {
        NOT_LISTED
    }
    .to_owned();
    for row in rows {
        match row.accepts(rest, position) {
            Ok(()) => return Ok(()),
            Err(Some(reason)) => why = reason,
            Err(None) => {}
        }
    }
    Err(why)
}

impl Read {
    /// The error has no reason when the row is about another subcommand.
    fn accepts(&self, mut args: &[Arg], position: Position) -> Result<(), Option<String>> {
        let refuse = |option: &Opt| Err(Some(format!("{} is not a harmless option", option.name)));
        for verbs in self.verbs {
            // An unknown option here could take the subcommand for its value.
            let (options, rest, _) = options::leading(args, self.before);
            let is_known = |option: &Opt| {
                option.is(self.before) || has(self.before, &format!("{}?", option.name))
            };
            match rest.split_first() {
                _ if !options.iter().all(is_known) => return Err(None),
                Some((verb, rest)) if has(verbs, &verb.text) && !verb.glob => args = rest,
                None if has(verbs, "-") => args = rest,
                _ => return Err(None),
            }
        }
        // Each word is checked on its own too, in case the table is wrong about a value.
        let alone =
            args.iter().flat_map(|arg| options::leading(std::slice::from_ref(arg), self.valued).0);
        let parsed = options::permuted(args, self.valued);
        let is_denied = |option: &Opt| {
            option.may_be(self.denied) && !option.is(self.valued) || option.is(self.denied)
        };
        if let Some(option) = alone.chain(parsed.options.iter().cloned()).find(is_denied) {
            return refuse(&option);
        }
        if let Some(word) = args.iter().find(|arg| {
            has(self.denied, &arg.text)
                || self.denied_within.split_whitespace().any(|text| arg.text.contains(text))
        }) {
            return Err(Some(format!("{} is not harmless", word.text)));
        }
        if let Some(option) =
            parsed.options.iter().find(|option| !self.only.is_empty() && !option.is(self.only))
        {
            return refuse(option);
        }
        // A pattern could match a file that is named like an option.
        let picky = !self.denied.is_empty() || !self.only.is_empty();
        if picky && args.iter().any(|arg| arg.glob && arg.text.starts_with(['*', '?', '[', '-'])) {
            return Err(Some("an unquoted pattern could become an option".into()));
        }
        if !self.needs.is_empty() && !parsed.has(self.needs) {
            return Err(None);
        }
        let operands = parsed.operands.as_slice();
        let pattern = usize::from(self.pattern && !parsed.has("-e --regexp"));
        let (patterns, files) = operands.split_at(pattern.min(operands.len()));
        // Unquoted, a pattern could become several words, and the later ones would be files.
        let one_pattern = !patterns.iter().any(|pattern| pattern.glob);
        let fits = match self.operands {
            Operands::Any => true,
            Operands::AtMost(count) => operands.len() <= count,
            Operands::Only(words) => operands.iter().all(|operand| has(words, &operand.text)),
            Operands::NameThen(word) => {
                matches!(operands, [name, last] if !name.glob && !name.text.contains('/') && last.text == word)
            }
            Operands::Without(flag) => {
                operands.first().is_none_or(|flags| !flags.text.contains(flag))
            }
            Operands::Format => operands.iter().all(|operand| operand.text.starts_with('+')),
            Operands::Filter if !files.is_empty() || !one_pattern => {
                return Err(Some(CONTENT.into()));
            }
            Operands::Filter => position.piped,
            Operands::Logs => {
                one_pattern
                    && !files.is_empty()
                    && files.iter().all(|file| is_log(&file.text, position.among_logs))
            }
            Operands::Lines => {
                position.piped && matches!(operands, [script] if prints_lines(&script.text))
            }
        };
        if fits { Ok(()) } else { Err(None) }
    }
}

fn is_log(path: &str, among_logs: bool) -> bool {
    let inside = path
        .strip_prefix("/var/log/")
        .or_else(|| (among_logs && !path.starts_with(['/', '~', '='])).then_some(path));
    // `.*` and `[.].` match the parent folder.
    inside.is_some_and(|inside| inside.split('/').all(|part| !part.starts_with(['.', '['])))
}

/// A sed script such as `1,20p`.
fn prints_lines(script: &str) -> bool {
    script
        .strip_suffix(['p', 'd', 'q'])
        .is_some_and(|range| range.chars().all(|c| c.is_ascii_digit() || c == ',' || c == '$'))
}
