//! Whether a change to a client's settings touches the keys that decide if our hook runs.

use std::path::Path;

use clients::{
    TextChange,
    guarded::{SettingsFile, holds_settings_path},
};
use judge::text::join;
use shell::Stream;
use sys::{Disk, files};

use super::{targets::Target, writers::Effect};

const MAX_BYTES: usize = 16 << 20;

/// Why a change asks, if it does. `after` makes the new text from the old one, where it can.
pub(super) fn difference(
    path: &Path,
    kind: SettingsFile,
    after: impl FnOnce(&str) -> Option<String>,
) -> Option<String> {
    let bytes = files::read(path, MAX_BYTES).ok().flatten().unwrap_or_default();
    let old = String::from_utf8_lossy(&bytes);
    let before = kind.guarded(&old).or_else(|| kind.guarded(""))?;
    let Some(new) = after(&old) else {
        return Some(format!("it may change the client's {} settings", join(kind.keys(), ", ")));
    };
    // The client ignores a file that does not parse.
    let after = kind.guarded(&new).or_else(|| kind.guarded(""))?;
    let changed = kind
        .keys()
        .iter()
        .zip(before.iter().zip(&after))
        .filter(|(_, (before, after))| before != after);
    let changed = join(changed.map(|(key, _)| key), ", ");
    (!changed.is_empty()).then(|| format!("it changes the client's {changed} setting"))
}

/// The text after a file tool's change.
pub(super) fn after(old: &str, change: &TextChange) -> Option<String> {
    match change {
        TextChange::Write(text) => Some(text.clone()),
        TextChange::Replace(replacements) => {
            replacements.iter().try_fold(old.replace("\r\n", "\n"), |mut text, it| {
                if !text.ends_with('\n') {
                    text.push('\n');
                }
                // The clients also match loosely, and then we cannot tell where.
                match text.matches(&it.old).count() {
                    _ if it.old.is_empty() => Some(text + &it.new),
                    1 => Some(text.replacen(&it.old, &it.new, 1)),
                    count => (it.all && count > 0).then(|| text.replace(&it.old, &it.new)),
                }
            })
        }
        TextChange::Unknown => None,
    }
}

/// The text after a command. An edit that plainly concerns other keys counts as no change.
pub(super) fn after_command(target: &Target, old: &str, effect: &Effect) -> Option<String> {
    let Target::Settings(path, kind) = target else { return None };
    let is_ordinary = |program: &str| is_ordinary(program, *kind, old).then(|| old.to_owned());
    match effect {
        Effect::Content { content: made @ Stream::Made(source, _), append: false } => {
            // What `jq … FILE` prints is an edit of that file.
            let name = path.file_name()?.to_string_lossy();
            let reads_itself = source.contains(&*name) || made.files().contains(path);
            let mut programs = source.lines().filter(|line| !line.starts_with("cat "));
            programs
                .next()
                .filter(|_| reads_itself && programs.next().is_none())
                .and_then(is_ordinary)
        }
        Effect::Content { content: Stream::Made(..), .. } | Effect::Unknown => None,
        Effect::Content { content, append } => {
            Some(format!("{}{}", if *append { old } else { "" }, content.loaded(&Disk).source()))
        }
        Effect::Edit(program) => is_ordinary(program),
        Effect::Remove => Some(String::new()),
    }
}

fn is_ordinary(program: &str, kind: SettingsFile, old: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > 2)
            .map(str::to_owned)
            .collect()
    };
    // The file's own path says nothing about the edit.
    let is_path = |word: &&str| holds_settings_path(word);
    // Nor does a permission rule, such as `Read(.env)`.
    let is_rule = |text: &&str| text.starts_with(char::is_uppercase) && text.ends_with(')');
    let plain = join(program.split('"').filter(|text| !is_rule(text)), " ");
    let said = words(&join(plain.split([' ', '\'', '"']).filter(|word| !is_path(word)), " "));
    if said.iter().any(|word| word == "maisecrets" || kind.keys().contains(&word.as_str())) {
        return false;
    }
    let mut script =
        program.split(' ').skip(1).filter(|word| !word.starts_with('-') && !word.is_empty());
    match program.split(' ').next() {
        // Whatever it takes from another file could hold any key.
        Some("jq" | "yq")
            if program.split(' ').any(|word| word == "-s" || word.starts_with("--slurp")) =>
        {
            false
        }
        Some("jq" | "yq") => {
            program.contains(['=', '+']) || program.contains("del(") || script.next() == Some(".")
        }
        Some("sed" | "gsed" | "perl") => {
            let guarded = words(&join(
                kind.guarded(old).into_iter().flatten().filter(|value| !value.is_null()),
                " ",
            ));
            script.next().is_some_and(|first| first.starts_with('s'))
                && !said.iter().any(|word| guarded.contains(word))
        }
        // Inline code must read the file to keep the rest of it.
        _ => ["load", "parse", "require("].iter().any(|sign| program.contains(sign)),
    }
}
