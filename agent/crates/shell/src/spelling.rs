//! One form for lines that differ only in quoting.

use super::{
    Budget, parser,
    tree::{self, Node, Piece, Redirect, Word},
};

/// Where a program's arguments become one line for another shell, given those that are fixed text.
pub(crate) type CodeStart = fn(&[Option<String>]) -> Option<usize>;

/// Equal for two lines only if a shell does the same with both. `None` where we cannot be sure.
pub fn meaning(line: &str, code_start: CodeStart, budget: &Budget<'_>) -> Option<String> {
    let tree = parser::parse(line, budget);
    // The tree does not tell `;` from `&`, so the operators count too. Nothing else may be left.
    let is_glue = |c: char| c.is_ascii_digit() || " \t\n;&|<>()\"".contains(c);
    let ends_heredoc = |line: &str| line.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_whole = tree.rest.lines().all(|it| it.chars().all(is_glue) || ends_heredoc(it.trim()));
    if tree.is_guess || tree.dollar_quotes || !is_whole {
        return None;
    }
    let operators = tree.rest.replace('"', " ");
    let operators: Vec<_> = operators.split([' ', '\t']).filter(|it| !it.is_empty()).collect();
    let root = Speller { code_start, budget }.node(&tree.root)?;
    Some(format!("{root} {:?}", operators.concat().trim()))
}

struct Speller<'a> {
    code_start: CodeStart,
    budget: &'a Budget<'a>,
}

impl Speller<'_> {
    fn node(&self, node: &Node) -> Option<String> {
        let all = |nodes: &[Node]| list(nodes.iter().map(|node| self.node(node)));
        Some(match node {
            Node::Simple(simple) if simple.assignments.is_empty() && simple.declared.is_empty() => {
                format!("run{}{}", self.command(&simple.words)?, redirects(&simple.redirects)?)
            }
            Node::Sequence(nodes) => format!("list{}", all(nodes)?),
            Node::Pipeline(nodes) => format!("pipe{}", all(nodes)?),
            Node::Then(nodes) => format!("then{}", all(nodes)?),
            Node::Maybe(node) => format!("maybe[{}]", self.node(node)?),
            Node::Subshell(node) => format!("subshell[{}]", self.node(node)?),
            Node::Redirected(node, to) => format!("with[{}]{}", self.node(node)?, redirects(to)?),
            _ => return None,
        })
    }

    fn command(&self, words: &[Word]) -> Option<String> {
        let texts: Vec<_> = words.iter().map(fixed).collect();
        let code = (self.code_start)(&texts).and_then(|start| {
            let parts: Option<Vec<_>> = texts.get(start..)?.iter().map(Option::as_deref).collect();
            Some((start, parts?.join(" ")))
        });
        let own = words.iter().take(code.as_ref().map_or(words.len(), |(start, _)| *start));
        // Quotes on the first word keep an alias or a keyword from taking effect.
        let own = own.enumerate().map(|(at, it)| if at == 0 { exact(it) } else { word(it) });
        let code = code.map(|(_, code)| meaning(&code, |_| None, self.budget).ok_or(code));
        Some(format!("{}{code:?}", list(own)?))
    }
}

fn list(items: impl Iterator<Item = Option<String>>) -> Option<String> {
    Some(format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(" ")))
}

fn redirects(redirects: &[Redirect]) -> Option<String> {
    list(redirects.iter().map(|it| Some(format!("{:?} {:?} {}", it.fd, it.kind, word(&it.word)?))))
}

fn word(word: &Word) -> Option<String> {
    fixed(word).map(|text| format!("{text:?}")).or_else(|| exact(word))
}

/// The word's text, if no quotes could make it another.
fn fixed(word: &Word) -> Option<String> {
    let is_inert = |c: char| c.is_alphanumeric() || "_-./:@%+,=".contains(c);
    let is_fixed = word.iter().all(|piece| match piece {
        // zsh expands `=name`.
        Piece::Bare(text) => text.chars().all(is_inert) && !text.starts_with('='),
        _ => true,
    });
    tree::literal(word).filter(|_| is_fixed)
}

/// The word with its quoting, if the tree holds all of that.
fn exact(word: &Word) -> Option<String> {
    let is_whole = word.iter().all(|piece| match piece {
        Piece::Bare(text) => !text.contains('{'),
        Piece::Process { .. } => false,
        _ => true,
    });
    is_whole.then(|| format!("{word:?}"))
}
