//! Values and operators.

use std::rc::Rc;

use super::{Parsed, Parser, PsFailure, ends_word, is_name, is_quote, require};
use crate::{MAX_NESTING, walk::powershell::tree::PsNode};

impl Parser {
    /// Whether a pipeline starts with a value, and not with a command's name.
    pub(super) fn sees_expression(&self) -> bool {
        let digits =
            (0..).take_while(|n| self.ahead(*n).is_some_and(|c| c.is_ascii_digit())).count();
        let is_number =
            digits > 0 && self.ahead(digits).is_none_or(|c| ends_word(c) || ".+-*/%>".contains(c));
        is_number || self.peek().is_some_and(|c| is_quote(c) || "$(@[{,!-+".contains(c))
    }

    /// Only a sum is worked out, so the operators' precedence does not matter.
    pub(super) fn expression(&mut self, with_commas: bool) -> Parsed<PsNode> {
        let mut operands = vec![self.list(with_commas)?];
        let mut is_sum = true;
        while let Some(operator) = self.operator() {
            is_sum &= operator == "+";
            operands.push(self.list(with_commas)?);
        }
        Ok(match operands.len() {
            1 => operands.remove(0),
            _ if is_sum => PsNode::Sum(operands),
            _ => PsNode::Other(operands),
        })
    }

    fn operator(&mut self) -> Option<String> {
        let start = self.at;
        if self.sees("-") && self.ahead(1).is_some_and(|c| c.is_ascii_alphabetic()) {
            self.at += 1;
            return Some(self.take_while(|c| c.is_ascii_alphabetic()));
        }
        let signs = ["..", "??", "+", "-", "*", "/", "%", "? ", ": "];
        let sign = signs.into_iter().find(|sign| self.eat(sign))?;
        if self.sees("=") || self.sees(">") {
            self.at = start;
            return None;
        }
        Some(sign.into())
    }

    fn list(&mut self, with_commas: bool) -> Parsed<PsNode> {
        let mut items = Vec::new();
        loop {
            items.push(self.unary()?);
            self.skip_spaces();
            if !(with_commas && self.eat(",")) {
                return Ok(if items.len() == 1 { items.remove(0) } else { PsNode::List(items) });
            }
        }
    }

    fn unary(&mut self) -> Parsed<PsNode> {
        self.skip_lines();
        if self.eat("++") || self.eat("--") {
            return Ok(counted(self.nested(Self::unary)?));
        }
        if ["-not", "-bnot", "-join", "-split", "!", "-", "+", ","].iter().any(|it| self.eat(it)) {
            return Ok(PsNode::Other(vec![self.nested(Self::unary)?]));
        }
        let value = if self.sees("[") {
            let name = self.type_name()?;
            self.take_while(|c| c == ' ');
            if self.peek().is_some_and(|c| is_quote(c) || c.is_ascii_digit() || "$(@[{".contains(c))
            {
                return Ok(PsNode::Cast(name, self.nested(Self::unary)?.into()));
            }
            PsNode::Type(name)
        } else {
            self.primary()?
        };
        let value = self.members(value)?;
        Ok(if self.eat("++") || self.eat("--") { counted(value) } else { value })
    }

    /// A type or an attribute in brackets, in lower case. Code in an attribute is refused.
    pub(super) fn type_name(&mut self) -> Parsed<String> {
        self.expect("[")?;
        let (start, mut open) = (self.at, 1);
        while open > 0 {
            if self.peek().is_some_and(is_quote) {
                require(matches!(self.string()?, PsNode::Text(_)))?;
                continue;
            }
            match self.next()? {
                '[' => open += 1,
                ']' => open -= 1,
                c => require(is_name(c) || c.is_ascii_whitespace() || ".,()=$+-".contains(c))?,
            }
        }
        let mut name = self.since(start).to_lowercase();
        name.pop();
        Ok(name.trim().trim_start_matches("system.").into())
    }

    pub(super) fn primary(&mut self) -> Parsed<PsNode> {
        match self.peek().ok_or(PsFailure::Syntax)? {
            '(' => self.parentheses(),
            '{' => Ok(PsNode::Block(Rc::new(self.block()?))),
            '$' if self.eat("$(") => self.subexpression(),
            '$' => Ok(PsNode::Variable(self.variable()?)),
            '@' if self.eat("@(") => Ok(PsNode::Array(self.subexpression()?.into())),
            '@' if self.eat("@{") => self.table(),
            '@' => self.here_string(),
            '0'..='9' => Ok(self.number()),
            _ => self.string(),
        }
    }

    pub(super) fn subexpression(&mut self) -> Parsed<PsNode> {
        let inside = self.statements()?;
        self.expect(")")?;
        Ok(inside)
    }

    fn number(&mut self) -> PsNode {
        let mut text = self.take_while(is_name);
        if self.sees(".") && self.ahead(1).is_some_and(|c| c.is_ascii_digit()) {
            self.at += 1;
            text += ".";
            self.take_while(is_name);
        }
        let value = match text.strip_prefix("0x") {
            Some(hex) if hex.len() >= 8 => None,
            Some(hex) => u32::from_str_radix(hex, 16).ok(),
            None => text.parse().ok().filter(|number: &u32| number.to_string() == text),
        };
        value.map_or(PsNode::Other(Vec::new()), |number| PsNode::Number(number.to_string()))
    }

    fn table(&mut self) -> Parsed<PsNode> {
        let mut entries = Vec::new();
        loop {
            self.skip_lines();
            if self.eat("}") {
                return Ok(PsNode::Table(entries));
            }
            if !self.eat(";") {
                let name = self.take_while(is_name);
                let key =
                    if name.is_empty() { self.nested(Self::unary)? } else { PsNode::Text(name) };
                self.expect("=")?;
                entries.push((key, self.statement()?));
            }
        }
    }

    pub(super) fn sees_member(&self) -> bool {
        let starts_name = |c: char| is_name(c) || is_quote(c) || c == '$' || c == '(';
        self.sees("[")
            || self.sees("::")
            || (self.sees(".") && self.ahead(1).is_some_and(starts_name))
    }

    /// The properties, methods and indexes after a value.
    pub(super) fn members(&mut self, mut value: PsNode) -> Parsed<PsNode> {
        let outer = self.depth;
        while self.sees_member() {
            // Each makes the tree one level deeper.
            self.depth += 1;
            if self.depth >= MAX_NESTING {
                return Err(PsFailure::TooDeep);
            }
            value = self.member(value)?;
        }
        self.depth = outer;
        Ok(value)
    }

    fn member(&mut self, mut value: PsNode) -> Parsed<PsNode> {
        if self.eat("[") {
            let index = self.expression(true)?;
            self.expect("]")?;
            return Ok(PsNode::Other(vec![value, index]));
        }
        require(self.eat("::") || self.eat("."))?;
        let name = self.take_while(is_name).to_lowercase();
        if name.is_empty() {
            value = PsNode::Other(vec![value, self.primary()?]);
        }
        if self.sees("{") {
            return Ok(PsNode::Method(value.into(), name, vec![self.primary()?]));
        }
        if !self.eat("(") {
            return Ok(PsNode::Other(vec![value]));
        }
        let mut arguments = Vec::new();
        self.skip_lines();
        while !self.eat(")") {
            arguments.push(self.expression(false)?);
            self.skip_lines();
            require(self.eat(",") || self.sees(")"))?;
        }
        Ok(PsNode::Method(value.into(), name, arguments))
    }
}

/// `++` and `--`
fn counted(target: PsNode) -> PsNode {
    PsNode::Change(target.into(), PsNode::Other(Vec::new()).into())
}
