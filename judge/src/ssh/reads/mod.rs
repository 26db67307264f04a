//! Which remote commands only look.

mod breadth;
mod credentials;
mod fit;
mod row;
mod table;
#[cfg(test)]
mod tests;

pub use breadth::too_wide;
use fit::{Position, is_log};
use policy_schema::{Profile, ReadCommand, ReadRules};

use crate::shell::{Arg, Plain};

const NOT_LISTED: &str = "not on the list of reads";
const CONTENT: &str = "the content of a file";
/// When one of these is no read, that is for the file that it names.
const VIEWERS: &[&str] = &["cat", "less", "more", "tac", "zcat", "head", "tail", "grep"];
/// A program under one of these is the one that its bare name would find.
const SYSTEM_FOLDERS: [&str; 4] = ["/usr/bin/", "/bin/", "/usr/sbin/", "/sbin/"];

/// What the table says about one command. A `name` is its program and subcommands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Listing {
    /// A read when all these profiles are on.
    Read { name: String, profiles: Vec<Profile> },
    /// The table knows it, but not with these arguments.
    Refused { name: String, why: String },
    /// No row is about this program and subcommand.
    Unknown,
    /// Its arguments keep it from being a read, whatever is listed.
    Barred(&'static str),
}

/// Whether all these commands are reads, or else why the first that is not is a write.
pub(super) fn check(commands: &[Plain], rules: ReadRules<'_>) -> Result<(), String> {
    for (command, listing) in commands.iter().zip(listings(commands, rules)) {
        let why = match listing {
            Listing::Read { .. } => continue,
            Listing::Barred(why) => return Err(why.into()),
            Listing::Refused { why, .. } => why,
            Listing::Unknown => NOT_LISTED.into(),
        };
        let views_a_file = why == NOT_LISTED && names_a_file_to_view(&command.args);
        return Err(if views_a_file { CONTENT.into() } else { why });
    }
    Ok(())
}

/// What the table says about each command of a remote line, under these rules.
pub fn listings(commands: &[Plain], rules: ReadRules<'_>) -> impl Iterator<Item = Listing> {
    let among_logs = stays_among_logs(commands);
    commands.iter().map(move |command| {
        if command.args.iter().any(credentials::named) {
            return Listing::Barred("a path where credentials live");
        }
        if command.args.iter().any(may_run_as_code) {
            return Listing::Barred("an argument may be run as code");
        }
        listing(&command.args, Position { piped: command.piped, among_logs }, rules)
    })
}

/// The line starts with `cd /var/log/… &&`, and has no other `cd`.
fn stays_among_logs(commands: &[Plain]) -> bool {
    let is_cd = |command: &Plain| command.args.first().is_some_and(|name| name.text == "cd");
    let [first, rest @ ..] = commands else { return false };
    let [_, folder] = first.args.as_slice() else { return false };
    is_cd(first)
        && first.chained
        && is_log(&format!("{}/", folder.text), false)
        && rest.first().is_some_and(|next| !next.piped)
        && !rest.iter().any(is_cd)
}

/// A builtin may take its argument for arithmetic, and run what stands in a subscript.
fn may_run_as_code(arg: &Arg) -> bool {
    arg.text.contains('[') && (arg.text.contains("$(") || arg.text.contains('`'))
}

fn names_a_file_to_view(args: &[Arg]) -> bool {
    matches!(args, [first, _, ..] if VIEWERS.contains(&program(first)))
}

fn program(first: &Arg) -> &str {
    SYSTEM_FOLDERS.iter().find_map(|folder| first.text.strip_prefix(folder)).unwrap_or(&first.text)
}

fn listing(args: &[Arg], position: Position, rules: ReadRules<'_>) -> Listing {
    let Some((first, rest)) = args.split_first() else { return Listing::Unknown };
    if let Some(own) = rules.commands.iter().find(|own| starts_with(args, own)) {
        return Listing::Read { name: crate::text::join(own.words(), " "), profiles: Vec::new() };
    }
    match program(first) {
        "sudo" => after_sudo(rest, position, rules),
        program => in_table(program, rest, position, rules.profiles),
    }
}

fn starts_with(args: &[Arg], own: &ReadCommand) -> bool {
    let mut args = args.iter();
    own.words().all(|word| args.next().is_some_and(|arg| arg.text == word))
}

fn after_sudo(args: &[Arg], position: Position, rules: ReadRules<'_>) -> Listing {
    let args = match args {
        [flag, rest @ ..] if matches!(flag.text.as_str(), "-n" | "--non-interactive") => rest,
        _ => args,
    };
    let is_plain = args
        .first()
        .is_some_and(|next| !next.text.starts_with('-') && !next.text.ends_with("sudo"));
    if !is_plain || !rules.profiles.contains(&Profile::Sudo) {
        return Listing::Refused { name: "sudo".into(), why: "sudo".into() };
    }
    let mut listing = listing(args, position, rules);
    if let Listing::Read { name, .. } | Listing::Refused { name, .. } = &mut listing {
        name.insert_str(0, "sudo ");
    }
    match &mut listing {
        Listing::Read { profiles, .. } => profiles.push(Profile::Sudo),
        Listing::Refused { why, .. } if why == NOT_LISTED && names_a_file_to_view(args) => {
            *why = CONTENT.into();
        }
        _ => {}
    }
    listing
}

/// The first row that accepts the command, or else the first that says what is wrong with it.
fn in_table(program: &str, args: &[Arg], position: Position, profiles: &[Profile]) -> Listing {
    let rows: Vec<_> = table::rows().filter(|row| row.programs.contains(&program)).collect();
    let has_subcommands = rows.iter().any(|row| !row.verbs.is_empty());
    let mut listing = Listing::Unknown;
    for row in rows {
        if row.profile.is_some_and(|profile| !profiles.contains(&profile)) {
            continue;
        }
        let Some(found) = row.subcommand(args) else { continue };
        // The row for `docker --version` says nothing about `docker run`.
        if has_subcommands
            && row.verbs.is_empty()
            && args.iter().any(|arg| !arg.text.starts_with('-'))
        {
            continue;
        }
        let name = [&[program], found.verbs.as_slice()].concat().join(" ");
        let has_reason = matches!(&listing, Listing::Refused { why, .. } if why != NOT_LISTED);
        match row.accepts(&found, position) {
            Ok(()) => return Listing::Read { name, profiles: row.profile.into_iter().collect() },
            Err(_) if has_reason => {}
            Err(why) => listing = Listing::Refused { name, why },
        }
    }
    listing
}
