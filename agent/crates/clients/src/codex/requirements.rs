//! Our lines in Codex's `requirements.toml`, which we share with the company. Each is marked, so
//! that a script can remove them without our binary.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use crate::setup::{file::TextFile, hooks::Hooks};

const BEGIN: &str = "# BEGIN maisecrets";
const END: &str = "# END maisecrets";
pub(super) const ADDED: &str = "# added by maisecrets";
/// Starts a line of the company's that one of ours overrides.
pub(super) const SET_ASIDE: &str = "# set aside by maisecrets: ";
pub(super) const ONLY_MANAGED_HOOKS: &str = "allow_managed_hooks_only";
/// The user cannot switch hooks off, and nothing is typed into a terminal where no hook sees it.
pub(super) const FEATURES: [(&str, bool); 2] = [("hooks", true), ("unified_exec_tty", false)];

pub(super) fn parse(text: &str) -> Result<Value> {
    policy_schema::parse_toml(text.as_bytes()).context("not valid TOML")
}

pub(super) fn read_toml(path: &Path) -> Result<Value> {
    parse(TextFile::read(path.into())?.text()).with_context(|| path.display().to_string())
}

/// Whether an earlier install chose to lock out other hooks.
pub(super) fn locks_out_hooks(text: &str) -> bool {
    text.lines().any(|line| line.starts_with(ONLY_MANAGED_HOOKS) && is_added(line))
}

fn is_added(line: &str) -> bool {
    line.trim_end().ends_with(ADDED)
}

/// The company's own text.
pub(super) fn remove(text: &str) -> Result<String> {
    parse(text)?;
    let (mut theirs, mut in_block) = (String::new(), false);
    let mut lines = text.split_inclusive('\n');
    while let Some(line) = lines.next() {
        // A key that somebody has put into our table needs its header.
        let is_needed_header = line.starts_with('[')
            && (lines.clone().map(str::trim).take_while(|line| !line.starts_with('[')))
                .any(|line| !line.is_empty() && !line.starts_with('#') && !is_added(line));
        match line.trim() {
            BEGIN => in_block = true,
            END => in_block = false,
            _ if in_block => {}
            _ if is_added(line) && is_needed_header => {
                theirs.push_str(&line.replace(&format!(" {ADDED}"), ""));
            }
            _ if is_added(line) => {}
            _ => theirs.push_str(line.strip_prefix(SET_ASIDE).unwrap_or(line)),
        }
    }
    ensure!(!in_block, "the line `{END}` is missing; put it back after our hooks");
    parse(&theirs).context("without our lines the rest would be broken")?;
    Ok(theirs)
}

/// The company's text with our lines.
pub(super) fn add(theirs: &str, hooks: &Hooks, only_managed_hooks: bool) -> Result<String> {
    let mut document: DocumentMut = theirs.parse()?;
    if only_managed_hooks {
        require(&mut document, ONLY_MANAGED_HOOKS, true);
    }
    let mut tail = String::new();
    match document.get_mut("features") {
        Some(Item::Table(features)) => {
            FEATURES.into_iter().for_each(|(key, value)| require(features, key, value));
        }
        Some(features) => {
            let is_set = |(key, value)| features.get(key).and_then(Item::as_bool) == Some(value);
            if !FEATURES.into_iter().all(is_set) {
                bail!("write `features` as a [features] table, so that we can add lines to it");
            }
        }
        None => {
            tail += &format!("[features] {ADDED}\n");
            tail.extend(FEATURES.map(|(key, value)| format!("{key} = {value} {ADDED}\n")));
        }
    }
    let mut text = document.to_string();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    let events: Hooks =
        hooks.iter().map(|(event, group)| (event.clone(), json!([group]))).collect();
    let block = toml::to_string(&json!({"hooks": events}))?;
    text += &format!("{tail}{BEGIN}\n{block}{END}\n");
    parse(&text).context("write each hook as a [[hooks.EVENT]] table, so that we can add ours")?;
    Ok(text)
}

/// Sets a key, unless the company has already given it that value.
fn require(table: &mut Table, key: &str, wanted: bool) {
    if table.get(key).and_then(Item::as_bool) == Some(wanted) {
        return;
    }
    let value = toml_edit::Value::from(wanted).decorated(" ", format!(" {ADDED}"));
    let above = table.get_key_value(key).map(|(old_key, old)| {
        let comments = old_key.leaf_decor().prefix().and_then(|prefix| prefix.as_str());
        let comments = comments.unwrap_or_default().trim_end_matches([' ', '\t']);
        let dotted = if table.is_dotted() { "features." } else { "" };
        format!("{comments}{SET_ASIDE}{dotted}{key} ={old}\n")
    });
    table.insert(key, value.into());
    if let Some((mut key, above)) = table.key_mut(key).zip(above) {
        key.leaf_decor_mut().set_prefix(above);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        codex::{CLIENT, events::BEFORE_TOOL},
        setup::hooks,
    };

    fn ours() -> Hooks {
        hooks::groups(CLIENT, &[BEFORE_TOOL], None, &json!({"type": "command", "command": "ours"}))
    }

    #[test]
    fn the_companys_text_comes_back_whole() {
        for theirs in [
            "",
            "# only a comment\n",
            "allowed_sandbox_modes = ['read-only'] # why\n\n[rules]\nx = 1\n",
            "[features]\n# no hooks\nhooks = false # ever\napps = false\n\n[other]\nx = 1\n",
            "[features]\nhooks = true\n",
            "# first\nfeatures.hooks = false\nfeatures.apps = false\n",
            "features = { hooks = true, unified_exec_tty = false }\n",
            "allow_managed_hooks_only = false\n[[hooks.PreToolUse]]\nmatcher = 'Bash'\n",
        ] {
            for only in [false, true] {
                let text = add(theirs, &ours(), only).unwrap();
                let read = parse(&text).unwrap();
                assert_eq!(read["features"]["hooks"], true, "{text}");
                assert_eq!(read["features"]["unified_exec_tty"], false, "{text}");
                assert_eq!(read[ONLY_MANAGED_HOOKS] == true, only, "{text}");
                assert_eq!(locks_out_hooks(&text), only, "{text}");
                assert_eq!(hooks::handlers(&read, BEFORE_TOOL).count(), 1, "{text}");
                assert_eq!(remove(&text).unwrap(), theirs, "{text}");
            }
        }
    }

    #[test]
    fn a_key_added_to_our_table_stays_in_its_table() {
        let text =
            add("", &ours(), false).unwrap().replace("hooks = true", "apps = false\nhooks = true");
        assert_eq!(remove(&text).unwrap(), "[features]\napps = false\n");
    }

    #[test]
    fn a_block_without_its_end_is_not_guessed_at() {
        let text = add("", &ours(), false).unwrap().replace(END, "[theirs]");
        assert!(remove(&text).unwrap_err().to_string().contains("is missing"));
    }
}
