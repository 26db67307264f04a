//! The cmdlets that read, write and move files, or change the folder.

use super::{
    PowerShellProcess,
    binding::{Bound, Signature},
    commands::PsInvocation,
    value::{PsValue, joined},
};
use crate::{Arg, Stream, Write, walk::launch::RunMode};

/// Of all these cmdlets. Where a short form fits several, the first is the one that matters.
const NAMED: &[&str] = &[
    "literalpath", "lp", "pspath", "path", "filepath", "value", "inputobject", "name", "encoding",
    "filter", "include", "exclude", "credential", "stream", "width", "itemtype", "type", "target",
    "variable", "delimiter", "totalcount", "tail", "tosession", "fromsession", "stackname",
];
const SWITCHES: &[&str] = &["append", "recurse", "force", "raw", "nonewline", "passthru"];
const DOWNLOAD: Signature<'_> = Signature { positional: &[], named: &["outfile"], switches: &[] };

impl PowerShellProcess<'_, '_> {
    pub(super) fn file_cmdlet(
        &mut self,
        name: &str,
        invocation: &PsInvocation<'_>,
    ) -> Option<PsValue> {
        let positional: &[&str] = match name {
            "set-content" | "add-content" | "set-item" => &["path", "value"],
            "copy-item" | "move-item" => &["path", "destination"],
            "rename-item" => &["path", "newname"],
            "join-path" => &["path", "childpath"],
            _ => &["path"],
        };
        let signature = Signature { positional, named: NAMED, switches: SWITCHES };
        let bound = Bound::of(&signature, invocation.elements);
        let paths = self.paths(bound.get("path"));
        let content = ["value", "inputobject"].iter().find_map(|name| bound.get(name));
        let content = content.or(invocation.input).cloned().unwrap_or(PsValue::Nothing);
        let shown = invocation.name;
        match name {
            "set-content" | "add-content" | "out-file" | "set-item" | "tee-object" => {
                self.variables.lost |= bound.has("variable");
                let append = name == "add-content" || bound.has("append");
                self.write(shown, &paths, content.stream(), append);
                return Some(PsValue::made_of(&[content]));
            }
            "export-csv" | "export-clixml" | "start-transcript" => {
                self.write(shown, &paths, Stream::made(""), false);
            }
            "invoke-webrequest" | "invoke-restmethod" => {
                let files = self.paths(Bound::of(&DOWNLOAD, invocation.elements).get("outfile"));
                self.write(shown, &files, Stream::made(""), false);
                return None;
            }
            "clear-content" => {
                let paths = self.subjects(&bound, invocation);
                self.write(shown, &paths, Stream::Text("".into()), false);
            }
            "new-item" => self.new_item(shown, &bound, &content),
            "remove-item" => {
                let rest = bound.rest.iter().flat_map(|value| self.paths(Some(value)));
                let paths: Vec<_> =
                    self.subjects(&bound, invocation).into_iter().chain(rest).collect();
                self.tool("Remove-Item", &paths);
            }
            "copy-item" | "move-item" | "rename-item" => self.transfer(name, &bound, invocation),
            "get-content" => {
                let parts = paths.iter().map(|path| self.walker.contents(path)).collect();
                let whole = PsValue::Output(self.walker.concatenate(parts));
                return Some(if paths.is_empty() { PsValue::unknown() } else { whole });
            }
            "get-item" | "get-childitem" | "resolve-path" | "convert-path" => {
                return Some(found(name, &paths, &bound));
            }
            "join-path" => {
                let named = ["path", "childpath"].map(|name| bound.get(name).cloned());
                let parts = named.into_iter().map(|part| part.unwrap_or_else(PsValue::unknown));
                return Some(self.join_path(&parts.chain(bound.rest).collect::<Vec<_>>()));
            }
            "set-location" | "push-location" => {
                let home = self.get("home").word();
                self.walker.change_folder(paths.first().unwrap_or(&home));
            }
            "pop-location" => drop(self.walker.builtin("popd", &[])),
            _ => return None,
        }
        Some(PsValue::unknown())
    }

    pub(super) fn paths(&self, value: Option<&PsValue>) -> Vec<Arg> {
        let words = value.map(PsValue::words).unwrap_or_default();
        words.iter().map(|word| self.walker.windows_path(word)).collect()
    }

    /// The files that a cmdlet works on, which may come down the pipeline.
    fn subjects(&self, bound: &Bound, invocation: &PsInvocation<'_>) -> Vec<Arg> {
        self.paths(invocation.input.or(bound.get("path")))
    }

    /// The separator differs by system, so the result is only a guess.
    pub(super) fn join_path(&self, parts: &[PsValue]) -> PsValue {
        let mut words = Vec::new();
        for part in parts {
            words.extend([part.word(), Arg { guess: Some("/".into()), ..Arg::unknown("/") }]);
        }
        words.pop();
        let is_one = words.iter().all(|word| !word.splits);
        PsValue::Word(Arg { splits: !is_one, ..joined(&words) })
    }

    fn new_item(&mut self, shown: &str, bound: &Bound, content: &PsValue) {
        let kind =
            bound.get("itemtype").or(bound.get("type")).map(|it| it.word().text.to_lowercase());
        let mut paths = self.paths(bound.get("path"));
        if let Some(name) = self.paths(bound.get("name")).first() {
            paths.resize(paths.len().max(1), Arg::literal("."));
            paths = paths
                .iter()
                .map(|it| Arg::literal(format!("{}/{}", it.likely(), name.likely())))
                .collect();
        }
        match kind.as_deref().and_then(|kind| kind.chars().next()) {
            Some('d') => {}
            None | Some('f') => self.write(shown, &paths, content.stream(), false),
            // A link, through which its target can be changed.
            Some(_) => {
                paths.extend(self.paths(bound.get("target").or(Some(content))));
                self.write(shown, &paths, Stream::made(""), false);
            }
        }
    }

    fn transfer(&mut self, name: &str, bound: &Bound, invocation: &PsInvocation<'_>) {
        let target = bound.rest.last().or(bound.get("destination")).or(bound.get("newname"));
        // With files from the pipeline, the one operand is where they go.
        let target = if invocation.input.is_some() { target.or(bound.get("path")) } else { target };
        let target = self.paths(target).pop().unwrap_or_else(|| Arg::literal("."));
        for source in self.subjects(bound, invocation) {
            let target = match source.likely().rsplit_once('/') {
                Some((folder, _)) if name == "rename-item" => {
                    target.seen_from(&Arg::literal(folder))
                }
                _ => target.clone(),
            };
            let mut args = vec![source, target];
            args.extend(bound.has("recurse").then(|| Arg::literal("-R")));
            self.tool(if name == "copy-item" { "Copy-Item" } else { "Move-Item" }, &args);
        }
    }

    /// Notes a cmdlet in the plain form that its row in the table of programs describes.
    pub(super) fn tool(&mut self, name: &str, args: &[Arg]) {
        self.walker.run(&[&[Arg::literal(name)], args].concat(), &RunMode::default());
    }

    pub(super) fn write(&mut self, shown: &str, files: &[Arg], content: Stream, append: bool) {
        for file in files {
            let write = Write { target: file.clone(), content: Stream::Nothing, append };
            let run = RunMode { writes: vec![(None, write)], in_shell: false };
            self.walker.note(&[Arg::literal(shown)], &run, content.clone());
        }
    }
}

/// The files that a cmdlet finds, as one pattern.
fn found(name: &str, paths: &[Arg], bound: &Bound) -> PsValue {
    let path = paths.first().map_or(Some("."), Arg::path);
    let guess = path.map(|path| match bound.get("filter").or(bound.rest.first()) {
        Some(filter) => format!("{path}/{}", filter.word().likely()),
        None if name == "get-childitem" && !path.contains('*') => format!("{path}/*"),
        None => path.into(),
    });
    PsValue::Word(Arg { guess, unsure: true, ..Arg::any_words() })
}
