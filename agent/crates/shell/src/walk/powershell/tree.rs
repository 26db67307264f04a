//! PowerShell code, in as much detail as decides what runs.

use std::rc::Rc;

/// A statement or an expression. In PowerShell both have a value.
#[derive(Debug)]
pub(super) enum PsNode {
    Text(String),
    /// A whole number in its plain spelling.
    Number(String),
    /// A string with variables or code in it.
    Joined(Vec<PsNode>),
    /// An argument without quotes around it, in which a pattern or `~` may count.
    Bare(Box<PsNode>),
    /// In lower case, with its scope or drive, as in `env:path`.
    Variable(String),
    Type(String),
    Cast(String, Box<PsNode>),
    List(Vec<PsNode>),
    /// `@( … )`
    Array(Box<PsNode>),
    Table(Vec<(PsNode, PsNode)>),
    Block(Rc<Block>),
    /// Operands with `+` between them.
    Sum(Vec<PsNode>),
    /// The name is in lower case, and empty when it is built at run time.
    Method(Box<PsNode>, String, Vec<PsNode>),
    /// A value that we do not work out. Its parts may run.
    Other(Vec<PsNode>),
    Assign(Box<PsNode>, Box<PsNode>),
    /// `+=`, `++` and the like, with their operands.
    Change(Box<PsNode>, Box<PsNode>),
    Command(PsCommand),
    Redirected(Box<PsNode>, Vec<PsRedirect>),
    Pipeline(Vec<PsNode>),
    Sequence(Vec<PsNode>),
    /// It may be skipped or left early.
    Maybe(Box<PsNode>),
    Loop(Box<PsNode>),
    /// The variable, the items and the body.
    ForEach(String, Box<PsNode>, Box<PsNode>),
    Function(String, Rc<Block>),
}

#[derive(Debug)]
pub(super) struct Block {
    pub parameters: Vec<PsParameter>,
    pub body: PsNode,
    pub text: String,
}

#[derive(Debug)]
pub(super) struct PsParameter {
    pub name: String,
    pub kind: Option<String>,
    /// It has an attribute that may give it other names, places or values.
    pub is_intricate: bool,
    pub default: Option<PsNode>,
}

#[derive(Debug)]
pub(super) struct PsCommand {
    pub name: Box<PsNode>,
    pub elements: Vec<Element<PsNode>>,
    /// It stands after a `.`, and so runs in the present scope.
    pub dotted: bool,
    pub line: usize,
}

/// What follows a command's name.
#[derive(Clone, Debug)]
pub(super) enum Element<T> {
    /// `-Name` or `-Name:value`, without the dash.
    Named(String, Option<T>),
    Value(T),
    /// `a,b`, and whether it is written without spaces.
    Commas(Vec<T>, bool),
    /// `@name`
    Splat(T),
}

#[derive(Debug)]
pub(super) struct PsRedirect {
    pub of_output: bool,
    pub append: bool,
    pub target: PsNode,
}
