//! `--only-managed-hooks`: one key in the managed settings, which we share with the company.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::{CLIENT, switches::read_settings};
use crate::{
    clients::setup::{Places, SetupPlan, System, file::TextFile, inspect::is, json},
    sys::files::Readers,
};

const KEY: &str = "allowManagedHooksOnly";

pub(super) fn file() -> PathBuf {
    PathBuf::from(match System::THIS {
        System::Linux => "/etc/github-copilot/managed-settings.json",
        System::MacOs => "/Library/Application Support/GitHubCopilot/managed-settings.json",
        System::Windows => r"C:\Program Files\GitHubCopilot\managed-settings.json",
    })
}

pub(super) fn is_on() -> bool {
    is(&read_settings(&file()), &format!("/{KEY}"), true)
}

/// Sets the key, or takes back our setting of it. A company's own `true` stays.
pub(super) fn set(plan: &mut SetupPlan, on: bool) -> Result<()> {
    // It exists while the key is ours, and says what was there before.
    let receipt = Places::managed_folder(CLIENT).join("maisecrets.kept");
    if (on && is_on()) || (!on && !receipt.exists()) {
        return Ok(());
    }
    let file = TextFile::read(file())?;
    let old = json::parse(&file)?;
    let mut new = old.as_object().cloned().unwrap_or_default();
    let mut stays = true;
    if on {
        let before =
            json!({"file": file.text.is_some(), "value": new.insert(KEY.into(), true.into())});
        plan.own(receipt.clone(), Some(&before.to_string()), Readers::Everyone);
    } else {
        let before = read_settings(&receipt);
        match before.get("value").filter(|value| !value.is_null()) {
            Some(value) => new.insert(KEY.into(), value.clone()),
            None => new.shift_remove(KEY),
        };
        stays = !new.is_empty() || is(&before, "/file", true);
    }
    let text = stays.then(|| json::rewrite(file.text(), &old, &Value::Object(new)));
    plan.set(file, text, Readers::Everyone);
    if !on {
        plan.own(receipt, None, Readers::Everyone);
    }
    Ok(())
}
