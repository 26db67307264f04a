//! Lines that are nothing but literal commands, joined by pipes and lists.

use super::{
    Arg, Budget,
    builder::Builder,
    parser,
    tree::{self, Direction, Node, Piece, Redirect, Word},
};

/// One command of such a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plain {
    pub args: Vec<Arg>,
    /// It reads the output of the command before it.
    pub piped: bool,
    /// It has a redirection.
    pub redirected: bool,
}

const BUILT: &str = "part of it is built at run time";
const NOT_PLAIN: &str = "not a plain list of commands";

/// The commands of a plain line, or what makes the line more than that.
pub fn plain(line: &str, budget: &Budget<'_>) -> Result<Vec<Plain>, &'static str> {
    read(line, budget, harmless)
}

/// As [`plain`], but output may go to files.
pub fn plain_with_files(line: &str, budget: &Budget<'_>) -> Result<Vec<Plain>, &'static str> {
    read(line, budget, |redirect| match (redirect.kind, tree::literal(&redirect.word)) {
        // bash makes a connection of `/dev/tcp/…`.
        (Direction::Write | Direction::Append, Some(file)) if !file.starts_with("/dev/") => Ok(()),
        _ => harmless(redirect),
    })
}

type Check = fn(&Redirect) -> Result<(), &'static str>;

fn read(line: &str, budget: &Budget<'_>, check: Check) -> Result<Vec<Plain>, &'static str> {
    let tree = parser::parse(line, budget);
    let mut commands = Vec::new();
    collect(&tree.root, false, check, &mut commands)?;
    // Whatever the tree does not hold must be an operator, a descriptor or a quote.
    let is_glue = |c: char| c.is_ascii_digit() || " \t\n;&|<>(){}\"\\".contains(c);
    let has_control = line.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'));
    if tree.failure.is_some() || has_control || !tree.rest.chars().all(is_glue) {
        return Err(NOT_PLAIN);
    }
    Ok(commands)
}

fn collect(
    node: &Node,
    piped: bool,
    check: Check,
    commands: &mut Vec<Plain>,
) -> Result<(), &'static str> {
    match node {
        Node::Simple(simple) => {
            let args = simple.words.iter().map(literal).collect::<Result<Vec<_>, _>>()?;
            simple.redirects.iter().try_for_each(check)?;
            if !simple.assignments.is_empty() || !simple.declared.is_empty() || args.is_empty() {
                return Err("it sets a variable");
            }
            commands.push(Plain { args, piped, redirected: !simple.redirects.is_empty() });
            Ok(())
        }
        Node::Sequence(nodes) | Node::Then(nodes) => {
            nodes.iter().try_for_each(|node| collect(node, piped, check, commands))
        }
        Node::Pipeline(nodes) => nodes
            .iter()
            .enumerate()
            .try_for_each(|(index, node)| collect(node, piped || index > 0, check, commands)),
        Node::Maybe(node) | Node::Subshell(node) => collect(node, piped, check, commands),
        Node::Redirected(node, redirects) => redirects
            .iter()
            .try_for_each(check)
            .and_then(|()| collect(node, piped, check, commands)),
        Node::Either(..) | Node::Loop(_) | Node::For(..) | Node::Function(..) | Node::Data(_) => {
            Err(NOT_PLAIN)
        }
    }
}

fn literal(word: &Word) -> Result<Arg, &'static str> {
    let mut builder = Builder::default();
    for piece in word {
        match piece {
            Piece::Quoted(text) => builder.quoted(text),
            Piece::Bare(text) => builder.bare(text),
            _ => return Err(BUILT),
        }
    }
    Some(builder.finish()).filter(Arg::is_literal).ok_or(BUILT)
}

fn harmless(redirect: &Redirect) -> Result<(), &'static str> {
    match redirect.kind {
        Direction::Copy => Ok(()),
        Direction::Text => Err("it has a heredoc"),
        _ if tree::literal(&redirect.word).is_some_and(|file| file == "/dev/null") => Ok(()),
        Direction::Read => Err("the content of a file"),
        Direction::Write | Direction::Append | Direction::Both => Err("it writes to a file"),
    }
}
