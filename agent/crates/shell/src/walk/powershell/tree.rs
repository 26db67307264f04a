//! PowerShell code, in as much detail as decides what runs.

use std::rc::Rc;

/// A statement or an expression. In PowerShell both have a value.
#[derive(Debug)]
pub(super) enum Node {
    Text(String),
    /// A whole number in its plain spelling.
    Number(String),
    /// A string with variables or code in it.
    Joined(Vec<Node>),
    /// An argument without quotes around it, in which a pattern or `~` may count.
    Bare(Box<Node>),
    /// In lower case, with its scope or drive, as in `env:path`.
    Variable(String),
    Type(String),
    Cast(String, Box<Node>),
    List(Vec<Node>),
    /// `@( … )`
    Array(Box<Node>),
    Table(Vec<(Node, Node)>),
    Block(Rc<Block>),
    /// Operands with `+` between them.
    Sum(Vec<Node>),
    /// The name is in lower case, and empty when it is built at run time.
    Method(Box<Node>, String, Vec<Node>),
    /// A value that we do not work out. Its parts may run.
    Other(Vec<Node>),
    Assign(Box<Node>, Box<Node>),
    /// `+=`, `++` and the like, with their operands.
    Change(Box<Node>, Box<Node>),
    Command(Command),
    Redirected(Box<Node>, Vec<Redirect>),
    Pipeline(Vec<Node>),
    Sequence(Vec<Node>),
    /// It may be skipped or left early.
    Maybe(Box<Node>),
    Loop(Box<Node>),
    /// The variable, the items and the body.
    ForEach(String, Box<Node>, Box<Node>),
    Function(String, Rc<Block>),
}

#[derive(Debug)]
pub(super) struct Block {
    pub parameters: Vec<Parameter>,
    pub body: Node,
    pub text: String,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub kind: Option<String>,
    /// It has an attribute that may give it other names, places or values.
    pub is_intricate: bool,
    pub default: Option<Node>,
}

#[derive(Debug)]
pub(super) struct Command {
    pub name: Box<Node>,
    pub elements: Vec<Element<Node>>,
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
pub(super) struct Redirect {
    pub of_output: bool,
    pub append: bool,
    pub target: Node,
}
