//! Changing a user's JSON settings so that all else stays, byte for byte.

use std::{
    mem,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};
use sys::files::Readers;

use super::file::{SetupPlan, TextFile};

/// A file's settings. A missing or blank file has none.
pub(crate) fn parse(file: &TextFile) -> Result<Value> {
    parse_by(file, |text| Ok(serde_json::from_str(text)?))
}

/// The same for a client that allows comments.
pub(crate) fn parse_commented(file: &TextFile) -> Result<Value> {
    parse_by(file, commented)
}

/// JSON with comments, and no other liberty.
pub(crate) fn commented(text: &str) -> Result<Value> {
    let options = jsonc_parser::ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    CstRootNode::parse(text, &options)?.to_serde_value().context("it holds no value")
}

fn parse_by(file: &TextFile, read: fn(&str) -> Result<Value>) -> Result<Value> {
    let text = if file.text().trim().is_empty() { "{}" } else { file.text() };
    let invalid = || format!("{} is not valid JSON", file.path.display());
    let settings = read(text).with_context(invalid)?;
    ensure!(settings.is_object(), "{} holds no JSON object", file.path.display());
    Ok(settings)
}

pub(crate) fn read(path: &Path) -> Result<Value> {
    parse(&TextFile::read(path.into())?)
}

/// The value at a path of keys. What is missing on the way is made, the last being `empty`.
pub(crate) fn reach<'v>(root: &'v mut Value, keys: &[&str], empty: Value) -> Result<&'v mut Value> {
    let wrong = || format!("`{}` is not of the type that the client expects", keys.join("."));
    let mut value = root;
    for (depth, key) in (1..).zip(keys) {
        let missing = if depth == keys.len() { empty.clone() } else { json!({}) };
        value = value.as_object_mut().with_context(wrong)?.entry(*key).or_insert(missing);
    }
    ensure!(mem::discriminant(value) == mem::discriminant(&empty), wrong());
    Ok(value)
}

pub(crate) fn list<'v>(root: &'v mut Value, keys: &[&str]) -> Result<&'v mut Vec<Value>> {
    reach(root, keys, json!([]))?.as_array_mut().context("not a list")
}

/// Plans an edit of a user's settings file. `receipt` notes the lists and objects that were empty
/// before we `registered`, as those must outlast our entries and the ones that we made must not.
pub(crate) fn edit(
    plan: &mut SetupPlan,
    path: &Path,
    receipt: PathBuf,
    registered: bool,
    change: impl FnOnce(&mut Value) -> Result<()>,
) -> Result<()> {
    edit_as(parse, plan, path, receipt, registered, change)
}

/// The same for a file that `parse` reads.
pub(crate) fn edit_as(
    parse: fn(&TextFile) -> Result<Value>,
    plan: &mut SetupPlan,
    path: &Path,
    receipt: PathBuf,
    registered: bool,
    change: impl FnOnce(&mut Value) -> Result<()>,
) -> Result<()> {
    let file = TextFile::read(path.into())?;
    let old = parse(&file)?;
    let mut new = old.clone();
    change(&mut new).with_context(|| path.display().to_string())?;

    let noted = TextFile::read(receipt.clone()).ok().and_then(|receipt| receipt.text);
    let mut kept: Vec<String> =
        noted.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    if file.text.is_some() {
        find_filled(&old, &new, "", &mut kept);
    }
    prune(&old, &mut new, "", &kept);
    let note = (registered && !kept.is_empty()).then(|| json!(kept).to_string());
    plan.own(receipt, note.as_deref(), Readers::Owner);

    if new != old {
        let ours = is_empty(&new) && !kept.contains(&String::new()) && !path.is_symlink();
        let text = (!ours).then(|| rewrite(file.text(), &old, &new));
        plan.set(file, text, Readers::Unchanged);
    }
    Ok(())
}

/// Plans to take one key out of a file that the client keeps for itself. A file that cannot be
/// read is left to the client.
pub(crate) fn remove_key(plan: &mut SetupPlan, path: PathBuf, table: &str, key: &str) {
    let Ok(file) = TextFile::read(path) else { return };
    let Ok(old) = parse(&file) else { return };
    let mut new = old.clone();
    let table = new.pointer_mut(table).and_then(Value::as_object_mut);
    if table.and_then(|table| table.shift_remove(key)).is_some() {
        let text = rewrite(file.text(), &old, &new);
        plan.set(file, Some(text), Readers::Unchanged);
    }
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

fn find_filled(old: &Value, new: &Value, at: &str, found: &mut Vec<String>) {
    if is_empty(old) && !is_empty(new) && !found.iter().any(|known| known == at) {
        found.push(at.into());
    }
    for (key, old) in old.as_object().into_iter().flatten() {
        if let Some(new) = new.get(key) {
            find_filled(old, new, &format!("{at}/{key}"), found);
        }
    }
}

/// Removes the lists and objects that the change left empty.
pub(crate) fn prune(old: &Value, new: &mut Value, at: &str, kept: &[String]) {
    let Some(object) = new.as_object_mut() else { return };
    object.retain(|key, new| {
        let (old, at) = (old.get(key).unwrap_or(&Value::Null), format!("{at}/{key}"));
        prune(old, new, &at, kept);
        !is_empty(new) || is_empty(old) || kept.contains(&at)
    });
}

/// `text`, which holds `old`, changed only where `new` differs.
pub(crate) fn rewrite(text: &str, old: &Value, new: &Value) -> String {
    let edited = CstRootNode::parse(text, &Default::default()).ok().and_then(|root| {
        update(&root.value()?, old, new)?;
        Some(root.to_string())
    });
    // A key that stands twice defeats an edit in place.
    edited
        .filter(|text| commented(text).is_ok_and(|read| read == *new))
        .unwrap_or_else(|| format!("{new:#}\n"))
}

/// `None` when the node cannot be edited and has to be replaced.
fn update(node: &CstNode, old: &Value, new: &Value) -> Option<()> {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(old), Value::Object(new)) => {
            let object = node.as_object()?;
            for (key, old) in old {
                let property = object.get(key)?;
                match new.get(key) {
                    Some(new) => update(&property.value()?, old, new)
                        .unwrap_or_else(|| property.set_value(input(new))),
                    None => property.remove(),
                }
            }
            for (key, new) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
                object.append(key, input(new));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            let array = node.as_array()?;
            let was_tight = closing_space(node).is_empty();
            for (element, _) in array.elements().into_iter().zip(old).filter(|e| !new.contains(e.1))
            {
                element.remove();
            }
            // Removing the last element leaves its line break behind.
            if was_tight {
                closing_space(node).into_iter().for_each(CstNode::remove);
            }
            for (index, new) in new.iter().enumerate().filter(|(_, new)| !old.contains(new)) {
                array.insert(index.min(array.elements().len()), input(new));
            }
        }
        _ => return None,
    }
    Some(())
}

/// The white space before a list's closing bracket.
fn closing_space(list: &CstNode) -> Vec<CstNode> {
    let inside = list.children().into_iter().rev().skip(1);
    inside.take_while(|node| node.is_whitespace() || node.is_newline()).collect()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
