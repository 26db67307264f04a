//! Code that runs perhaps, often or later: branches, loops, script blocks and functions.

use std::{cell::Cell, rc::Rc};

use super::{
    PowerShellProcess,
    binding::{Bound, Signature},
    tree::{Block, Element},
    value::PsValue,
};
use crate::walk::CodeOrigin;

/// A loop over more items is read once, with an unknown item.
const MAX_ITEMS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PsScope {
    /// The variables that the code sets end with it.
    Own,
    Present,
}

pub(super) struct PsFunction {
    block: Rc<Block>,
    origin: CodeOrigin,
    was_called: Cell<bool>,
}

impl PowerShellProcess<'_, '_> {
    /// Reads code that may be skipped, or left at any point.
    pub(super) fn maybe(&mut self, inside: impl FnOnce(&mut Self) -> PsValue) -> PsValue {
        let (first_change, folders) =
            (self.variables.changes.len(), self.walker.scope.cwds.clone());
        let exported = self.walker.scope.variables.clone();
        let outer = std::mem::replace(&mut self.walker.conditional, true);
        let output = inside(self);
        self.walker.conditional = outer;
        self.walker.spend(self.variables.changes.len() - first_change);
        self.variables.doubt_since(first_change);
        self.walker.also_in(&folders);
        self.walker.join(&exported);
        PsValue::made_of(&[output])
    }

    /// Reads a round again until it makes nothing more uncertain.
    pub(super) fn repeat(&mut self, mut round: impl FnMut(&mut Self) -> PsValue) -> PsValue {
        loop {
            let before = (self.variables.certainty(), self.functions.len());
            let output = self.maybe(&mut round);
            let is_settled = before == (self.variables.certainty(), self.functions.len());
            if is_settled || !self.walker.spend(self.variables.values.len()) {
                return output;
            }
        }
    }

    pub(super) fn for_each(
        &mut self,
        name: &str,
        items: &PsValue,
        mut body: impl FnMut(&mut Self) -> PsValue,
    ) -> PsValue {
        let unknown = [PsValue::made_of(std::slice::from_ref(items))];
        let is_few =
            (1..=MAX_ITEMS).contains(&items.items().len()) && self.walker.budget.is_ample();
        let is_plain = !matches!(items, PsValue::Table(_) | PsValue::Nothing);
        let items = if is_few && is_plain { items.items() } else { &unknown };
        let mut outputs = Vec::new();
        for item in items {
            outputs.push(self.repeat(|this| {
                this.set(name, item.clone());
                body(this)
            }));
        }
        PsValue::made_of(&outputs)
    }

    pub(super) fn call(
        &mut self,
        block: &Rc<Block>,
        elements: &[Element<PsValue>],
        scope: PsScope,
    ) -> PsValue {
        let outer = (scope == PsScope::Own).then(|| self.variables.values.clone());
        self.walker.spend(outer.iter().flatten().map(|(_, value)| value.size()).sum());
        let first_change = self.variables.changes.len();
        self.active.push(block.clone());
        self.bind_parameters(block, elements);
        let output = self.evaluate(&block.body);
        self.active.pop();
        if let Some(outer) = outer {
            self.variables.values = outer;
            // The environment has no scopes.
            let changes = self.variables.changes.split_off(first_change);
            self.variables.changes.extend(changes.into_iter().filter(|it| it.starts_with("env:")));
            self.variables.doubt_since(first_change);
        }
        output
    }

    fn bind_parameters(&mut self, block: &Block, elements: &[Element<PsValue>]) {
        let (switches, valued): (Vec<_>, Vec<_>) =
            block.parameters.iter().partition(|it| it.kind.as_deref() == Some("switch"));
        let switches: Vec<_> = switches.iter().map(|it| it.name.as_str()).collect();
        let valued: Vec<_> = valued.iter().map(|it| it.name.as_str()).collect();
        self.walker.spend(block.parameters.len() * elements.len());
        let signature = Signature { positional: &valued, named: &[], switches: &switches };
        let bound = Bound::of(&signature, elements);
        let is_sure = bound.is_sure
            && !bound.has_common()
            && !block.parameters.iter().any(|it| it.is_intricate);
        for parameter in &block.parameters {
            let default = parameter.default.as_ref().map(|node| self.evaluate(node));
            if let Some(kind) = &parameter.kind {
                self.variables.declare(&parameter.name, kind);
            }
            let value = bound.get(&parameter.name).cloned().or(default);
            self.set(&parameter.name, value.unwrap_or_else(PsValue::unknown));
            if !is_sure {
                self.variables.doubt(&parameter.name);
            }
        }
        let rest = bound.rest.into_iter().map(PsValue::into_item).collect();
        let rest =
            if is_sure && !elements.is_empty() { PsValue::List(rest) } else { PsValue::unknown() };
        self.variables.values.insert("args".into(), rest);
    }

    /// Reads a block that may run at any time, with the variables of that time.
    pub(super) fn at_any_time(&mut self, block: &Rc<Block>) {
        let known = self.variables.values.clone();
        self.walker.spend(known.values().map(PsValue::size).sum());
        known.keys().for_each(|name| self.variables.doubt(name));
        let first_change = self.variables.changes.len();
        self.maybe(|this| {
            this.call(block, &[Element::Splat(PsValue::unknown())], PsScope::Present)
        });
        let changed = self.variables.changes.split_off(first_change);
        self.variables.unsteady.extend(changed);
        self.variables.values = known;
    }

    pub(super) fn define(&mut self, name: &str, block: &Rc<Block>) {
        let versions = self.functions.entry(name.into()).or_default();
        if !versions.iter().any(|it| Rc::ptr_eq(&it.block, block)) {
            let (block, origin) = (block.clone(), self.walker.origin.clone());
            let function = Rc::new(PsFunction { block, origin, was_called: Cell::new(false) });
            versions.push(function.clone());
            self.defined.push(function);
        }
        let work = versions.len();
        self.walker.spend(work);
    }

    /// Reads every function that the line has given this name.
    pub(super) fn call_function(
        &mut self,
        name: &str,
        elements: &[Element<PsValue>],
        scope: PsScope,
    ) -> Option<PsValue> {
        let mut outputs = Vec::new();
        for function in self.functions.get(name)?.clone() {
            // One that calls itself is read once more, with nothing known of its arguments.
            let is_active = self.active.iter().any(|it| Rc::ptr_eq(it, &function.block));
            function.was_called.set(!is_active);
            if !is_active {
                let code = self.walker.origin.code.clone();
                let code = format!("{code}\n{}", function.block.text).into();
                let origin = CodeOrigin { code, ..function.origin.clone() };
                self.walker.spend(origin.code.len() / 8);
                let outer = std::mem::replace(&mut self.walker.origin, origin);
                outputs.push(self.maybe(|this| this.call(&function.block, elements, scope)));
                self.walker.origin = outer;
            }
        }
        Some(PsValue::made_of(&outputs))
    }

    /// A function may also be called in a way that we do not see.
    pub(super) fn read_uncalled(&mut self) {
        let mut next = 0;
        while let Some(function) = self.defined.get(next).cloned() {
            next += 1;
            if !function.was_called.get() {
                let outer = std::mem::replace(&mut self.walker.origin, function.origin.clone());
                self.at_any_time(&function.block);
                self.walker.origin = outer;
            }
        }
    }
}
