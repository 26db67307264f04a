//! Walks PowerShell's tree in the order in which it would run.

use super::{
    PowerShellProcess,
    tree::{PsNode, PsRedirect},
    value::{PsValue, joined},
    variables::converted,
};
use crate::{Arg, Stream, Write, walk::launch::RunMode};

/// Of nodes within nodes, over all scripts and calls. One bracket makes about three.
const MAX_DEPTH: usize = 200;

impl PowerShellProcess<'_, '_> {
    pub(super) fn evaluate(&mut self, node: &PsNode) -> PsValue {
        if self.walker.powershell_depth >= MAX_DEPTH {
            self.walker.stop("it nests more than 64 deep");
        }
        if !self.walker.spend(8) {
            return PsValue::Nothing;
        }
        self.walker.powershell_depth += 1;
        let value = self.node(node);
        self.walker.powershell_depth -= 1;
        if self.walker.spend(value.size()) { value } else { PsValue::Nothing }
    }

    pub(super) fn all(&mut self, nodes: &[PsNode]) -> Vec<PsValue> {
        nodes.iter().map(|node| self.evaluate(node)).collect()
    }

    fn node(&mut self, node: &PsNode) -> PsValue {
        match node {
            PsNode::Text(text) => PsValue::text(text),
            PsNode::Number(text) => PsValue::Number(text.clone()),
            PsNode::Joined(parts) => PsValue::Word(joined(&words(&self.all(parts)))),
            PsNode::Bare(word) => self.bare(word),
            PsNode::Variable(name) => self.get(name),
            PsNode::Type(_) => PsValue::unknown(),
            PsNode::Cast(kind, value) => self.cast(kind, value),
            PsNode::List(items) => {
                PsValue::List(self.all(items).into_iter().map(PsValue::into_item).collect())
            }
            PsNode::Array(inside) => self.array(inside),
            PsNode::Table(entries) => self.table(entries),
            PsNode::Block(block) => {
                self.at_any_time(block);
                PsValue::Block(block.clone())
            }
            PsNode::Sum(operands) => sum(&self.all(operands)),
            PsNode::Method(of, name, arguments) => self.method(of, name, arguments),
            PsNode::Other(parts) => {
                let outputs: Vec<_> =
                    parts.iter().map(|it| self.maybe(|this| this.evaluate(it))).collect();
                PsValue::made_of(&outputs)
            }
            PsNode::Assign(target, value) => {
                let value = self.evaluate(value);
                self.assign(target, value)
            }
            PsNode::Change(target, operand) => {
                let parts = [self.evaluate(target), self.evaluate(operand)];
                self.assign(target, PsValue::made_of(&parts))
            }
            PsNode::Command(command) => self.command(command, None),
            PsNode::Redirected(..) => self.stage(node, None),
            PsNode::Pipeline(stages) => self.pipeline(stages),
            PsNode::Sequence(nodes) => match self.all(nodes).as_slice() {
                [only] => only.clone(),
                several => PsValue::made_of(several),
            },
            PsNode::Maybe(inside) => self.maybe(|this| this.evaluate(inside)),
            PsNode::Loop(body) => self.repeat(|this| this.evaluate(body)),
            PsNode::ForEach(name, items, body) => {
                let items = self.evaluate(items);
                self.for_each(name, &items, |this| this.evaluate(body))
            }
            PsNode::Function(name, block) => {
                self.define(name, block);
                PsValue::Nothing
            }
        }
    }

    /// PowerShell 7 expands `~` for a program, and outside Windows a pattern too.
    fn bare(&mut self, word: &PsNode) -> PsValue {
        let mut word = self.evaluate(word).word();
        if word.text.parse::<u32>().is_ok_and(|number| number.to_string() == word.text) {
            return PsValue::Number(word.text);
        }
        word.glob = word.text.contains(['*', '?', '[']);
        if word.known() == "~" || word.known().starts_with("~/") || word.known().starts_with("~\\")
        {
            let home = self.walker.context.home.to_string_lossy();
            word.guess = word.path().map(|path| path.replacen('~', &home, 1));
            word.unknown_from = Some(0);
        }
        PsValue::Word(word)
    }

    fn cast(&mut self, kind: &str, value: &PsNode) -> PsValue {
        match (kind, value) {
            ("ref", PsNode::Variable(name)) => self.variables.unsteady.extend([name.clone()]),
            // From a table, a cast makes an object and sets its properties.
            _ if kind.contains("process") => self.blind(&format!("[{kind}]")),
            _ => {}
        }
        converted(kind, self.evaluate(value))
    }

    fn array(&mut self, inside: &PsNode) -> PsValue {
        let PsNode::Sequence(statements) = inside else { return self.evaluate(inside) };
        let values = self.all(statements);
        PsValue::List(
            values.iter().flat_map(PsValue::items).cloned().map(PsValue::into_item).collect(),
        )
    }

    fn table(&mut self, entries: &[(PsNode, PsNode)]) -> PsValue {
        let mut known = Vec::new();
        let mut is_whole = true;
        for (key, value) in entries {
            let key = self.evaluate(key).word();
            is_whole &= key.is_literal();
            known.push((key.text, self.evaluate(value).into_item()));
        }
        let table = PsValue::Table(known.into());
        if is_whole { table } else { PsValue::made_of(&[table]) }
    }

    /// In brackets an assignment has a value, which we leave unknown.
    fn assign(&mut self, target: &PsNode, value: PsValue) -> PsValue {
        match target {
            PsNode::Variable(name) => self.set(name, value),
            PsNode::Cast(kind, inner) => {
                match &**inner {
                    PsNode::Variable(name) => self.variables.declare(name, kind),
                    _ => self.variables.lost = true,
                }
                self.assign(inner, value);
            }
            PsNode::List(targets) => {
                for target in targets {
                    self.assign(target, PsValue::made_of(std::slice::from_ref(&value)));
                }
            }
            // An item or a property, which other variables may share.
            PsNode::Other(_) => {
                self.evaluate(target);
                self.variables.items_lost = true;
            }
            _ => self.variables.lost = true,
        }
        PsValue::unknown()
    }

    /// The stages take turns, so what one sets may reach the others.
    fn pipeline(&mut self, stages: &[PsNode]) -> PsValue {
        let mut output = PsValue::Nothing;
        let first_change = self.variables.changes.len();
        for _ in 0..2 {
            let before = self.variables.certainty();
            let mut flow = None;
            for stage in stages {
                flow = Some(self.stage(stage, flow));
            }
            output = flow.unwrap_or(PsValue::Nothing);
            self.variables.doubt_since(first_change);
            if before == self.variables.certainty() {
                break;
            }
        }
        output
    }

    fn stage(&mut self, node: &PsNode, input: Option<PsValue>) -> PsValue {
        match node {
            PsNode::Command(command) => self.command(command, input),
            PsNode::Redirected(inner, redirects) => {
                let output = self.stage(inner, input);
                self.redirect(redirects, output)
            }
            _ => self.evaluate(node),
        }
    }

    fn redirect(&mut self, redirects: &[PsRedirect], output: PsValue) -> PsValue {
        let mut writes = Vec::new();
        for PsRedirect { of_output, append, target } in redirects {
            let target = self.evaluate(target).word();
            let target = self.walker.windows_path(&target);
            let write = Write { target, content: Stream::Nothing, append: *append };
            writes.push((Some(if *of_output { 1 } else { 2 }), write));
        }
        let run = RunMode { writes, in_shell: false };
        PsValue::made_of(&[PsValue::Output(self.walker.note(&[], &run, output.stream()))])
    }
}

fn words(values: &[PsValue]) -> Vec<Arg> {
    values.iter().map(PsValue::word).collect()
}

/// The first operand decides what `+` does.
fn sum(operands: &[PsValue]) -> PsValue {
    match operands.first() {
        Some(PsValue::Word(first)) if !first.splits => PsValue::Word(joined(&words(operands))),
        Some(PsValue::List(_)) => PsValue::List(
            operands.iter().flat_map(PsValue::items).cloned().map(PsValue::into_item).collect(),
        ),
        // It may be a list, so only a guess is left.
        Some(PsValue::Word(_)) => PsValue::Word(Arg { splits: true, ..joined(&words(operands)) }),
        _ => PsValue::made_of(operands),
    }
}
