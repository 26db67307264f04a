//! The adapter to the parser crate: its statements as our tree.
//!
//! The parser can report a clean parse and still lose text. So every span that reaches the tree
//! is blanked out in a copy of the source, and the caller sees what is left.

mod bounds;
mod quirks;
mod words;

use std::ops::Range;

use shuck_ast as ast;
pub(super) use shuck_parser::shebang::interpreter_name as interpreter;
use shuck_parser::{ShellDialect, parser::Parser};

use super::tree::{
    self, Assign, Direction, Node, ParseFailure, Piece, Redirect, Simple, Tree, Word,
};

pub(super) fn parse(source: &str, budget: &super::Budget<'_>) -> Tree {
    let tree = bounds::within(budget, source, as_bash_or_zsh);
    tree.unwrap_or_else(|| Tree {
        root: Node::Data(Vec::new()),
        rest: source.into(),
        code: source.into(),
        failure: Some(ParseFailure::TooDeep),
        dollar_quotes: false,
        is_guess: true,
        set_in_passing: Vec::new(),
    })
}

fn as_bash_or_zsh(source: &str) -> Tree {
    let bash = parse_as(source, ShellDialect::Bash);
    if bash.failure != Some(ParseFailure::Syntax) {
        return bash;
    }
    Some(parse_as(source, ShellDialect::Zsh)).filter(|zsh| zsh.failure.is_none()).unwrap_or(bash)
}

fn parse_as(source: &str, dialect: ShellDialect) -> Tree {
    let (tree, has_shifted_spans) = lower(source, source, dialect);
    // The values of `$'…'` and the ends of heredocs come from the parser, and not from the source.
    let is_maskable = || !source.contains("$'") && !source.contains("<<\\");
    if has_shifted_spans && is_maskable() {
        return lower(source, &quirks::without_escapes(source), dialect).0;
    }
    tree
}

/// Takes the structure from `masked` and the text from `source`, which are equally long. Also says
/// whether the parser has misplaced text around an escape.
fn lower(source: &str, masked: &str, dialect: ShellDialect) -> (Tree, bool) {
    let parsed = Parser::with_dialect(masked, dialect).parse();
    let past_limit =
        |message: &str| ["too deep", "too long", "fuel"].iter().any(|sign| message.contains(sign));
    let too_deep = parsed.diagnostics.iter().any(|diagnostic| past_limit(&diagnostic.message));
    let failure = parsed.is_err().then_some(if too_deep {
        ParseFailure::TooDeep
    } else {
        ParseFailure::Syntax
    });
    let mut lower = Lower {
        source,
        rest: source.into(),
        code: source.into(),
        is_guess: failure.is_some() || quirks::splits_an_operator(source),
        dollar_quotes: false,
        has_shifted_spans: false,
        comments: Vec::new(),
        without_comments: Vec::new(),
        set_in_passing: Vec::new(),
    };
    let root = lower.sequence(&parsed.file.body);
    lower.blank_comments();
    lower.put_back_torn_words();
    let code = String::from_utf8_lossy(&lower.code).into();
    let rest = String::from_utf8_lossy(if lower.is_guess { &lower.code } else { &lower.rest });
    let Lower { dollar_quotes, is_guess, set_in_passing, has_shifted_spans, .. } = lower;
    let rest = rest.into();
    (Tree { root, rest, code, failure, dollar_quotes, is_guess, set_in_passing }, has_shifted_spans)
}

struct Lower<'a> {
    source: &'a str,
    rest: Vec<u8>,
    code: Vec<u8>,
    /// After an error, or where zsh reads another structure than bash, no text counts as read.
    is_guess: bool,
    dollar_quotes: bool,
    has_shifted_spans: bool,
    /// What the parser takes for comments.
    comments: Vec<Range<usize>>,
    /// Tests and arithmetic, where the parser takes for a comment what is none.
    without_comments: Vec<Range<usize>>,
    set_in_passing: Vec<String>,
}

impl<'a> Lower<'a> {
    fn text(&self, span: ast::Span) -> &'a str {
        self.source.get(span.start.offset()..span.end.offset()).unwrap_or_default()
    }

    /// A span's text, which from now on counts as read.
    fn take(&mut self, span: ast::Span) -> &'a str {
        let text = self.text(span);
        let start = span.start.offset();
        self.rest.get_mut(start..start + text.len()).unwrap_or_default().fill(b' ');
        text
    }

    /// All of a span counts as unread, as a name in it may be spelt across its parts.
    fn put_back(&mut self, span: ast::Span) {
        let (text, start) = (self.text(span), span.start.offset());
        if let Some(rest) = self.rest.get_mut(start..start + text.len()) {
            rest.copy_from_slice(text.as_bytes());
        }
    }

    /// A word that is only partly read counts as unread.
    fn put_back_torn_words(&mut self) {
        let mut start = 0;
        for word in self.code.split(|byte| b" \t\n;|&()<>".contains(byte)) {
            let rest = self.rest.get_mut(start..start + word.len());
            rest.into_iter()
                .filter(|rest| rest.iter().any(u8::is_ascii_alphabetic))
                .for_each(|rest| rest.copy_from_slice(word));
            start += word.len() + 1;
        }
    }

    fn comments<'c>(&mut self, comments: impl IntoIterator<Item = &'c ast::Comment>) {
        let range = |it: &ast::Comment| usize::from(it.range.start())..usize::from(it.range.end());
        self.comments.extend(comments.into_iter().map(range));
    }

    /// Comments count as read. A `#` that may start none leaves its line unread.
    fn blank_comments(&mut self) {
        self.comments.sort_by_key(|comment| comment.start);
        for zone in &self.without_comments {
            let next = self.comments.partition_point(|comment| comment.start < zone.start);
            self.is_guess |= self.comments.get(next).is_some_and(|it| zone.contains(&it.start));
        }
        for range in std::mem::take(&mut self.comments) {
            let before = self.source.get(..range.start).unwrap_or_default();
            let text = self.source.get(range.clone()).unwrap_or_default();
            if text.starts_with('#')
                && !text.contains('\n')
                && quirks::starts_a_word(before)
                && (!self.is_guess || quirks::is_sure_comment(before, text))
            {
                self.rest.get_mut(range.clone()).unwrap_or_default().fill(b' ');
                self.code.get_mut(range).unwrap_or_default().fill(b' ');
            }
        }
    }

    /// Notes arithmetic, which may set variables and has no comments.
    fn arithmetic_in(&mut self, span: ast::Span) {
        self.set_in_passing.extend(quirks::set_in_passing(self.text(span)));
        self.without_comments.push(span.start.offset()..span.end.offset());
    }

    fn sequence(&mut self, sequence: &ast::StmtSeq) -> Node {
        self.comments(sequence.leading_comments.iter().chain(&sequence.trailing_comments));
        Node::Sequence(sequence.stmts.iter().map(|statement| self.statement(statement)).collect())
    }

    fn maybe(&mut self, sequence: &ast::StmtSeq) -> Node {
        Node::Maybe(self.sequence(sequence).into())
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Node {
        self.comments(statement.leading_comments.iter().chain(&statement.inline_comment));
        let redirects: Vec<_> =
            statement.redirects.iter().map(|redirect| self.redirect(redirect)).collect();
        let node = match self.command(&statement.command) {
            Node::Simple(simple) => {
                Node::Simple(Simple { redirects, line: statement.span.line(), ..simple })
            }
            node if redirects.is_empty() => node,
            node => Node::Redirected(node.into(), redirects),
        };
        match statement.terminator {
            Some(ast::StmtTerminator::Background(_)) => Node::Subshell(node.into()),
            Some(ast::StmtTerminator::Semicolon) | None => node,
        }
    }

    fn command(&mut self, command: &ast::Command) -> Node {
        match command {
            ast::Command::Simple(command) => {
                let name = Some(&command.name).filter(|name| !self.text(name.span).is_empty());
                // zsh ends a group at any `}`.
                self.is_guess |= command.args.iter().any(|word| self.text(word.span) == "}");
                let words = self.words(name.into_iter().chain(&command.args));
                let simple = self.simple(&command.assignments, words);
                // Its words may have other bounds than the parser thinks.
                if command.args.iter().any(|word| self.misreads(word)) {
                    self.put_back(command.span);
                }
                simple
            }
            ast::Command::Builtin(builtin) => self.builtin(builtin),
            ast::Command::Decl(declaration) => self.declaration(declaration),
            ast::Command::Binary(binary) => self.chain(binary),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => {
                let names = self.words(function.header.entries.iter().map(|entry| &entry.word));
                let names = names.iter().filter_map(tree::literal).collect();
                Node::Function(names, self.statement(&function.body).into())
            }
            ast::Command::AnonymousFunction(function) => {
                // Its arguments stay unread, as the body may run them.
                Node::Loop(self.statement(&function.body).into())
            }
        }
    }

    fn simple(&mut self, assignments: &[ast::Assignment], words: Vec<Word>) -> Node {
        let assignments =
            assignments.iter().map(|assignment| self.assignment(assignment)).collect();
        Node::Simple(Simple { assignments, words, ..Simple::default() })
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Assign {
        let name = self.take(assignment.target.name_span).to_owned();
        let mut value = Word::new();
        if assignment.target.subscript.is_some() {
            self.set_in_passing.extend(quirks::set_in_passing(self.text(assignment.span)));
        }
        if assignment.append || assignment.target.subscript.is_some() {
            value.push(Piece::Expansion {
                written: format!("${{{name}}}"),
                quoted: true,
                inner: Vec::new(),
            });
        }
        match &assignment.value {
            ast::AssignmentValue::Scalar(word) => value.extend(self.word(word)),
            ast::AssignmentValue::Compound(array) => {
                for (index, element) in array.elements.iter().enumerate() {
                    let (ast::ArrayElem::Sequential(element)
                    | ast::ArrayElem::Keyed { value: element, .. }
                    | ast::ArrayElem::KeyedAppend { value: element, .. }) = element;
                    value.extend(
                        (index > 0 || assignment.append).then(|| Piece::Quoted(" ".into())),
                    );
                    value.extend(self.word(&element.word));
                    // The parser ends an array at the `)` of a `case` pattern.
                    self.is_guess |=
                        self.misreads(&element.word) && self.text(assignment.span).contains("$(");
                }
            }
        }
        Assign {
            name,
            value,
            is_array: matches!(assignment.value, ast::AssignmentValue::Compound(_)),
        }
    }

    fn builtin(&mut self, builtin: &ast::BuiltinCommand) -> Node {
        use ast::BuiltinCommand::{Break, Continue, Exit, Return};
        let (name, first, more, assignments, span) = match builtin {
            Break(it) => ("break", &it.depth, &it.extra_args, &it.assignments, it.span),
            Continue(it) => ("continue", &it.depth, &it.extra_args, &it.assignments, it.span),
            Return(it) => ("return", &it.code, &it.extra_args, &it.assignments, it.span),
            Exit(it) => ("exit", &it.code, &it.extra_args, &it.assignments, it.span),
        };
        if self.text(span).starts_with(name) {
            self.take(ast::Span::from_positions(span.start, span.start.advanced_by(name)));
        }
        let mut words = vec![vec![Piece::Bare(name.into())]];
        words.extend(self.words(first.iter().chain(more)));
        self.simple(assignments, words)
    }

    /// `export a=1` as the command `export`, which declares `a=1`.
    fn declaration(&mut self, declaration: &ast::DeclClause) -> Node {
        let mut simple = Simple::default();
        simple.words.push(vec![Piece::Bare(self.take(declaration.variant_span).into())]);
        simple.assignments.extend(declaration.assignments.iter().map(|it| self.assignment(it)));
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    simple.words.push(self.word(word))
                }
                ast::DeclOperand::Name(name) => {
                    simple.words.push(vec![Piece::Bare(self.take(name.name_span).into())])
                }
                ast::DeclOperand::Assignment(it) => simple.declared.push(self.assignment(it)),
            }
        }
        Node::Simple(simple)
    }

    /// The parser nests `a && b && c` to the left. Flat, a long chain costs no depth.
    fn chain(&mut self, binary: &ast::BinaryCommand) -> Node {
        let is_pipe = |op| matches!(op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let mut links = vec![binary];
        let mut first = &binary.left;
        while let ast::Command::Binary(inner) = &first.command
            && is_pipe(inner.op) == is_pipe(binary.op)
            && first.redirects.is_empty()
        {
            self.comments(first.leading_comments.iter().chain(&first.inline_comment));
            links.push(inner);
            first = &inner.left;
        }
        links.reverse();
        let mut nodes = vec![self.statement(first)];
        if is_pipe(binary.op) {
            nodes.extend(links.iter().map(|link| self.statement(&link.right)));
            return Node::Pipeline(nodes);
        }
        // Within `a && b && c`, c runs only if b did.
        for run in links.chunk_by(|a, b| a.op == ast::BinaryOp::And && b.op == ast::BinaryOp::And) {
            let is_and = run.iter().all(|link| link.op == ast::BinaryOp::And);
            let run = run.iter().map(|link| self.statement(&link.right)).collect();
            nodes.push(if is_and {
                Node::Then(run)
            } else {
                Node::Maybe(Node::Sequence(run).into())
            });
        }
        Node::Sequence(nodes)
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Node {
        use ast::CompoundCommand as C;
        let repeated = |nodes| Node::Loop(Node::Sequence(nodes).into());
        match compound {
            C::If(it) if let (Some(otherwise), []) = (&it.else_branch, &*it.elif_branches) => {
                let test = self.sequence(&it.condition);
                let (first, second) = (self.sequence(&it.then_branch), self.sequence(otherwise));
                Node::Sequence(vec![test, Node::Either(first.into(), second.into())])
            }
            C::If(it) => {
                let mut nodes = vec![self.sequence(&it.condition), self.maybe(&it.then_branch)];
                let others = it.elif_branches.iter().flat_map(|(test, branch)| [test, branch]);
                nodes.extend(others.chain(&it.else_branch).map(|branch| self.maybe(branch)));
                Node::Sequence(nodes)
            }
            C::For(it) => {
                let names = self.words(it.targets.iter().map(|target| &target.word));
                let mut words = self.words(it.words.iter().flatten());
                if names.len() != 1 || it.words.is_none() {
                    words.push(any_words());
                }
                let body = self.sequence(&it.body);
                let mut words = Some(words);
                (names.iter().filter_map(tree::literal)).fold(body, |body, name| {
                    Node::For(name, words.take().unwrap_or_default(), body.into())
                })
            }
            C::Foreach(it) => Node::For(
                self.take(it.variable_span).into(),
                self.words(&it.words),
                self.sequence(&it.body).into(),
            ),
            C::Select(it) => {
                let mut words = self.words(&it.words);
                words.push(any_words());
                Node::For(self.take(it.variable_span).into(), words, self.sequence(&it.body).into())
            }
            C::Repeat(it) => {
                repeated(vec![Node::Data(self.words([&it.count])), self.sequence(&it.body)])
            }
            C::ArithmeticFor(it) => {
                self.arithmetic_in(ast::Span::from_positions(
                    it.left_paren_span.start, it.right_paren_span.end,
                ));
                repeated(vec![self.sequence(&it.body)])
            }
            C::While(it) => repeated(vec![self.sequence(&it.condition), self.sequence(&it.body)]),
            C::Until(it) => repeated(vec![self.sequence(&it.condition), self.sequence(&it.body)]),
            C::Case(it) => {
                let mut nodes = vec![Node::Data(self.words([&it.word]))];
                for case in &it.cases {
                    nodes.push(Node::Data(
                        case.patterns.iter().flat_map(|it| self.pattern(it)).collect(),
                    ));
                    nodes.push(self.maybe(&case.body));
                }
                Node::Sequence(nodes)
            }
            C::Subshell(body) => Node::Subshell(self.sequence(body).into()),
            C::BraceGroup(body) => self.sequence(body),
            // `((a) | b)` is two subshells, so what looks like arithmetic stays unread.
            C::Arithmetic(it) => {
                self.arithmetic_in(it.span);
                Node::Data(Vec::new())
            }
            C::Time(it) => {
                it.command.as_ref().map_or(Node::Data(Vec::new()), |it| self.statement(it))
            }
            C::Conditional(it) => {
                self.without_comments.push(it.span.start.offset()..it.span.end.offset());
                Node::Data(self.condition(&it.expression))
            }
            C::Coproc(it) => {
                self.set_in_passing.push(it.name.to_string());
                Node::Pipeline(vec![Node::Data(Vec::new()), self.statement(&it.body)])
            }
            C::Always(it) => {
                Node::Sequence(vec![self.sequence(&it.body), self.sequence(&it.always_body)])
            }
        }
    }

    fn condition(&mut self, expression: &ast::ConditionalExpr) -> Vec<Word> {
        use ast::ConditionalExpr as E;
        let (mut words, mut open) = (Vec::new(), vec![expression]);
        while let Some(expression) = open.pop() {
            match expression {
                E::Binary(it) => open.extend([&*it.right, &*it.left]),
                E::Unary(it) => open.push(&it.expr),
                E::Parenthesized(it) => open.push(&it.expr),
                E::Word(word) | E::Regex(word) => {
                    // `-eq` and its kin take their operands for arithmetic.
                    self.set_in_passing.extend(quirks::set_in_passing(self.text(word.span)));
                    self.take_unless_it_runs(word.span);
                    words.push(self.word(word));
                }
                E::Pattern(pattern) => words.extend(self.pattern(pattern)),
                E::VarRef(variable) => drop(self.take(variable.name_span)),
            }
        }
        words
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Redirect {
        use ast::RedirectKind as R;
        let word = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word),
            ast::RedirectTarget::Heredoc(heredoc) => self.heredoc(heredoc),
        };
        self.set_in_passing.extend(redirect.fd_var.iter().map(ToString::to_string));
        let is_descriptor = || {
            tree::literal(&word)
                .is_some_and(|to| to.bytes().all(|b| b == b'-' || b.is_ascii_digit()))
        };
        let kind = match redirect.kind {
            R::DupOutput | R::DupInput if is_descriptor() => Direction::Copy,
            R::Output | R::Clobber | R::OutputBoth | R::DupOutput => Direction::Write,
            R::Append => Direction::Append,
            R::Input | R::DupInput => Direction::Read,
            R::ReadWrite => Direction::Both,
            R::HereDoc | R::HereDocStrip | R::HereString => Direction::Text,
        };
        let implied = (redirect.kind == R::DupInput).then_some(0);
        Redirect { fd: redirect.fd.or(implied), kind, word }
    }
}

/// Stands for any number of words, as the parameters do.
fn any_words() -> Word {
    vec![Piece::Expansion { written: "$@".into(), quoted: false, inner: Vec::new() }]
}
