//! `--only-managed-hooks`: one key in the managed settings, which we share with the company.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use sys::files::Readers;

use super::{CLIENT, switches::read_settings};
use crate::setup::{Places, SetupPlan, System, file::TextFile, inspect::is, json};

const KEY: &str = "allowManagedHooksOnly";

pub(super) fn file() -> PathBuf {
    file_on(System::THIS).into()
}

pub(super) fn file_on(system: System) -> &'static str {
    match system {
        System::Linux => "/etc/github-copilot/managed-settings.json",
        System::MacOs => "/Library/Application Support/GitHubCopilot/managed-settings.json",
        System::Windows => r"C:\Program Files\GitHubCopilot\managed-settings.json",
    }
}

pub(super) fn is_on() -> bool {
    is(&read_settings(&file()), &format!("/{KEY}"), true)
}

/// Sets the key, or takes back our setting of it. A company's own `true` stays.
pub(super) fn set(plan: &mut SetupPlan, on: bool) -> Result<()> {
    // It exists while the key is ours, and holds the file's earlier text.
    let receipt = Places::managed_folder(CLIENT).join("maisecrets.kept");
    if on && !is_on() {
        let file = TextFile::read(file())?;
        let text = with_key(file.text(), &json::parse(&file)?, Some(true.into()));
        plan.own(receipt, Some(&json!({"text": file.text}).to_string()), Readers::Everyone);
        plan.set(file, Some(text), Readers::Everyone);
    } else if !on && receipt.exists() {
        let (file, kept) = (TextFile::read(file())?, read_settings(&receipt));
        let text = without_ours(&file, kept.get("text").and_then(Value::as_str))?;
        plan.set(file, text, Readers::Everyone);
        plan.own(receipt, None, Readers::Everyone);
    }
    Ok(())
}

/// The earlier text, unless the company has changed the file since.
fn without_ours(file: &TextFile, earlier: Option<&str>) -> Result<Option<String>> {
    let earlier_text = earlier.unwrap_or_default();
    let before = earlier_text.parse().unwrap_or_else(|_| json!({}));
    if file.text() == with_key(earlier_text, &before, Some(true.into())) {
        return Ok(earlier.map(Into::into));
    }
    let now = json::parse(file)?;
    Ok(file.text.as_deref().map(|text| with_key(text, &now, before.get(KEY).cloned())))
}

fn with_key(text: &str, settings: &Value, value: Option<Value>) -> String {
    let mut new = settings.as_object().cloned().unwrap_or_default();
    match value {
        Some(value) => new.insert(KEY.into(), value),
        None => new.shift_remove(KEY),
    };
    json::rewrite(text, settings, &new.into())
}
