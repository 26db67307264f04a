//! Reads PowerShell into the same commands as any other line.

mod binding;
mod cmdlets;
mod commands;
mod evaluate;
mod files;
mod methods;
mod parser;
mod scopes;
mod tree;
mod value;
mod variables;

use std::{collections::BTreeMap, path::Path, rc::Rc};

use parser::PsFailure;
use scopes::{PsFunction, PsScope};
use tree::{Block, Element};
use value::PsValue;
use variables::PsVariables;

use super::{CodeOrigin, Walker};
use crate::{Arg, Stream};

const UNREAD: &str = "it has PowerShell that we cannot follow";
const UNPARSED: &str = "part of it does not parse";

/// One PowerShell process.
struct PowerShellProcess<'w, 'a> {
    walker: &'w mut Walker<'a>,
    variables: PsVariables,
    functions: BTreeMap<String, Vec<Rc<PsFunction>>>,
    /// Every function, in the order of the definitions.
    defined: Vec<Rc<PsFunction>>,
    /// The blocks that are being read now.
    active: Vec<Rc<Block>>,
}

/// Reads code in a new PowerShell.
pub(super) fn read(walker: &mut Walker<'_>, code: &str) -> Stream {
    PowerShellProcess::run(walker, |session| session.code(code))
}

/// Reads a script in a new PowerShell, as `-File` does.
pub(super) fn read_file(walker: &mut Walker<'_>, file: &Arg, args: &[Arg]) -> Stream {
    let element = |arg: &Arg| match arg.as_literal().and_then(|text| text.strip_prefix('-')) {
        Some(name) if name.contains(':') => Element::Splat(PsValue::unknown()),
        Some(name) => Element::Named(name.into(), None),
        None if arg.splits || arg.glob => Element::Splat(PsValue::unknown()),
        None => Element::Value(PsValue::Word(arg.clone())),
    };
    let elements: Vec<_> = args.iter().map(element).collect();
    PowerShellProcess::run(walker, |session| session.script(file, &elements, PsScope::Own))
}

/// Reads the code that a new PowerShell gets on stdin.
pub(super) fn read_input(walker: &mut Walker<'_>) -> Stream {
    let input = std::mem::take(&mut walker.scope.stdin);
    PowerShellProcess::run(walker, |session| session.code_in(&PsValue::Output(input)))
}

impl<'w, 'a> PowerShellProcess<'w, 'a> {
    fn run(walker: &'w mut Walker<'a>, inside: impl FnOnce(&mut Self) -> PsValue) -> Stream {
        let (variables, functions, defined, active) = Default::default();
        let mut session = Self { walker, variables, functions, defined, active };
        let output = inside(&mut session).stream();
        session.read_uncalled();
        output
    }

    /// Reads a string of code in the present scope.
    fn code(&mut self, text: &str) -> PsValue {
        let origin = CodeOrigin { counts_lines: false, ..self.walker.origin.clone() };
        self.source(text, origin, &[], PsScope::Present)
    }

    /// Reads a value as code, as `Invoke-Expression` does.
    fn code_in(&mut self, value: &PsValue) -> PsValue {
        let input = value.stream();
        let loaded = input.loaded(self.walker.context.files);
        if !matches!(input, Stream::Text(_) | Stream::Nothing) {
            self.lose_track(input.source().trim());
            self.walker.blind("Invoke-Expression".into(), loaded.source().into(), UNREAD);
        }
        match loaded {
            Stream::Text(text) => self.code(&text),
            _ => PsValue::unknown(),
        }
    }

    fn script(&mut self, file: &Arg, elements: &[Element<PsValue>], scope: PsScope) -> PsValue {
        let versions = self.walker.script_texts(file);
        if !file.is_literal() && file.guess.is_none() {
            self.blind(&file.text);
        }
        if scope == PsScope::Present && versions.len() != 1 {
            self.variables.lost = true;
        }
        let mut outputs = Vec::new();
        for (path, text) in versions {
            outputs.push(self.script_version(&path, &text, elements, scope));
        }
        PsValue::made_of(&outputs)
    }

    fn script_version(
        &mut self,
        path: &Path,
        text: &str,
        elements: &[Element<PsValue>],
        scope: PsScope,
    ) -> PsValue {
        let Some(origin) = self.walker.enter_script(path, text) else { return PsValue::unknown() };
        let output = self.maybe_left(scope, text, |it| it.source(text, origin, elements, scope));
        self.walker.active.pop();
        output
    }

    /// A sourced script that has a `return` may not reach its later assignments.
    fn maybe_left(
        &mut self,
        scope: PsScope,
        text: &str,
        read: impl FnOnce(&mut Self) -> PsValue,
    ) -> PsValue {
        let text = text.to_ascii_lowercase();
        let may_leave = text.contains("return") || text.contains("exit");
        if scope == PsScope::Present && may_leave { self.maybe(read) } else { read(self) }
    }

    fn source(
        &mut self,
        text: &str,
        origin: CodeOrigin,
        elements: &[Element<PsValue>],
        scope: PsScope,
    ) -> PsValue {
        // What the code around it holds may reach this code.
        let code = format!("{}\n{text}", self.walker.origin.code);
        if !self.walker.spend(code.len()) {
            return PsValue::Nothing;
        }
        let origin = CodeOrigin { code: code.trim_start().into(), ..origin };
        let outer = std::mem::replace(&mut self.walker.origin, origin);
        let output = match parser::parse(text) {
            Ok(block) => self.call(&Rc::new(block), elements, scope),
            Err(PsFailure::Syntax) => self.salvage(text),
            Err(PsFailure::TooDeep) => {
                self.walker.stop("it nests more than 64 deep");
                PsValue::Nothing
            }
        };
        self.walker.origin = outer;
        output
    }

    /// Code that does not parse is blind. Its pieces may still show a script or a changed file.
    fn salvage(&mut self, text: &str) -> PsValue {
        let shown = self.walker.origin.place.as_ref().map_or(text, |_| "the script").into();
        self.walker.blind(shown, self.walker.origin.code.clone(), UNPARSED);
        self.variables.lost = true;
        self.walker.origin.counts_lines = false;
        let outer = self.walker.scope.doubt.replace(UNPARSED);
        let plain = text.replace(['\u{2013}', '\u{2014}', '\u{2015}'], "-").replace("--%", "");
        for piece in plain.split(['\n', ';', '{', '}', '|']) {
            // Without its last words, a piece that runs on into the next may parse.
            let cut = || piece.rsplit_once(['@', '\'', '"', '(']).map(|(start, _)| start);
            let before_quotes = || piece.split(['\'', '"']).next();
            let mut tries = [Some(piece), cut(), before_quotes()].into_iter().flatten();
            if let Some(block) = tries.find_map(|it| parser::parse(it).ok()) {
                self.maybe(|this| this.evaluate(&block.body));
            }
        }
        self.walker.scope.doubt = outer;
        PsValue::Output(Stream::made(text))
    }

    /// Something may run that is made from any text of the line.
    fn blind(&mut self, shown: &str) {
        self.walker.blind_in_code(shown, UNREAD);
    }

    /// The same, and it may change any variable.
    fn lose_track(&mut self, shown: &str) {
        self.blind(shown);
        self.variables.lost = true;
    }
}
