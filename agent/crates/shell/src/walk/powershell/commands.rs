//! One PowerShell command: a block, a function, a cmdlet, a script or a program.

use super::{
    PowerShellProcess, binding,
    scopes::PsScope,
    tree::{Element, PsCommand, PsNode},
    value::{PsValue, joined},
};
use crate::{Arg, Stream, program_name, programs, walk::launch::RunMode, windows_quoting};

const REDEFINED: &str = "the line has a function of that name";
/// These run their blocks for each item of their input, in the present scope.
const LOOPS: &[&str] = &["foreach-object", "where-object"];
/// The parameters of any cmdlet that set a variable, after those that are too short to cut.
const SETTING: [&[&str]; 2] =
    [&["ov", "ev", "wv", "iv", "pv"], &["outv", "errorv", "warningv", "informationv", "pi"]];

const ALIASES: &[(&str, &[&str])] = &[
    ("add-content", &["ac"]),
    ("clear-content", &["clc"]),
    ("copy-item", &["copy", "cp", "cpi"]),
    ("enter-pssession", &["etsn"]),
    ("export-csv", &["epcsv"]),
    ("foreach-object", &["%", "foreach"]),
    ("get-childitem", &["dir", "gci", "ls"]),
    ("get-content", &["cat", "gc", "type"]),
    ("import-module", &["ipmo"]),
    ("invoke-command", &["icm"]),
    ("invoke-expression", &["iex"]),
    ("invoke-item", &["ii"]),
    ("invoke-restmethod", &["irm"]),
    ("invoke-webrequest", &["iwr"]),
    ("move-item", &["mi", "move", "mv"]),
    ("new-alias", &["nal"]),
    ("new-item", &["ni"]),
    ("new-pssession", &["nsn"]),
    ("pop-location", &["popd"]),
    ("push-location", &["pushd"]),
    ("remove-item", &["del", "erase", "rd", "ri", "rm", "rmdir"]),
    ("rename-item", &["ren", "rni"]),
    ("select-object", &["select"]),
    ("select-string", &["sls"]),
    ("set-alias", &["sal"]),
    ("set-content", &["sc"]),
    ("set-item", &["si"]),
    ("set-location", &["cd", "chdir", "sl"]),
    ("set-variable", &["clv", "gv", "nv", "rv", "set", "sv"]),
    ("start-process", &["saps", "start"]),
    ("tee-object", &["tee"]),
    ("where-object", &["?", "where"]),
    ("write-output", &["echo", "write"]),
];

/// A command with its arguments worked out.
pub(super) struct PsInvocation<'a> {
    /// As the line spells it.
    pub name: &'a str,
    pub elements: &'a [Element<PsValue>],
    /// What the stage before it prints.
    pub input: Option<&'a PsValue>,
}

impl PowerShellProcess<'_, '_> {
    pub(super) fn command(&mut self, command: &PsCommand, input: Option<PsValue>) -> PsValue {
        let name = self.operand(&command.name);
        let word = name.word();
        let cmdlet = cmdlet_name(&word.text);
        // These read their blocks themselves.
        let runs_blocks = LOOPS.contains(&&*cmdlet) || cmdlet == "invoke-command";
        let runs_blocks = runs_blocks && !self.functions.contains_key(&word.text.to_lowercase());
        let elements = self.elements(&command.elements, runs_blocks);
        let origin = &mut self.walker.origin;
        if origin.counts_lines
            && let Some(place) = origin.place.as_mut()
        {
            place.line = command.line;
        }
        let scope = if command.dotted { PsScope::Present } else { PsScope::Own };
        if let PsValue::Block(block) = &name {
            return self.maybe(|this| this.call(block, &elements, scope));
        }
        let invocation =
            PsInvocation { name: &word.text, elements: &elements, input: input.as_ref() };
        if let Some(output) = self.call_function(&word.text.to_lowercase(), &elements, scope) {
            // The function may be out of scope by now.
            if programs::find(&cmdlet).is_known() {
                let outer = self.walker.scope.doubt.replace(REDEFINED);
                self.program(&word, &invocation);
                self.walker.scope.doubt = outer;
            }
            return output;
        }
        let output = if LOOPS.contains(&&*cmdlet) {
            self.each_item(&invocation)
        } else if let Some(output) = self.cmdlet(&cmdlet, &invocation) {
            output
        } else {
            self.script_or_program(&name, &invocation, scope)
        };
        self.note_set_variables(&elements);
        output
    }

    /// A block in this place is not stored, so it is read when it runs.
    fn operand(&mut self, node: &PsNode) -> PsValue {
        match node {
            PsNode::Block(block) => PsValue::Block(block.clone()),
            _ => self.evaluate(node),
        }
    }

    fn elements(
        &mut self,
        elements: &[Element<PsNode>],
        runs_blocks: bool,
    ) -> Vec<Element<PsValue>> {
        let mut values = Vec::new();
        for element in elements {
            match element {
                Element::Named(name, value) => {
                    let value = value.as_ref().map(|node| self.evaluate(node));
                    values.push(Element::Named(name.clone(), value));
                }
                Element::Value(node) if runs_blocks => {
                    values.push(Element::Value(self.operand(node)))
                }
                Element::Value(node) => values.push(Element::Value(self.evaluate(node))),
                Element::Commas(nodes, tight) => {
                    values.push(Element::Commas(self.all(nodes), *tight))
                }
                Element::Splat(node) => match self.evaluate(node) {
                    PsValue::List(items) if items.iter().all(|it| it.word().is_literal()) => {
                        values.extend(items.iter().cloned().map(Element::Value));
                    }
                    PsValue::Table(entries) => {
                        let entries = entries.iter().cloned();
                        values.extend(entries.map(|(key, value)| Element::Named(key, Some(value))));
                    }
                    other => values.push(Element::Splat(other)),
                },
            }
        }
        values
    }

    /// As `-OutVariable name` does.
    fn note_set_variables(&mut self, elements: &[Element<PsValue>]) {
        let [short, starts] = SETTING;
        for (at, element) in elements.iter().enumerate() {
            let Element::Named(name, joined) = element else { continue };
            let name = name.to_lowercase();
            if short.contains(&&*name) || starts.iter().any(|start| name.starts_with(start)) {
                let value = joined.clone().or_else(|| binding::value(elements.get(at + 1)?));
                let word = value.map(|it| it.word()).unwrap_or_default();
                self.variables.lost |= !word.is_literal() || word.text.contains(':');
                self.variables.unsteady.insert(word.text.trim_start_matches('+').to_lowercase());
            }
        }
    }

    fn each_item(&mut self, invocation: &PsInvocation<'_>) -> PsValue {
        let input = invocation.input.cloned().unwrap_or_else(PsValue::unknown);
        let values: Vec<_> = invocation.elements.iter().filter_map(binding::value).collect();
        let is_plain = matches!(invocation.elements, [Element::Value(_)]);
        let mut outputs = vec![input.clone()];
        for value in &values {
            match value {
                PsValue::Block(block) if is_plain => {
                    outputs.push(
                        self.for_each("_", &input, |this| this.call(block, &[], PsScope::Present)),
                    )
                }
                PsValue::Block(block) => self.at_any_time(block),
                // It names a method of each item.
                _ if cmdlet_name(invocation.name) == "foreach-object" => {
                    self.lose_track(invocation.name)
                }
                _ => {}
            }
        }
        PsValue::made_of(&outputs)
    }

    fn script_or_program(
        &mut self,
        name: &PsValue,
        invocation: &PsInvocation<'_>,
        scope: PsScope,
    ) -> PsValue {
        let word = name.word();
        if !word.is_literal() && word.splits {
            // It may be a block or a cmdlet that sets variables.
            self.lose_track(&word.text);
            self.walker.blind(word.text.clone(), name.stream().source().into(), super::UNREAD);
        }
        let is_program = programs::find(&word.text.to_lowercase()).is_known();
        if !is_program && let Some(file) = self.walker.script_named(&word, &[".ps1"]) {
            let output = self.script(&file, invocation.elements, scope);
            // A script that we could not read may run its arguments.
            if !self.walker.script_texts(&file).is_empty() {
                return output;
            }
        }
        self.program(&word, invocation)
    }

    /// Reads a program with the arguments that each version of PowerShell would give it.
    pub(super) fn program(&mut self, name: &Arg, invocation: &PsInvocation<'_>) -> PsValue {
        let args = arguments(invocation.elements);
        let input = invocation.input.map(|input| match input.stream() {
            Stream::Nothing => Stream::made(""),
            stream => stream,
        });
        let outer = self.walker.scope.stdin.clone();
        if let Some(input) = input {
            self.walker.spend(input.source().len());
            self.walker.scope.stdin = input;
        }
        let mut outputs = Vec::new();
        let versions = match is_cmdlet(&name.text) {
            true => vec![args.iter().map(|arg| self.walker.windows_path(arg)).collect()],
            false => windows_quoting::as_each_version_passes(&args),
        };
        for args in versions {
            outputs.push(PsValue::Output(self.walker.start(name, &args)));
        }
        self.walker.scope.stdin = outer;
        PsValue::made_of(&outputs)
    }

    /// Notes a command that starts nothing.
    pub(super) fn note(&mut self, args: &[Arg]) {
        self.walker.note(args, &RunMode::default(), Stream::Nothing);
    }
}

/// In lower case, without its module, and with an alias replaced.
fn cmdlet_name(name: &str) -> String {
    let name = name.to_lowercase();
    let name = match name.split_once('\\') {
        Some((module, name)) if module.starts_with("microsoft.powershell.") => name,
        _ => &name,
    };
    let alias = ALIASES.iter().find(|(_, aliases)| aliases.contains(&name));
    alias.map_or(name, |(cmdlet, _)| cmdlet).into()
}

/// Whether it is spelt as `Verb-Noun` with a common verb, and so gets its arguments as they are.
fn is_cmdlet(name: &str) -> bool {
    let verbs =
        ["get", "set", "new", "out", "write", "select", "test", "export", "expand", "invoke"];
    program_name(name).split_once('-').is_some_and(|(verb, _)| verbs.contains(&verb))
}

/// The arguments as PowerShell 7 gives them to a program.
fn arguments(elements: &[Element<PsValue>]) -> Vec<Arg> {
    let mut args = Vec::new();
    for element in elements {
        match element {
            Element::Named(name, None) => args.push(Arg::literal(format!("-{name}"))),
            Element::Named(name, Some(value)) => {
                let word = joined(&[Arg::literal(format!("-{name}:")), value.word()]);
                // It may arrive as two arguments.
                args.push(Arg { unknown_from: Some(name.len() + 2), splits: true, ..word });
            }
            Element::Value(value) => args.extend(value.words()),
            Element::Commas(items, true) if items.iter().all(is_simple) => {
                let texts: Vec<_> = items.iter().map(|item| item.word().text).collect();
                args.push(Arg::literal(texts.join(",")));
            }
            Element::Commas(items, _) => {
                let words = items.iter().map(PsValue::word);
                args.extend(words.map(|word| Arg { unknown_from: Some(0), splits: true, ..word }));
            }
            Element::Splat(_) => args.push(Arg::any_words()),
        }
    }
    // In quotes too, this makes PowerShell pass the rest in another way.
    if let Some(at) = args.iter().position(|arg| arg.text == "--%") {
        args.splice(at..=at, [Arg::any_words()]);
    }
    args
}

fn is_simple(item: &PsValue) -> bool {
    item.word().as_word().is_some_and(|text| !text.is_empty() && !text.contains([' ', '"']))
}
