//! A strict parser for PowerShell: it gives up on whatever it does not know.
//!
//! The grammar for tree-sitter is C, which would need a compiler for each system that we build for.

mod commands;
mod expressions;
mod statements;
mod strings;

use super::tree::Block;
use crate::MAX_NESTING;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PsFailure {
    Syntax,
    TooDeep,
}

type Parsed<T> = Result<T, PsFailure>;

struct Parser {
    chars: Vec<char>,
    at: usize,
    depth: usize,
    /// The position of each line break.
    breaks: Vec<usize>,
}

pub(super) fn parse(text: &str) -> Parsed<Block> {
    let chars: Vec<_> = text.chars().collect();
    let breaks = (0..).zip(&chars).filter(|(_, c)| **c == '\n').map(|(at, _)| at).collect();
    let mut parser = Parser { chars, at: 0, depth: 0, breaks };
    let block = parser.block_body()?;
    require(parser.peek().is_none())?;
    Ok(block)
}

fn require(holds: bool) -> Parsed<()> {
    if holds { Ok(()) } else { Err(PsFailure::Syntax) }
}

/// PowerShell also takes typographic quotes.
fn is_single_quote(c: char) -> bool {
    matches!(c, '\'' | '\u{2018}'..='\u{201b}')
}

fn is_double_quote(c: char) -> bool {
    matches!(c, '"' | '\u{201c}'..='\u{201e}')
}

fn is_quote(c: char) -> bool {
    is_single_quote(c) || is_double_quote(c)
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "{}();,|&".contains(c)
}

impl Parser {
    fn peek(&self) -> Option<char> {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> Option<char> {
        self.chars.get(self.at + count).copied()
    }

    fn next(&mut self) -> Parsed<char> {
        let next = self.peek().ok_or(PsFailure::Syntax)?;
        self.at += 1;
        Ok(next)
    }

    /// Whether this text comes next, in any letter case.
    fn sees(&self, text: &str) -> bool {
        (0..)
            .zip(text.chars())
            .all(|(n, c)| self.ahead(n).is_some_and(|it| it.eq_ignore_ascii_case(&c)))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        if found {
            self.at += text.len();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        self.skip_lines();
        require(self.eat(text))
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let start = self.at;
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
        self.since(start)
    }

    fn since(&self, start: usize) -> String {
        self.chars.get(start..self.at).unwrap_or_default().iter().collect()
    }

    fn line(&self) -> usize {
        1 + self.breaks.partition_point(|at| *at < self.at)
    }

    /// Skips spaces, comments and continued lines.
    fn skip_spaces(&mut self) {
        loop {
            if self.eat("<#") {
                while !self.eat("#>") && self.next().is_ok() {}
            } else if self.sees("#") {
                self.take_while(|c| c != '\n' && c != '\r');
            } else if !(self.eat(" ") || self.eat("\t") || self.eat("`\r\n") || self.eat("`\n")) {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_spaces();
        while self.eat("\n") || self.eat("\r") {
            self.skip_spaces();
        }
    }

    /// Takes a keyword, which may stand on a later line.
    fn keyword(&mut self, word: &str) -> bool {
        let start = self.at;
        self.skip_lines();
        let found = self.eat(word) && self.peek().is_none_or(ends_word);
        if !found {
            self.at = start;
        }
        found
    }

    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(PsFailure::TooDeep);
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }
}
