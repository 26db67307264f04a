//! Calls of .NET methods. One that we do not know may start anything.

use super::{PowerShellProcess, tree::PsNode, value::PsValue};
use crate::Arg;

/// These run nothing and change no variable, whatever they are called on.
const HARMLESS: &[&str] = &[
    "adddays", "addhours", "addminutes", "addseconds", "contains", "containskey", "endswith",
    "equals", "frombase64string", "getbytes", "getenvironmentvariable", "getfolderpath",
    "getstring", "indexof", "lastindexof", "padleft", "padright", "replace", "split", "startswith",
    "substring", "tobase64string", "tolower", "tostring", "toupper", "trim", "trimend",
    "trimstart",
];
const HARMLESS_TYPES: &[&str] = &[
    "console", "datetime", "guid", "io.path", "math", "regex", "string", "text.utf8encoding",
    "timespan",
];

impl PowerShellProcess<'_, '_> {
    pub(super) fn method(&mut self, of: &PsNode, name: &str, arguments: &[PsNode]) -> PsValue {
        let subject = self.evaluate(of);
        let mut values = self.all(arguments);
        let kind = if let PsNode::Type(kind) = of { kind.as_str() } else { "" };
        let first = values.first().map(PsValue::word).unwrap_or_default();
        match (kind, name) {
            ("io.path", "combine") => return self.join_path(&values),
            ("io.file" | "io.directory" | "io.streamwriter", _) => {
                return self.file_method(&format!("[{kind}]::{name}"), name, &values);
            }
            ("environment", "getfolderpath") if first.text.eq_ignore_ascii_case("userprofile") => {
                return self.get("home");
            }
            ("environment", "setenvironmentvariable") if first.is_literal() => {
                let name = format!("env:{}", first.text.to_lowercase());
                let value = values.get(1).cloned().unwrap_or_else(PsValue::unknown);
                self.maybe(|this| {
                    this.set(&name, value);
                    PsValue::Nothing
                });
            }
            ("scriptblock" | "management.automation.scriptblock", "create") => {
                self.lose_track("[scriptblock]::Create()");
                self.code_in(&values.first().cloned().unwrap_or(PsValue::Nothing));
            }
            _ if HARMLESS.contains(&name) || HARMLESS_TYPES.contains(&kind) => {}
            _ => {
                // The guard looks at the paths that it is given.
                let shown = format!("{name}()");
                let paths = values.iter().map(|it| self.walker.windows_path(&it.word()));
                let args: Vec<_> = [Arg::literal(&shown)].into_iter().chain(paths).collect();
                self.note(&args);
                self.lose_track(&shown);
            }
        }
        values.push(subject);
        PsValue::made_of(&values)
    }

    fn file_method(&mut self, shown: &str, name: &str, values: &[PsValue]) -> PsValue {
        let paths: Vec<_> =
            values.iter().take(2).map(|it| self.walker.windows_path(&it.word())).collect();
        let Some(path) = paths.first() else { return PsValue::unknown() };
        match name {
            _ if name.starts_with("read") => return PsValue::Output(self.walker.contents(path)),
            _ if name.starts_with("get") || name.starts_with("enumerate") => {}
            "exists" | "openread" | "opentext" | "createdirectory" => {}
            "copy" => self.tool("Copy-Item", &paths),
            "move" | "replace" => self.tool("Move-Item", &paths),
            "delete" => self.tool("Remove-Item", std::slice::from_ref(path)),
            _ => {
                let is_text = name.ends_with("alltext") || name.ends_with("alllines");
                let content = match values.get(1) {
                    Some(content) if is_text => content.clone(),
                    _ => PsValue::unknown(),
                };
                self.write(
                    shown,
                    std::slice::from_ref(path),
                    content.stream(),
                    name.starts_with("append"),
                );
            }
        }
        PsValue::unknown()
    }
}
