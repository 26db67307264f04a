//! PowerShell's variables. A value is certain only if every path to here has set just that.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    PowerShellProcess,
    value::{PsValue, uncertain},
};
use crate::Arg;

/// PowerShell sets these itself, or refuses to set them.
const AUTOMATIC: &[&str] = &[
    "$", "?", "^", "consolefilename", "error", "event", "executioncontext", "false", "foreach",
    "home", "host", "input", "iscoreclr", "islinux", "ismacos", "iswindows", "lastexitcode",
    "matches", "myinvocation", "null", "outputencoding", "pid", "pwd", "shellid", "stacktrace",
    "switch", "this", "true",
];
const SCOPES: &[&str] = &["global", "local", "private", "script", "using", "variable"];

#[derive(Default)]
pub(super) struct PsVariables {
    pub values: BTreeMap<String, PsValue>,
    /// The names in the order in which they were set.
    pub changes: Vec<String>,
    /// They may change at any time.
    pub unsteady: BTreeSet<String>,
    /// The types that names were declared with.
    kinds: BTreeMap<String, String>,
    /// Code that we cannot read may have changed any variable.
    pub lost: bool,
    /// It may have changed the items of any list or table.
    pub items_lost: bool,
}

impl PsVariables {
    /// Keeps the value only as a guess.
    pub(super) fn doubt(&mut self, name: &str) {
        let guess = self.values.get(name).and_then(|old| old.word().path().map(Into::into));
        self.values.insert(name.into(), PsValue::Word(uncertain(name, guess)));
    }

    /// Those set since then may also have kept an earlier value.
    pub(super) fn doubt_since(&mut self, first_change: usize) {
        let names: BTreeSet<_> = self.changes.drain(first_change..).collect();
        names.iter().for_each(|name| self.doubt(name));
        self.changes.extend(names);
    }

    pub(super) fn declare(&mut self, name: &str, kind: &str) {
        if self.kinds.insert(name.into(), kind.into()).is_some_and(|old| old != kind) {
            self.unsteady.insert(name.into());
        }
    }

    /// It shrinks whenever something stops being certain.
    pub(super) fn certainty(&self) -> impl PartialEq + use<> {
        let is_certain = |value: &&PsValue| !matches!(value, PsValue::Word(word) if word.splits);
        let certain = self.values.values().filter(is_certain).count();
        (certain, self.unsteady.len(), self.kinds.len(), self.lost, self.items_lost)
    }
}

/// The value as a variable of this type holds it.
pub(super) fn converted(kind: &str, value: PsValue) -> PsValue {
    match (kind, &value) {
        ("string", PsValue::Number(text)) => PsValue::text(text),
        ("string", PsValue::Word(_)) | ("int", PsValue::Number(_)) => value,
        ("string[]" | "array", PsValue::List(_)) | ("hashtable" | "ordered", PsValue::Table(_)) => {
            value
        }
        ("char", PsValue::Number(code)) => (code.parse().ok().and_then(char::from_u32))
            .map_or_else(PsValue::unknown, PsValue::text),
        _ => PsValue::made_of(&[value]),
    }
}

impl PowerShellProcess<'_, '_> {
    pub(super) fn get(&self, name: &str) -> PsValue {
        let name = if name == "psitem" { "_" } else { name };
        let plain = name.split_once(':').filter(|(it, _)| SCOPES.contains(it)).map(|(_, it)| it);
        let PsVariables { values, unsteady, lost, items_lost, .. } = &self.variables;
        let Some(value) = values.get(plain.unwrap_or(name)) else { return self.inherited(name) };
        let hinto_items = matches!(value, PsValue::List(_) | PsValue::Table(_));
        if *lost || plain.is_some() || unsteady.contains(name) || (hinto_items && *items_lost) {
            let guess = value.word().path().map(Into::into);
            return PsValue::Word(uncertain(plain.unwrap_or(name), guess));
        }
        value.clone()
    }

    /// A variable that the line has not set.
    fn inherited(&self, name: &str) -> PsValue {
        let script = self.walker.origin.script.as_deref();
        let folder = match name {
            "home" => Some(self.walker.context.home),
            "pwd" => self.walker.scope.cwds.first().map(|cwd| &**cwd),
            "psscriptroot" => script.and_then(|script| script.parent()),
            "pscommandpath" => script,
            _ => None,
        };
        PsValue::Word(match (folder, name.strip_prefix("env:")) {
            (Some(path), _) => {
                let guess = Some(path.to_string_lossy().into());
                Arg { guess, ..Arg::unknown(&format!("${}", name.to_uppercase())) }
            }
            (None, Some(name)) => self.walker.environment(name),
            (None, None) => uncertain(name, None),
        })
    }

    pub(super) fn set(&mut self, name: &str, mut value: PsValue) {
        self.walker.spend(value.size());
        let name = match name.split_once(':') {
            None if name == "psitem" => "_",
            None => name,
            Some(("env", variable)) => {
                self.walker.export(&variable.to_uppercase(), value.word());
                // It holds strings only, and an empty one removes it.
                let word = value.word();
                value = if word.text.is_empty() { PsValue::unknown() } else { PsValue::Word(word) };
                name
            }
            Some((scope, plain)) if SCOPES.contains(&scope) => {
                self.variables.unsteady.insert(plain.into());
                plain
            }
            // A function, an alias or a file.
            Some(_) => return self.lose_track(name),
        };
        if name == "psdefaultparametervalues" {
            self.blind("$PSDefaultParameterValues");
        }
        if AUTOMATIC.contains(&name) || name.ends_with("preference") {
            return;
        }
        if let Some(kind) = self.variables.kinds.get(name) {
            value = converted(kind, value);
        }
        if !name.contains(':') {
            self.walker.note_assignment(name, value.word());
        }
        self.variables.values.insert(name.into(), value);
        self.variables.changes.push(name.into());
    }
}
