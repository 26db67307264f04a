//! Our entries in the system settings, which we share with the company. Each stands on one line
//! between two comments and holds no `*`, so that a script can remove them without our binary.

use anyhow::{Context, Result, bail};
use jsonc_parser::{ast, common::Ranged};
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::setup::{
    hooks::{self, Hooks},
    json::{self, commented},
};

const BEGIN: &str = "/* BEGIN maisecrets */";
const END: &str = "/* END maisecrets */";
/// One entry, and the comma that somebody has put after it in order to add their own.
const ENTRY: &str = r"/\* BEGIN maisecrets \*/[^*]*/\* END maisecrets \*/,?";

/// The company's text with our entries.
pub(super) fn add(theirs: &str, hooks: &Hooks) -> Result<String> {
    let mut text = theirs.to_owned();
    if commented(&text)?.pointer("/hooksConfig/enabled").is_none() {
        text = insert(&text, &["hooksConfig", "enabled"], json!(true))?;
    }
    if commented(&text)?.get("hooks").is_none() {
        let lists = hooks.iter().map(|(event, group)| (event.clone(), json!([group])));
        return insert(&text, &["hooks"], Value::Object(lists.collect()));
    }
    for (event, group) in hooks.iter().rev() {
        text = insert(&text, &["hooks", event], json!([group]))?;
    }
    Ok(text)
}

/// Puts a value at a path of keys, as the first entry of the deepest object or list that exists.
fn insert(text: &str, path: &[&str], value: Value) -> Result<String> {
    let tree = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())?;
    let (mut node, mut missing) = (tree.value.as_ref().context("no JSON object")?, path);
    while let (ast::Value::Object(object), [key, rest @ ..]) = (node, missing)
        // Of a key that stands twice, the client takes the last.
        && let Some(found) = object.properties.iter().rfind(|it| it.name.as_str() == *key)
    {
        (node, missing) = (&found.value, rest);
    }
    let is_empty = match node {
        ast::Value::Object(object) if !missing.is_empty() => object.properties.is_empty(),
        ast::Value::Array(list) if missing.is_empty() => list.elements.is_empty(),
        _ => bail!("`{}` is not of the type that the client expects", path.join(".")),
    };
    let whole = missing.iter().rfold(value, |inner, key| json!({*key: inner})).to_string();
    let entry = whole.get(1..whole.len() - 1).unwrap_or_default().replace('*', r"\u002a");
    let (before, after) = text.split_at(node.start() + 1);
    Ok(format!("{before}{BEGIN}{entry}{}{END}{after}", if is_empty { "" } else { "," }))
}

/// The company's own text.
pub(super) fn remove(text: &str) -> Result<String> {
    let old = commented(text)?;
    let mut theirs = old.clone();
    hooks::set(&mut theirs, Hooks::new())?;
    let cut = Regex::new(ENTRY)?.replace_all(text, "");
    if commented(&cut).is_ok_and(|left| essence(left) == essence(theirs.clone())) {
        return Ok(cut.into());
    }
    // Somebody has written between our marks, or a tool has dropped them.
    json::prune(&old, &mut theirs, "", &[]);
    Ok(json::rewrite(&text.replace(BEGIN, "").replace(END, ""), &old, &theirs))
}

/// Settings without what may come and go with our hooks: empty lists, and the switch that is on anyway.
fn essence(mut settings: Value) -> Value {
    if let Some(config) = settings.get_mut("hooksConfig").and_then(Value::as_object_mut) {
        config.retain(|key, value| key != "enabled" || *value != true);
    }
    json::prune(&Value::Null, &mut settings, "", &[]);
    settings
}
