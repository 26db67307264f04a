//! Blocks, keywords and pipelines.

use std::rc::Rc;

use super::{Parsed, Parser, PsFailure, ends_word, is_name, require};
use crate::walk::powershell::tree::{Block, Element, PsCommand, PsNode, PsParameter};

const UNREAD_KEYWORDS: &[&str] =
    &["class", "configuration", "data", "dynamicparam", "enum", "using", "workflow"];

fn maybe(node: PsNode) -> PsNode {
    PsNode::Maybe(node.into())
}

fn repeated(nodes: Vec<PsNode>) -> PsNode {
    PsNode::Loop(PsNode::Sequence(nodes).into())
}

impl Parser {
    /// A script, or what stands between the braces of a script block.
    pub(super) fn block_body(&mut self) -> Parsed<Block> {
        let start = self.at;
        let mut imports = self.used_modules()?;
        self.skip_lines();
        if self.sees("[CmdletBinding(") {
            self.type_name()?;
        }
        let parameters = if self.keyword("param") { self.parameters()? } else { Vec::new() };
        let mut stages = Vec::new();
        while ["begin", "process", "end", "clean"].iter().any(|stage| self.keyword(stage)) {
            stages.push(maybe(self.braces()?));
        }
        let rest = self.statements()?;
        let body =
            if stages.is_empty() { rest } else { PsNode::Sequence(vec![repeated(stages), rest]) };
        let body = if imports.is_empty() {
            body
        } else {
            imports.push(body);
            PsNode::Sequence(imports)
        };
        Ok(Block { parameters, body, text: self.since(start) })
    }

    /// The `using module` lines at the start of a script, as the imports that they stand for.
    fn used_modules(&mut self) -> Parsed<Vec<PsNode>> {
        let mut imports = Vec::new();
        while self.keyword("using") {
            require(self.keyword("module"))?;
            self.skip_spaces();
            let (start, line) = (self.at, self.line());
            let as_written = self.argument()?;
            // In a script, a relative path starts from the script's own folder.
            self.at = start;
            let folder = PsNode::Variable("psscriptroot".into());
            let beside_script =
                PsNode::Joined(vec![folder, PsNode::Text("/".into()), self.argument()?]);
            for path in [as_written, beside_script] {
                let name = PsNode::Text("Import-Module".into()).into();
                let elements = vec![Element::Value(path)];
                imports.push(PsNode::Command(PsCommand { name, elements, dotted: false, line }));
            }
            self.skip_spaces();
            self.eat(";");
        }
        Ok(imports)
    }

    pub(super) fn block(&mut self) -> Parsed<Block> {
        self.expect("{")?;
        let block = self.nested(Self::block_body)?;
        self.expect("}")?;
        Ok(block)
    }

    fn parameters(&mut self) -> Parsed<Vec<PsParameter>> {
        self.expect("(")?;
        let mut parameters = Vec::new();
        self.skip_lines();
        while !self.eat(")") {
            let (mut kind, mut is_intricate) = (None, false);
            while self.sees("[") {
                let name = self.type_name()?;
                if name.contains('(') {
                    let is_plain = name.starts_with("parameter(") || name.starts_with("validate");
                    is_intricate |= !is_plain || name.contains("position") || name.contains("from");
                    is_intricate |= name.contains("setname");
                } else {
                    is_intricate |= kind.replace(name).is_some();
                }
                self.skip_lines();
            }
            let name = self.variable()?;
            self.skip_lines();
            let default = self.eat("=").then(|| self.expression(false)).transpose()?;
            parameters.push(PsParameter { name, kind, is_intricate, default });
            self.skip_lines();
            require(self.eat(",") || self.sees(")"))?;
            self.skip_lines();
        }
        Ok(parameters)
    }

    /// Up to a closing bracket or the end.
    pub(super) fn statements(&mut self) -> Parsed<PsNode> {
        let mut nodes = Vec::new();
        loop {
            self.skip_lines();
            match self.peek() {
                None | Some(')' | '}') => return Ok(PsNode::Sequence(nodes)),
                Some(';') => self.at += 1,
                Some(_) => nodes.push(self.statement()?),
            }
        }
    }

    fn braces(&mut self) -> Parsed<PsNode> {
        self.expect("{")?;
        let body = self.statements()?;
        self.expect("}")?;
        Ok(body)
    }

    pub(super) fn parentheses(&mut self) -> Parsed<PsNode> {
        self.expect("(")?;
        self.skip_lines();
        let inside = self.nested(Self::chain)?;
        self.expect(")")?;
        Ok(inside)
    }

    pub(super) fn statement(&mut self) -> Parsed<PsNode> {
        self.skip_lines();
        self.nested(|this| {
            let start = this.at;
            let word = this.take_while(|c| c.is_ascii_alphabetic()).to_ascii_lowercase();
            match if this.peek().is_none_or(ends_word) { word.as_str() } else { "" } {
                "if" => this.conditions(),
                "foreach" => this.for_each(),
                "for" => this.counted_loop(),
                "while" => Ok(repeated(vec![this.parentheses()?, this.braces()?])),
                "do" => {
                    let body = maybe(this.braces()?);
                    require(this.keyword("while") || this.keyword("until"))?;
                    Ok(repeated(vec![body, this.parentheses()?]))
                }
                "switch" => this.switch(),
                "try" => this.attempt(),
                "function" | "filter" => this.function(),
                "return" | "throw" | "exit" | "break" | "continue" if this.at_end() => {
                    Ok(PsNode::Sequence(Vec::new()))
                }
                "return" | "throw" | "exit" => Ok(maybe(this.chain()?)),
                word if UNREAD_KEYWORDS.contains(&word) => Err(PsFailure::Syntax),
                _ => {
                    this.at = start;
                    this.chain()
                }
            }
        })
    }

    fn at_end(&mut self) -> bool {
        self.skip_spaces();
        self.peek().is_none_or(|c| "\r\n;)}".contains(c))
    }

    fn conditions(&mut self) -> Parsed<PsNode> {
        let mut nodes = vec![self.parentheses()?, maybe(self.braces()?)];
        while self.keyword("elseif") {
            nodes.extend([maybe(self.parentheses()?), maybe(self.braces()?)]);
        }
        if self.keyword("else") {
            nodes.push(maybe(self.braces()?));
        }
        Ok(PsNode::Sequence(nodes))
    }

    fn for_each(&mut self) -> Parsed<PsNode> {
        self.expect("(")?;
        self.skip_lines();
        let name = self.variable()?;
        require(self.keyword("in"))?;
        let items = self.statement()?;
        self.expect(")")?;
        Ok(PsNode::ForEach(name, items.into(), self.braces()?.into()))
    }

    fn counted_loop(&mut self) -> Parsed<PsNode> {
        self.expect("(")?;
        let mut parts = Vec::new();
        for end in [";", ";", ")"] {
            self.skip_lines();
            parts.push(if self.sees(end) { PsNode::Other(Vec::new()) } else { self.chain()? });
            self.expect(end)?;
        }
        let mut round = parts.split_off(1);
        round.insert(1, maybe(self.braces()?));
        parts.push(repeated(round));
        Ok(PsNode::Sequence(parts))
    }

    fn switch(&mut self) -> Parsed<PsNode> {
        while ["-regex", "-wildcard", "-exact", "-casesensitive"].iter().any(|it| self.keyword(it))
        {
        }
        let subject = self.parentheses()?;
        self.expect("{")?;
        let mut clauses = Vec::new();
        loop {
            self.skip_lines();
            if self.eat("}") {
                // The body sets `$_`, as a loop over unknown items would.
                let items = PsNode::Other(vec![subject]).into();
                return Ok(PsNode::ForEach("_".into(), items, PsNode::Sequence(clauses).into()));
            }
            if !self.eat(";") {
                clauses.extend([PsNode::Other(vec![self.argument()?]), maybe(self.braces()?)]);
            }
        }
    }

    fn attempt(&mut self) -> Parsed<PsNode> {
        let mut nodes = vec![maybe(self.braces()?)];
        while self.keyword("catch") || self.keyword("finally") {
            self.skip_lines();
            while self.sees("[") {
                self.type_name()?;
                self.take_while(|c| c == ',' || c.is_ascii_whitespace());
            }
            let body = maybe(self.braces()?).into();
            nodes.push(PsNode::ForEach("_".into(), PsNode::Other(Vec::new()).into(), body));
        }
        Ok(PsNode::Sequence(nodes))
    }

    fn function(&mut self) -> Parsed<PsNode> {
        self.skip_lines();
        let name = self.take_while(|c| is_name(c) || "-.:".contains(c)).to_lowercase();
        self.skip_lines();
        let parameters = if self.sees("(") { self.parameters()? } else { Vec::new() };
        let mut block = self.block()?;
        block.parameters.extend(parameters);
        Ok(PsNode::Function(name.rsplit(':').next().unwrap_or_default().into(), Rc::new(block)))
    }

    /// Pipelines with `&&` and `||` between them.
    fn chain(&mut self) -> Parsed<PsNode> {
        let mut nodes = vec![self.pipeline()?];
        while self.eat("&&") || self.eat("||") {
            self.skip_lines();
            nodes.push(maybe(self.pipeline()?));
        }
        let chain = if nodes.len() == 1 { nodes.remove(0) } else { PsNode::Sequence(nodes) };
        if self.eat("&") {
            return Ok(maybe(chain));
        }
        require(self.at_end() || matches!(chain, PsNode::Assign(..) | PsNode::Change(..)))?;
        Ok(chain)
    }

    fn pipeline(&mut self) -> Parsed<PsNode> {
        let first = if self.sees_expression() {
            let value = self.expression(true)?;
            if self.eat("=") {
                return Ok(PsNode::Assign(value.into(), self.statement()?.into()));
            }
            if ["+=", "-=", "*=", "/=", "%=", "??="].iter().any(|it| self.eat(it)) {
                return Ok(PsNode::Change(value.into(), self.statement()?.into()));
            }
            self.redirected(value)?
        } else {
            self.command()?
        };
        let mut nodes = vec![first];
        while self.pipe() {
            self.skip_lines();
            nodes.push(self.command()?);
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { PsNode::Pipeline(nodes) })
    }

    /// Takes a `|`, which may also start the next line.
    fn pipe(&mut self) -> bool {
        self.skip_spaces();
        let start = self.at;
        self.skip_lines();
        let found = !self.sees("||") && self.eat("|");
        if !found {
            self.at = start;
        }
        found
    }
}
