//! Whether an awk program only prints.
//!
//! It must be split into the same tokens by gawk, mawk, BusyBox and the awk of macOS, or code could
//! hide in what we take for a string or a regular expression. Where they differ, it is refused.

use super::{Rest, is_word_character};

/// These run or open something, choose the files to read, or show the environment.
const BARRED: &[&str] = &[
    "system", "getline", "extension", "bindtextdomain", "dcgettext", "dcngettext", "ARGV", "ARGC",
    "ARGIND", "ENVIRON", "SYMTAB", "FUNCTAB", "PROCINFO",
];
const KEYWORDS: &[&str] = &[
    "BEGIN", "BEGINFILE", "END", "ENDFILE", "break", "case", "continue", "default", "delete", "do",
    "else", "exit", "func", "function", "in", "next", "nextfile", "return",
];
/// A statement follows their parentheses, and it may start with a regular expression.
const CONDITIONS: &[&str] = &["if", "for", "while", "switch"];
const FUNCTIONS: &[&str] = &[
    "and", "asort", "asorti", "atan2", "compl", "cos", "exp", "fflush", "gensub", "gsub", "index",
    "int", "isarray", "length", "log", "lshift", "match", "mktime", "or", "patsplit", "rand",
    "rshift", "sin", "split", "sprintf", "sqrt", "srand", "strftime", "strtonum", "sub", "substr",
    "systime", "tolower", "toupper", "typeof", "xor",
];

/// What the last token says about the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    /// A slash divides.
    Value,
    /// A slash starts a regular expression.
    Operator,
    /// The awks disagree about a slash.
    Unclear,
    Condition,
    /// The word `function`.
    Definition,
}

struct Scanner<'a> {
    rest: Rest<'a>,
    last: Last,
    /// For each open parenthesis, what its end will count as.
    open: Vec<Last>,
    /// Inside `print` or `printf`: how many parentheses were open at its start.
    printing: Option<usize>,
    defined: Vec<&'a str>,
}

pub(super) fn only_prints(program: &str) -> bool {
    let mut scanner = Scanner {
        rest: Rest(program),
        last: Last::Operator,
        open: Vec::new(),
        printing: None,
        defined: Vec::new(),
    };
    !program.starts_with('-') && scanner.program().is_some()
}

pub(super) fn is_plain_name(name: &str) -> bool {
    name.chars().all(is_word_character) && !BARRED.contains(&name)
}

impl Scanner<'_> {
    fn program(&mut self) -> Option<()> {
        loop {
            self.rest.skip_blanks();
            self.last = match self.rest.0.chars().next() {
                None => return self.open.is_empty().then_some(()),
                Some('0'..='9' | '.') => self.number()?,
                Some(c) if is_word_character(c) => self.name()?,
                Some(_) => self.symbol()?,
            };
        }
    }

    /// With the letters that follow, as `1e1system` is a number and a name.
    fn number(&mut self) -> Option<Last> {
        let number = self.rest.take_while(|c| is_word_character(c) || c == '.');
        number.parse::<f64>().ok().map(|_| Last::Value)
    }

    fn name(&mut self) -> Option<Last> {
        let name = self.rest.take_while(is_word_character);
        if self.last == Last::Definition {
            self.defined.push(name);
        }
        Some(match name {
            _ if BARRED.contains(&name) => return None,
            "print" | "printf" => {
                self.printing = Some(self.open.len());
                Last::Unclear
            }
            "function" | "func" => Last::Definition,
            _ if CONDITIONS.contains(&name) => Last::Condition,
            _ if [KEYWORDS, FUNCTIONS, &self.defined].iter().any(|it| it.contains(&name)) => {
                Last::Unclear
            }
            // A function that some awk has, and we do not know.
            _ if self.rest.0.starts_with('(') => return None,
            _ => Last::Value,
        })
    }

    fn symbol(&mut self) -> Option<Last> {
        if self.rest.skip("||") || self.rest.skip("&&") {
            return Some(Last::Operator);
        }
        if self.rest.skip("++") || self.rest.skip("--") || self.rest.skip("$") {
            return Some(Last::Unclear);
        }
        match self.rest.next()? {
            '"' => return self.rest.quoted('"').map(|()| Last::Value),
            '/' => return self.slash(),
            ']' => return Some(Last::Value),
            ')' => return self.open.pop(),
            '(' if self.last == Last::Condition => self.open.push(Last::Unclear),
            '(' => self.open.push(Last::Value),
            // Outside its own parentheses, this sends what is printed to a file.
            '>' if self.printing.is_some_and(|depth| self.open.len() <= depth) => return None,
            // A line break after `if` would hide from us whose parenthesis follows.
            '\n' if self.last == Last::Condition => return None,
            ';' | '}' => self.printing = None,
            '\n' if self.last == Last::Value && self.printing == Some(self.open.len()) => {
                self.printing = None
            }
            ':' if self.rest.0.starts_with(':') => return None,
            '\n' | '{' | '[' | ',' | '<' | '>' | '=' | '!' | '~' | '+' | '-' | '*' | '%' | '^'
            | '?' | ':' => {}
            _ => return None,
        }
        Some(Last::Operator)
    }

    fn slash(&mut self) -> Option<Last> {
        match self.last {
            Last::Operator => self.regular_expression().map(|()| Last::Unclear),
            Last::Value if !self.rest.0.starts_with('=') => Some(Last::Operator),
            // Without a second slash, it divides or is an error.
            _ => (!self.rest.0.contains('/')).then_some(Last::Operator),
        }
    }

    fn regular_expression(&mut self) -> Option<()> {
        loop {
            match self.rest.next_in_line()? {
                '/' => return Some(()),
                '\\' => drop(self.rest.next_in_line()?),
                '[' => self.brackets()?,
                _ => {}
            }
        }
    }

    /// Only some awks let a slash in brackets end the expression.
    fn brackets(&mut self) -> Option<()> {
        self.rest.skip("^");
        self.rest.skip("]");
        loop {
            match self.rest.next_in_line()? {
                ']' => return Some(()),
                '/' => return None,
                '[' => self.rest.class()?,
                '\\' => drop(self.rest.next_in_line().filter(|c| *c != '[')?),
                _ => {}
            }
        }
    }
}
