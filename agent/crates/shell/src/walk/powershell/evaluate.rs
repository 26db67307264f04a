//! Walks PowerShell's tree in the order in which it would run.

use super::{
    Session,
    tree::{Node, Redirect},
    value::{Value, joined},
    variables::converted,
};
use crate::{Arg, Stream, Write, walk::launch::Run};

/// Of nodes within nodes, over all scripts and calls. One bracket makes about three.
const MAX_DEPTH: usize = 200;

impl Session<'_, '_> {
    pub(super) fn evaluate(&mut self, node: &Node) -> Value {
        if self.walker.powershell_depth >= MAX_DEPTH {
            self.walker.stop("it nests more than 64 deep");
        }
        if !self.walker.spend(8) {
            return Value::Nothing;
        }
        self.walker.powershell_depth += 1;
        let value = self.node(node);
        self.walker.powershell_depth -= 1;
        if self.walker.spend(value.size()) { value } else { Value::Nothing }
    }

    pub(super) fn all(&mut self, nodes: &[Node]) -> Vec<Value> {
        nodes.iter().map(|node| self.evaluate(node)).collect()
    }

    fn node(&mut self, node: &Node) -> Value {
        match node {
            Node::Text(text) => Value::text(text),
            Node::Number(text) => Value::Number(text.clone()),
            Node::Joined(parts) => Value::Word(joined(&words(&self.all(parts)))),
            Node::Bare(word) => self.bare(word),
            Node::Variable(name) => self.get(name),
            Node::Type(_) => Value::unknown(),
            Node::Cast(kind, value) => self.cast(kind, value),
            Node::List(items) => {
                Value::List(self.all(items).into_iter().map(Value::into_item).collect())
            }
            Node::Array(inside) => self.array(inside),
            Node::Table(entries) => self.table(entries),
            Node::Block(block) => {
                self.at_any_time(block);
                Value::Block(block.clone())
            }
            Node::Sum(operands) => sum(&self.all(operands)),
            Node::Method(of, name, arguments) => self.method(of, name, arguments),
            Node::Other(parts) => {
                let outputs: Vec<_> =
                    parts.iter().map(|it| self.maybe(|this| this.evaluate(it))).collect();
                Value::made_of(&outputs)
            }
            Node::Assign(target, value) => {
                let value = self.evaluate(value);
                self.assign(target, value)
            }
            Node::Change(target, operand) => {
                let parts = [self.evaluate(target), self.evaluate(operand)];
                self.assign(target, Value::made_of(&parts))
            }
            Node::Command(command) => self.command(command, None),
            Node::Redirected(..) => self.stage(node, None),
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::Sequence(nodes) => match self.all(nodes).as_slice() {
                [only] => only.clone(),
                several => Value::made_of(several),
            },
            Node::Maybe(inside) => self.maybe(|this| this.evaluate(inside)),
            Node::Loop(body) => self.repeat(|this| this.evaluate(body)),
            Node::ForEach(name, items, body) => {
                let items = self.evaluate(items);
                self.for_each(name, &items, |this| this.evaluate(body))
            }
            Node::Function(name, block) => {
                self.define(name, block);
                Value::Nothing
            }
        }
    }

    /// PowerShell 7 expands `~` for a program, and outside Windows a pattern too.
    fn bare(&mut self, word: &Node) -> Value {
        let mut word = self.evaluate(word).word();
        if word.text.parse::<u32>().is_ok_and(|number| number.to_string() == word.text) {
            return Value::Number(word.text);
        }
        word.glob = word.text.contains(['*', '?', '[']);
        if word.known() == "~" || word.known().starts_with("~/") || word.known().starts_with("~\\")
        {
            let home = self.walker.context.home.to_string_lossy();
            word.guess = word.path().map(|path| path.replacen('~', &home, 1));
            word.unknown_from = Some(0);
        }
        Value::Word(word)
    }

    fn cast(&mut self, kind: &str, value: &Node) -> Value {
        match (kind, value) {
            ("ref", Node::Variable(name)) => self.variables.unsteady.extend([name.clone()]),
            // From a table, a cast makes an object and sets its properties.
            _ if kind.contains("process") => self.blind(&format!("[{kind}]")),
            _ => {}
        }
        converted(kind, self.evaluate(value))
    }

    fn array(&mut self, inside: &Node) -> Value {
        let Node::Sequence(statements) = inside else { return self.evaluate(inside) };
        let values = self.all(statements);
        Value::List(values.iter().flat_map(Value::items).cloned().map(Value::into_item).collect())
    }

    fn table(&mut self, entries: &[(Node, Node)]) -> Value {
        let mut known = Vec::new();
        let mut is_whole = true;
        for (key, value) in entries {
            let key = self.evaluate(key).word();
            is_whole &= key.is_literal();
            known.push((key.text, self.evaluate(value).into_item()));
        }
        let table = Value::Table(known.into());
        if is_whole { table } else { Value::made_of(&[table]) }
    }

    /// In brackets an assignment has a value, which we leave unknown.
    fn assign(&mut self, target: &Node, value: Value) -> Value {
        match target {
            Node::Variable(name) => self.set(name, value),
            Node::Cast(kind, inner) => {
                match &**inner {
                    Node::Variable(name) => self.variables.declare(name, kind),
                    _ => self.variables.lost = true,
                }
                self.assign(inner, value);
            }
            Node::List(targets) => {
                for target in targets {
                    self.assign(target, Value::made_of(std::slice::from_ref(&value)));
                }
            }
            // An item or a property, which other variables may share.
            Node::Other(_) => {
                self.evaluate(target);
                self.variables.items_lost = true;
            }
            _ => self.variables.lost = true,
        }
        Value::unknown()
    }

    /// The stages take turns, so what one sets may reach the others.
    fn pipeline(&mut self, stages: &[Node]) -> Value {
        let mut output = Value::Nothing;
        let first_change = self.variables.changes.len();
        for _ in 0..2 {
            let before = self.variables.certainty();
            let mut flow = None;
            for stage in stages {
                flow = Some(self.stage(stage, flow));
            }
            output = flow.unwrap_or(Value::Nothing);
            self.variables.doubt_since(first_change);
            if before == self.variables.certainty() {
                break;
            }
        }
        output
    }

    fn stage(&mut self, node: &Node, input: Option<Value>) -> Value {
        match node {
            Node::Command(command) => self.command(command, input),
            Node::Redirected(inner, redirects) => {
                let output = self.stage(inner, input);
                self.redirect(redirects, output)
            }
            _ => self.evaluate(node),
        }
    }

    fn redirect(&mut self, redirects: &[Redirect], output: Value) -> Value {
        let mut writes = Vec::new();
        for Redirect { of_output, append, target } in redirects {
            let target = self.evaluate(target).word();
            let target = self.walker.windows_path(&target);
            let write = Write { target, content: Stream::Nothing, append: *append };
            writes.push((Some(if *of_output { 1 } else { 2 }), write));
        }
        let run = Run { writes, in_shell: false };
        Value::made_of(&[Value::Output(self.walker.note(&[], &run, output.stream()))])
    }
}

fn words(values: &[Value]) -> Vec<Arg> {
    values.iter().map(Value::word).collect()
}

/// The first operand decides what `+` does.
fn sum(operands: &[Value]) -> Value {
    match operands.first() {
        Some(Value::Word(first)) if !first.splits => Value::Word(joined(&words(operands))),
        Some(Value::List(_)) => Value::List(
            operands.iter().flat_map(Value::items).cloned().map(Value::into_item).collect(),
        ),
        // It may be a list, so only a guess is left.
        Some(Value::Word(_)) => Value::Word(Arg { splits: true, ..joined(&words(operands)) }),
        _ => Value::made_of(operands),
    }
}
