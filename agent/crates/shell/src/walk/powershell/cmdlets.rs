//! The cmdlets that run code, start programs or connect.

use super::{
    PowerShellProcess,
    binding::{self, Bound, Signature},
    commands::PsInvocation,
    scopes::PsScope,
    tree::Element,
    value::PsValue,
};
use crate::{
    Arg, Stream,
    programs::{self, ANOTHER_ACCOUNT},
    windows_quoting,
};

const ELSEWHERE: &str = "it runs on another machine";
const OWN_OPTIONS: &str = "it gives ssh options that we do not follow";

const START_PROCESS: Signature<'_> = Signature {
    positional: &["filepath", "argumentlist"],
    named: &[
        "args", "path", "pspath", "credential", "runas", "environment", "verb", "windowstyle",
        "workingdirectory", "redirectstandardinput", "rsi", "redirectstandardoutput", "rso",
        "redirectstandarderror", "rse",
    ],
    switches: &["wait", "nonewwindow", "nnw", "passthru", "loaduserprofile", "usenewenvironment"],
};
const REMOTING: Signature<'_> = Signature {
    positional: &[],
    named: &[
        "hostname", "username", "port", "keyfilepath", "identityfilepath", "scriptblock",
        "command", "argumentlist", "args", "filepath", "name", "session", "computername", "cn",
        "credential", "sshconnection", "options", "subsystem", "connectingtimeout",
    ],
    switches: &["asjob", "sshtransport", "nonewscope"],
};

impl PowerShellProcess<'_, '_> {
    /// Follows a cmdlet that we know, and gives what it prints.
    pub(super) fn cmdlet(&mut self, name: &str, invocation: &PsInvocation<'_>) -> Option<PsValue> {
        let given = invocation.elements.iter().filter_map(|element| match element {
            Element::Named(_, value) => value.clone(),
            other => binding::value(other),
        });
        let values: Vec<_> = given.chain(invocation.input.cloned()).collect();
        let is_plain = !invocation.elements.iter().any(|it| matches!(it, Element::Named(..)));
        Some(match (name, values.as_slice()) {
            ("write-output", [only]) if is_plain => only.clone(),
            ("write-output", _) => PsValue::made_of(&values),
            ("out-string", [PsValue::Output(output)]) => PsValue::Output(output.clone()),
            ("invoke-expression", [code]) => self.maybe(|this| this.code_in(code)),
            ("invoke-expression", _) => self.code_in(&PsValue::made_of(&values)),
            ("start-process" | "invoke-item", _) => self.start_process(invocation),
            ("invoke-command" | "enter-pssession" | "new-pssession", _) => {
                self.remoting(invocation)
            }
            ("import-module", [module, ..]) => {
                let file = self.walker.script_named(&module.word(), &[".psm1", ".ps1"])?;
                self.maybe(|this| this.script(&file, &[], PsScope::Present))
            }
            ("start-job" | "start-threadjob", _) => {
                let mut files = values.iter().map(PsValue::word);
                let file = files.find(|it| it.likely().to_lowercase().ends_with(".ps1"))?;
                self.script(&file, &[Element::Splat(PsValue::unknown())], PsScope::Own)
            }
            ("set-alias" | "new-alias" | "import-alias" | "add-type", _) => {
                self.lose_track(invocation.name);
                return None;
            }
            // We do not follow what becomes of an object, and this one exists to connect.
            ("new-object", _) if values.iter().any(is_connecting_class) => {
                self.blind(invocation.name);
                PsValue::unknown()
            }
            _ if name.ends_with("-variable") => {
                self.variables.lost = true;
                PsValue::made_of(&values)
            }
            _ => {
                // As in `Set-Item function:name`.
                let drives = ["alias:", "function:", "variable:", "env:"];
                let texts: Vec<_> = values.iter().map(|it| it.word().text.to_lowercase()).collect();
                match drives.iter().find(|it| texts.iter().any(|text| text.starts_with(**it))) {
                    Some(&"env:") => self.variables.lost = true,
                    Some(_) => self.lose_track(invocation.name),
                    None => {}
                }
                return self.file_cmdlet(name, invocation);
            }
        })
    }

    fn start_process(&mut self, invocation: &PsInvocation<'_>) -> PsValue {
        let bound = Bound::of(&START_PROCESS, invocation.elements);
        let first = |names: &[&str]| names.iter().find_map(|name| bound.get(name));
        let program = bound.get("filepath").map_or_else(Arg::any_words, PsValue::word);
        let list = first(&["argumentlist", "args"]).map(PsValue::words).unwrap_or_default();
        if !bound.is_sure || !bound.rest.is_empty() || program.splits {
            self.blind(invocation.name);
        }
        for names in [["redirectstandardoutput", "rso"], ["redirectstandarderror", "rse"]] {
            let files = self.paths(first(&names));
            self.write(invocation.name, &files, Stream::made(""), false);
        }
        let input = self.paths(first(&["redirectstandardinput", "rsi"]));
        let folder = self.paths(bound.get("workingdirectory"));
        let is_other = first(&["credential", "runas", "verb", "environment"]).is_some();
        self.walker.child(|walker| {
            walker.scope.doubt = walker.scope.doubt.or(is_other.then_some(ANOTHER_ACCOUNT));
            if let Some(file) = input.first() {
                walker.scope.stdin = walker.contents(file);
            }
            folder.iter().for_each(|folder| walker.change_folder(folder));
            // The items are joined with spaces and without quotes.
            walker.start(&program, &windows_quoting::split_again(&list));
        });
        PsValue::unknown()
    }

    fn remoting(&mut self, invocation: &PsInvocation<'_>) -> PsValue {
        let bound = Bound::of(&REMOTING, invocation.elements);
        let values: Vec<_> = invocation.elements.iter().filter_map(binding::value).collect();
        let blocks = values.iter().filter_map(|value| match value {
            PsValue::Block(block) => Some(block),
            _ => None,
        });
        let has_splat = invocation.elements.iter().any(|it| matches!(it, Element::Splat(_)));
        let is_ssh =
            bound.has("hostname") || bound.has("sshconnection") || bound.has("sshtransport");
        if is_ssh || has_splat {
            let code = bound.get("scriptblock").or(bound.get("filepath")).or(bound.rest.last());
            let code = code.map(PsValue::stream).unwrap_or_default();
            self.connect(&bound, code.source().trim());
        }
        let is_here = !is_ssh && values.len() == 1;
        let outer = self.walker.scope.doubt;
        self.walker.scope.doubt = outer.or((!is_here).then_some(ELSEWHERE));
        let mut has_block = false;
        for block in blocks {
            has_block = true;
            self.at_any_time(block);
        }
        if let Some(file) = bound.get("filepath") {
            self.script(&file.word(), &[Element::Splat(PsValue::unknown())], PsScope::Own);
        } else if !has_block && !is_ssh {
            self.blind(invocation.name);
        }
        self.walker.scope.doubt = outer;
        PsValue::made_of(&values)
    }

    /// PowerShell starts ssh for the subsystem `powershell`. The code follows, for a person to see.
    fn connect(&mut self, bound: &Bound, code: &str) {
        let mut options = vec![Arg::literal("ssh")];
        for (name, option) in
            [("username", "-l"), ("port", "-p"), ("keyfilepath", "-i"), ("identityfilepath", "-i")]
        {
            options.extend(
                bound.get(name).into_iter().flat_map(|it| [Arg::literal(option), it.word()]),
            );
        }
        let hosts = bound.get("hostname").map_or_else(|| vec![Arg::any_words()], PsValue::words);
        let outer = self.walker.scope.doubt;
        let is_plain = bound.is_sure && !bound.has("options") && !bound.has("sshconnection");
        self.walker.scope.doubt = outer.or((!is_plain).then_some(OWN_OPTIONS));
        for host in hosts {
            // In this form ssh too takes a port after the name.
            let has_port = host.is_literal() && host.text.contains(':');
            let host = if has_port { Arg::literal(format!("ssh://{}", host.text)) } else { host };
            let mut args = options.clone();
            args.extend([Arg::literal("-s"), host, Arg::literal("powershell")]);
            args.extend((!code.is_empty()).then(|| Arg::literal(code)));
            self.note(&args);
        }
        self.walker.scope.doubt = outer;
    }
}

fn is_connecting_class(name: &PsValue) -> bool {
    let name = name.word().text.to_lowercase();
    name.contains('.') && programs::ssh_names().contains(&name.as_str())
}
