//! Quotes, here-strings, escapes and the variables in them.

use super::{Parsed, Parser, PsFailure, is_double_quote, is_name, is_single_quote, require};
use crate::walk::powershell::tree::PsNode;

/// The parts of a string so far.
#[derive(Default)]
pub(super) struct Parts(Vec<PsNode>);

impl Parts {
    pub(super) fn push(&mut self, c: char) {
        match self.0.last_mut() {
            Some(PsNode::Text(text)) => text.push(c),
            _ => self.0.push(PsNode::Text(c.into())),
        }
    }

    pub(super) fn add(&mut self, node: PsNode) {
        self.0.push(node);
    }

    pub(super) fn finish(mut self) -> PsNode {
        match self.0.as_slice() {
            [] => PsNode::Text(String::new()),
            [PsNode::Text(_)] => self.0.remove(0),
            _ => PsNode::Joined(self.0),
        }
    }
}

impl Parser {
    pub(super) fn string(&mut self) -> Parsed<PsNode> {
        let open = self.next()?;
        let expands = is_double_quote(open);
        let closes = if expands { is_double_quote } else { is_single_quote };
        require(closes(open))?;
        let mut parts = Parts::default();
        loop {
            if self.peek().is_some_and(closes) {
                self.at += 1;
                // A doubled quote stands for itself.
                if !self.peek().is_some_and(closes) {
                    return Ok(parts.finish());
                }
                parts.push(self.next()?);
            } else if expands {
                self.expanding(&mut parts)?;
            } else {
                parts.push(self.next()?);
            }
        }
    }

    pub(super) fn here_string(&mut self) -> Parsed<PsNode> {
        self.expect("@")?;
        let open = self.next()?;
        require(open == '"' || open == '\'')?;
        let closes = if open == '"' { is_double_quote } else { is_single_quote };
        self.take_while(|c| c == ' ' || c == '\t');
        let mut parts = Parts::default();
        let mut is_first = true;
        loop {
            let start = self.at;
            if !(self.eat("\r\n") || self.eat("\n") || self.eat("\r")) {
                require(!is_first && !self.sees("`\n") && !self.sees("`\r"))?;
                if open == '"' { self.expanding(&mut parts)? } else { parts.push(self.next()?) }
            } else if self.peek().is_some_and(closes) && self.ahead(1) == Some('@') {
                self.at += 2;
                return Ok(parts.finish());
            } else if !std::mem::take(&mut is_first) {
                self.since(start).chars().for_each(|c| parts.push(c));
            }
        }
    }

    /// Takes one character, escape, variable or piece of code.
    pub(super) fn expanding(&mut self, parts: &mut Parts) -> Parsed<()> {
        if self.eat("`") {
            parts.push(self.escape()?);
        } else if self.eat("$(") {
            parts.add(self.code_in_string()?);
        } else if self.sees_variable() {
            parts.add(PsNode::Variable(self.variable()?));
        } else {
            parts.push(self.next()?);
        }
        Ok(())
    }

    fn escape(&mut self) -> Parsed<char> {
        Ok(match self.next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'v' => '\x0b',
            // The versions differ on two of these, and the third cuts an argument short.
            'e' | 'u' | '0' => return Err(PsFailure::Syntax),
            other => other,
        })
    }

    /// PowerShell finds its end by counting brackets, and takes escaped quotes out before it parses.
    fn code_in_string(&mut self) -> Parsed<PsNode> {
        let start = self.at;
        let code = self.subexpression()?;
        let text = self.since(start);
        let mut open = 1;
        for c in text.chars() {
            require(open > 0)?;
            open += i32::from(c == '(') - i32::from(c == ')');
        }
        require(open == 0 && !text.contains("`\"") && !text.contains("\"\""))?;
        Ok(code)
    }

    pub(super) fn sees_variable(&self) -> bool {
        self.sees("$") && self.ahead(1).is_some_and(|c| is_name(c) || "{?$^:".contains(c))
    }

    pub(super) fn variable(&mut self) -> Parsed<String> {
        require(self.sees_variable() && self.eat("$"))?;
        if self.eat("{") {
            let name = self.take_while(|c| !"{}`".contains(c));
            require(self.eat("}"))?;
            return Ok(name.to_lowercase());
        }
        let start = self.at;
        if !(self.eat("$") || self.eat("?") || self.eat("^")) {
            while !self.sees("::") && self.peek().is_some_and(|c| is_name(c) || "?:".contains(c)) {
                self.at += 1;
            }
        }
        let name = self.since(start).to_lowercase();
        require(!name.is_empty() && !name.starts_with(':') && !name.ends_with(':'))?;
        Ok(name)
    }
}
