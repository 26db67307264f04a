//! The variables in a Codex configuration that make its shells run the gate's start-up scripts.
//! Our lines are marked like those in `requirements.toml`, and every other line stays as it is.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toml_edit::{Document, DocumentMut, Item, Key, Table};

use super::requirements::{self, ADDED, SET_ASIDE, parse};
pub(super) use crate::startup::VARIABLES;

pub(super) const POLICY: &str = "shell_environment_policy";
const SET: &str = "set";
/// Where release 0.2.0 pointed them. `install` replaces such a line, and `uninstall` removes it.
const OUTDATED: [&str; 2] = ["bash_env", "zsh"];
/// In Codex's sandbox, a bash that no other shell started takes itself for sshd's, and then skips
/// `BASH_ENV`. This says that one did.
pub(super) const LEVEL: (&str, &str) = ("SHLVL", "1");
/// The name of the folder with the scripts for every user.
pub(super) const MANAGED_SCRIPTS: &str = "maisecrets-gate";
/// The name of that folder in a user folder.
const USER_SCRIPTS: &str = "gate";

/// The value that a configuration gives a variable.
pub(super) fn value<'c>(config: &'c Value, name: &str) -> Option<&'c str> {
    config.get(POLICY)?.get(SET)?.get(name)?.as_str()
}

/// In any folder, so that a moved user folder is recognised.
pub(super) fn is_ours(value: &str) -> bool {
    let mut steps = value.rsplit('/');
    let last = steps.next().unwrap_or_default();
    (VARIABLES.iter().any(|(_, target)| *target == last) || OUTDATED.contains(&last))
        && matches!(steps.next(), Some(USER_SCRIPTS | MANAGED_SCRIPTS))
}

/// The value with which a variable names a path. Bash expands `BASH_ENV` as if in double quotes.
pub(super) fn spell(name: &str, path: &str) -> String {
    let mut value = String::new();
    for character in path.chars() {
        if name == "BASH_ENV" && "$`\"\\".contains(character) {
            value.push('\\');
        }
        value.push(character);
    }
    value
}

/// The first script that a shell reads for one of our values.
pub(super) fn script(name: &str, value: &str) -> String {
    if name == "ZDOTDIR" {
        return format!("{value}/.zshenv");
    }
    shlex::split(&format!("\"{value}\"")).unwrap_or_default().concat()
}

/// Their text, with the variables pointing into `folder`.
pub(super) fn add(theirs: &str, folder: &str) -> Result<String> {
    let ours =
        VARIABLES.map(|(name, target)| (name, json!(spell(name, &format!("{folder}/{target}")))));
    let ours = [&ours[..], &[(LEVEL.0, json!(LEVEL.1))]].concat();
    let mut wanted = parse(theirs)?;
    let set = crate::setup::json::reach(&mut wanted, &[POLICY, SET], json!({}))?;
    for (name, value) in &ours {
        set.as_object_mut().map(|set| set.insert((*name).into(), value.clone()));
    }
    let text = by_whole_lines(theirs, |theirs| {
        let mut edits = edits(theirs, &ours, &wanted)?;
        edits.sort_by_key(|(place, _)| (place.start, place.end));
        let mut text = theirs.to_owned();
        for (place, lines) in edits.into_iter().rev() {
            text.replace_range(place, &lines);
        }
        Ok(text)
    })?;
    ensure!(
        parse(&text).is_ok_and(|read| read == wanted),
        "write `{SET}` as a [{POLICY}.{SET}] table, so that we can add lines to it"
    );
    Ok(text)
}

/// A place in a text, and the lines that take it.
type Edit = (Range<usize>, String);

fn edits(text: &str, ours: &[(&str, Value)], wanted: &Value) -> Result<Vec<Edit>> {
    let document = Document::parse(text)?;
    let policy = document.get(POLICY);
    let set = policy.and_then(|policy| policy.get(SET));
    // An inline table takes no further line, so it is set aside whole.
    for (item, pointer) in [(policy, format!("/{POLICY}")), (set, format!("/{POLICY}/{SET}"))] {
        if let Some(inline) = item.filter(|item| item.is_inline_table()) {
            return Ok(vec![replace(text, inline, wanted.pointer(&pointer).context("no table")?)?]);
        }
    }
    let (mut edits, mut added) = (Vec::new(), String::new());
    let (at, prefix) = match set.and_then(Item::as_table) {
        Some(set) if has_header(set) => (lines_of(text, set.span())?.end, String::new()),
        Some(set) if set.is_dotted() => {
            let first = set.iter().next().and_then(|(_, item)| item.span());
            let in_policy = policy.and_then(Item::as_table).is_some_and(has_header);
            let prefix = if in_policy { format!("{SET}.") } else { format!("{POLICY}.{SET}.") };
            (lines_of(text, first)?.start, prefix)
        }
        _ => {
            added = format!("[{POLICY}.{SET}] {ADDED}\n");
            (text.len(), String::new())
        }
    };
    for (name, value) in ours {
        match set.and_then(|set| set.get(name)) {
            Some(theirs) => edits.push(replace(text, theirs, value)?),
            None => added += &format!("{prefix}{name} = {} {ADDED}\n", on_one_line(value)),
        }
    }
    edits.push((at..at, added));
    Ok(edits)
}

fn has_header(table: &Table) -> bool {
    !table.is_dotted() && !table.is_implicit()
}

/// Sets the lines of `old` aside, and gives its key a new value below them.
fn replace(text: &str, old: &Item, new: &Value) -> Result<Edit> {
    let place = lines_of(text, old.span())?;
    let key = old.span().and_then(|value| text.get(place.start..value.start)).context("no key")?;
    let mut lines = String::new();
    for line in text.get(place.clone()).unwrap_or_default().split_inclusive('\n') {
        lines += &format!("{SET_ASIDE}{line}");
    }
    Ok((place, format!("{lines}{key}{} {ADDED}\n", on_one_line(new))))
}

/// The whole lines that a span touches.
fn lines_of(text: &str, span: Option<Range<usize>>) -> Result<Range<usize>> {
    let span = span.with_context(|| format!("`{POLICY}.{SET}` holds a table"))?;
    let start = text.get(..span.start).and_then(|before| before.rfind('\n'));
    let end = text.get(span.end..).and_then(|after| after.find('\n'));
    Ok(start.map_or(0, |at| at + 1)..end.map_or(text.len(), |at| span.end + at + 1))
}

/// As TOML. Its library would spread a string with a line break over several lines.
fn on_one_line(value: &Value) -> String {
    let Value::Object(table) = value else { return value.to_string() };
    let pair = |(key, value)| format!("{} = {}", Key::new(key), on_one_line(value));
    format!("{{ {} }}", table.iter().map(pair).collect::<Vec<_>>().join(", "))
}

/// Lets `change` take every line for ended, and keeps a text without a last line end so.
fn by_whole_lines(text: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    if text.is_empty() || text.ends_with('\n') {
        return change(text);
    }
    let changed = change(&format!("{text}\n"))?;
    Ok(changed.strip_suffix('\n').unwrap_or(&changed).into())
}

/// Their own text, with what they have changed since.
pub(super) fn remove(text: &str) -> Result<String> {
    if ![ADDED, USER_SCRIPTS, MANAGED_SCRIPTS].iter().any(|sign| text.contains(sign)) {
        return Ok(text.into());
    }
    parse(text)?;
    let by_marks = by_whole_lines(text, requirements::remove).ok();
    let before = by_marks.as_deref().map(parse).transpose()?.unwrap_or_default();
    let by_values = remove_by_values(text, &before)?;
    // The marks give every byte back, unless somebody has edited a marked line or dropped a mark.
    let agree = without_empty_set(before) == without_empty_set(parse(&by_values)?);
    Ok(by_marks.filter(|_| agree).unwrap_or(by_values))
}

/// Gives each variable that points at our scripts the value that it had `before`.
fn remove_by_values(text: &str, before: &Value) -> Result<String> {
    let mut unmarked = String::new();
    for line in text.split_inclusive('\n').filter(|line| !line.starts_with(SET_ASIDE)) {
        unmarked += &line.replace(&format!(" {ADDED}"), "");
    }
    let mut document: DocumentMut = unmarked.parse()?;
    let policy = document.as_table_mut().get_mut(POLICY).and_then(Item::as_table_like_mut);
    if let Some(set) = policy.and_then(|policy| policy.get_mut(SET)?.as_table_like_mut()) {
        let is_set_by_us = |name: &&str| set.get(name).and_then(Item::as_str).is_some_and(is_ours);
        let mut names: Vec<_> = VARIABLES.iter().map(|it| it.0).filter(is_set_by_us).collect();
        if !names.is_empty() && set.get(LEVEL.0).and_then(Item::as_str) == Some(LEVEL.1) {
            names.push(LEVEL.0);
        }
        for name in names {
            match value(before, name).filter(|value| !is_ours(value) && *value != LEVEL.1) {
                Some(theirs) => set.insert(name, toml_edit::value(theirs)),
                None => set.remove(name),
            };
        }
    }
    Ok(document.to_string())
}

fn without_empty_set(mut config: Value) -> Value {
    for (parent, key) in [(format!("/{POLICY}"), SET), (String::new(), POLICY)] {
        if let Some(Value::Object(parent)) = config.pointer_mut(&parent)
            && parent.get(key) == Some(&json!({}))
        {
            parent.shift_remove(key);
        }
    }
    config
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const FOLDER: &str = "/home/o'neil/gate";
    const SPELLINGS: &[&str] = &[
        "",
        "# only a comment",
        "model = 'x'\n\n[features]\napps = false # why\n",
        "[shell_environment_policy]\ninherit = 'core'\n[other]\n",
        "shell_environment_policy.inherit = 'core'\n",
        "[shell_environment_policy.set]",
        "[ \"shell_environment_policy\" . 'set' ] # mine\nA = '1'\n[other]\nx = 1\n",
        "[shell_environment_policy.set]\n  'ZDOTDIR'='/z' # mine\nBASH_ENV = '''\n/b'''",
        "[shell_environment_policy]\nset.ZDOTDIR = '/z'\ninherit = 'all'\nset.A = '1'\n",
        "a = 1\nshell_environment_policy.set.A = '1'\nb = 2\n[other]\n",
        "[shell_environment_policy]\nset = {}\n",
        "[shell_environment_policy]\nset = { A = \"1\\n2\", BASH_ENV = '/b' } # mine\n",
        "shell_environment_policy.set = {\n  # why\n  'A B' = '1',\n}\n",
        "shell_environment_policy = { exclude = [\n'A*',\n], set.ZDOTDIR = '/z' }\n",
        "shell_environment_policy = { inherit = 'core' }",
    ];

    #[test]
    fn every_spelling_takes_the_variables_and_comes_back_whole() {
        for theirs in SPELLINGS {
            let text = add(theirs, FOLDER).unwrap();
            let config = parse(&text).unwrap();
            assert_eq!(value(&config, "BASH_ENV"), Some("/home/o'neil/gate/first-bash"), "{text}");
            assert_eq!(value(&config, "ZDOTDIR"), Some("/home/o'neil/gate/first-zsh"), "{text}");
            assert_eq!(remove(&text).unwrap(), *theirs, "{text}");
        }
    }

    #[test]
    fn what_they_change_in_our_lines_outlasts_us() {
        let inline = add("[shell_environment_policy]\nset = { ZDOTDIR = '/z' }\n", FOLDER).unwrap();
        let table = add("", FOLDER).unwrap();
        for (edited, set) in [
            (inline.replace("\" }", "\", A = '1' }"), json!({"ZDOTDIR": "/z", "A": "1"})),
            (format!("{table}A = '1'\n"), json!({"A": "1"})),
            (table.replace("/home/o'neil/gate/first-zsh", "/z"), json!({"ZDOTDIR": "/z"})),
            (table.replace(ADDED, ""), json!({})),
        ] {
            let theirs = remove(&edited).unwrap();
            assert_eq!(parse(&theirs).unwrap(), json!({POLICY: {SET: set}}), "{edited}");
            assert!(!theirs.contains("maisecrets"), "{theirs}");
        }
    }

    #[test]
    fn a_policy_that_is_no_table_is_refused() {
        for theirs in ["shell_environment_policy = 1", "[[shell_environment_policy.set]]"] {
            assert!(add(theirs, FOLDER).unwrap_err().to_string().contains("not of the type"));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_folder_is_stored_as_it_is(
            name in "[a-c '\"$\\\\#é{}\n]{0,8}",
            theirs in proptest::sample::select(SPELLINGS),
        ) {
            let text = add(theirs, &format!("/{name}/gate")).unwrap();
            let (config, wanted) = (parse(&text).unwrap(), format!("/{name}/gate/first-zsh"));
            prop_assert_eq!(value(&config, "ZDOTDIR"), Some(wanted.as_str()));
            let script = script("BASH_ENV", value(&config, "BASH_ENV").unwrap());
            prop_assert_eq!(script, format!("/{name}/gate/first-bash"));
            prop_assert_eq!(remove(&text).unwrap(), theirs);
        }
    }
}
