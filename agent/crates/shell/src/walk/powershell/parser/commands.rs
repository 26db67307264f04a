//! A command's name, arguments and redirections, where words need no quotes.

use super::{Parsed, Parser, ends_word, is_name, is_quote, require, strings::Parts};
use crate::walk::powershell::tree::{Element, PsCommand, PsNode, PsRedirect};

impl Parser {
    pub(super) fn command(&mut self) -> Parsed<PsNode> {
        let line = self.line();
        let is_operand = |c: char| is_quote(c) || " \t$({".contains(c);
        let dotted = self.sees(".") && self.ahead(1).is_some_and(is_operand);
        if dotted || self.sees("&") {
            self.at += 1;
            self.skip_spaces();
        }
        let name = self.argument()?.into();
        let (mut elements, mut redirects) = (Vec::new(), Vec::new());
        loop {
            self.skip_spaces();
            if self.peek().is_none_or(|c| "\r\n;|&)}".contains(c)) {
                let command = PsNode::Command(PsCommand { name, elements, dotted, line });
                return Ok(with_redirects(command, redirects));
            }
            if !self.redirect(&mut redirects)? {
                elements.push(self.element()?);
            }
        }
    }

    pub(super) fn redirected(&mut self, value: PsNode) -> Parsed<PsNode> {
        let mut redirects = Vec::new();
        while self.redirect(&mut redirects)? {
            self.skip_spaces();
        }
        Ok(with_redirects(value, redirects))
    }

    /// Takes a redirection, if one comes next. Only those into files are kept.
    fn redirect(&mut self, redirects: &mut Vec<PsRedirect>) -> Parsed<bool> {
        let stream = self.peek().filter(|c| "123456*".contains(*c) && self.ahead(1) == Some('>'));
        self.at += usize::from(stream.is_some());
        if !self.eat(">") {
            return Ok(false);
        }
        if !self.eat("&1") {
            let append = self.eat(">");
            self.skip_spaces();
            let of_output = matches!(stream, None | Some('1'));
            match self.argument()? {
                PsNode::Variable(name) if name == "null" => {}
                target => redirects.push(PsRedirect { of_output, append, target }),
            }
        }
        Ok(true)
    }

    fn element(&mut self) -> Parsed<Element<PsNode>> {
        require(!self.sees("--%"))?;
        if self.sees("@") && self.ahead(1).is_some_and(is_name) {
            let start = self.at;
            self.at += 1;
            let name = self.take_while(|c| is_name(c) || c == ':').to_lowercase();
            if self.peek().is_none_or(ends_word) {
                return Ok(Element::Splat(PsNode::Variable(name)));
            }
            self.at = start;
        }
        if self.sees("-") && self.ahead(1).is_some_and(|c| c.is_alphabetic() || "_?".contains(c)) {
            return self.parameter();
        }
        let (mut items, mut is_tight) = (vec![self.argument()?], true);
        loop {
            let end = self.at;
            self.skip_spaces();
            if !self.eat(",") {
                break;
            }
            self.skip_lines();
            is_tight &= self.at == end + 1;
            items.push(self.argument()?);
        }
        Ok(match items.len() {
            1 => Element::Value(items.remove(0)),
            _ => Element::Commas(items, is_tight),
        })
    }

    fn parameter(&mut self) -> Parsed<Element<PsNode>> {
        let start = self.at;
        self.at += 1;
        let name = self.take_while(|c| !ends_word(c) && !is_quote(c) && !":.[$`<>".contains(c));
        if self.peek().is_none_or(|c| ends_word(c) && c != ',') {
            return Ok(Element::Named(name, None));
        }
        if self.eat(":") {
            require(!self.sees("#") && !self.sees(">"))?;
            return Ok(Element::Named(name, Some(self.argument()?)));
        }
        let is_quoted = self.peek().is_some_and(is_quote);
        self.at = start;
        let mut words = vec![self.bare()?];
        while self.eat(",") {
            words.push(self.argument()?);
        }
        let is_plain = is_quoted && words.len() == 1;
        // PowerShell cuts `-a.b` in two, and may leave the `$` of `-a$b` alone.
        Ok(Element::Value(if is_plain { words.remove(0) } else { PsNode::Other(words) }))
    }

    pub(super) fn argument(&mut self) -> Parsed<PsNode> {
        let start = self.at;
        if self.sees_variable() {
            self.variable()?;
            let is_whole = self.peek().is_none_or(ends_word) || self.sees_member();
            self.at = start;
            if !is_whole {
                return self.bare();
            }
        } else if !(self.peek().is_some_and(|c| is_quote(c) || "({".contains(c))
            || ["$(", "@(", "@{", "@'", "@\""].iter().any(|it| self.sees(it)))
        {
            return self.bare();
        }
        let value = self.primary()?;
        let value = self.members(value)?;
        if self.peek().is_none_or(|c| ends_word(c) || "#<>".contains(c)) || self.sees("`\n") {
            return Ok(value);
        }
        // What follows without a space is mostly an argument of its own.
        Ok(PsNode::Other(vec![value, self.nested(Self::argument)?]))
    }

    fn bare(&mut self) -> Parsed<PsNode> {
        let is_odd = |c: char| matches!(c, '<' | '>' | '#' | '\u{2013}'..='\u{2015}');
        require(self.peek().is_some_and(|c| !ends_word(c) && !is_odd(c)))?;
        require(!(self.sees("`") && self.ahead(1).is_some_and(char::is_whitespace)))?;
        let mut parts = Parts::default();
        while let Some(next) = self.peek().filter(|c| !ends_word(*c)) {
            require(!"\0<>".contains(next) && !self.sees("`\n") && !self.sees("`\r"))?;
            if is_quote(next) {
                parts.add(self.string()?);
            } else {
                self.expanding(&mut parts)?;
            }
        }
        Ok(PsNode::Bare(parts.finish().into()))
    }
}

fn with_redirects(node: PsNode, redirects: Vec<PsRedirect>) -> PsNode {
    if redirects.is_empty() { node } else { PsNode::Redirected(node.into(), redirects) }
}
