//! The parser bounds its time and its stack for most syntax, but not for all.

use std::{collections::VecDeque, sync::mpsc, thread};

use crate::{Budget, tree::Tree};

/// Text within both of these can do no harm, and is not worth a thread.
const SMALL_BYTES: usize = 1024;
const FEW_BRACKETS: usize = 8;
/// Parsing a byte costs this much more than copying it.
const BYTE_WORK: usize = 8;
/// Going over this many bytes again is one unit of work.
const RESCAN_BYTES: usize = 16;
/// Each further level of `${…}` can multiply the time.
const MAX_OPEN_EXPANSIONS: usize = 12;
const MAX_PREFIXES: usize = 2000;
/// Enough for that many prefixes. Only what is used is ever mapped.
const STACK_BYTES: usize = 256 << 20;

/// The tree, unless it would take more time or stack than there is.
pub(super) fn within(budget: &Budget<'_>, source: &str, parse: fn(&str) -> Tree) -> Option<Tree> {
    let Heredocs { code, expanded } = Heredocs::of(source);
    let parsing = source.len() + code.len() * (BYTE_WORK - 1);
    if !budget.spend(parsing.saturating_add(rescanned(&code, &expanded) / RESCAN_BYTES)) {
        return None;
    }
    if nests_too_deeply(&code) {
        return None;
    }
    // The main thread's stack on Windows is smaller than the parser expects.
    if source.len() <= SMALL_BYTES
        && source.matches(['{', '(']).count() <= FEW_BRACKETS
        && !cfg!(windows)
    {
        return Some(parse(source));
    }
    if prefixes(source) > MAX_PREFIXES {
        return None;
    }
    let ((done, parsed), source) = (mpsc::channel(), source.to_owned());
    // A parser that is too slow cannot be stopped, and ends with the process.
    let parser = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let tree = parse(&source);
        // Nobody listens once the time is up.
        let _ = done.send(());
        tree
    });
    parser.ok().filter(|_| budget.wait(&parsed))?.join().ok()
}

/// How many bytes the parser goes over again: a heredoc or text in double quotes for each
/// substitution in it, and a word for each level of braces.
fn rescanned(code: &str, heredocs: &[String]) -> usize {
    let mut bytes = 0_usize;
    let in_quotes = code.split('"').skip(1).step_by(2);
    for text in heredocs.iter().map(String::as_str).chain(in_quotes) {
        bytes = bytes.saturating_add(text.matches("$(").count().saturating_mul(text.len()));
    }
    let mut depth = 0_usize;
    for byte in code.bytes() {
        depth = match byte {
            b'{' => depth + 1,
            b'}' => depth.saturating_sub(1),
            b' ' | b'\t' | b'\n' => 0,
            _ => depth,
        };
        bytes = bytes.saturating_add(depth);
    }
    bytes
}

/// What a source's heredocs mean for the parser's work. They are found by their look alone, so a
/// mistake here costs time and never hides a command.
struct Heredocs {
    /// The source without the bodies of quoted heredocs, which are data.
    code: String,
    /// The bodies of the others.
    expanded: Vec<String>,
}

impl Heredocs {
    fn of(source: &str) -> Self {
        let mut found = Self { code: String::new(), expanded: Vec::new() };
        let mut body = String::new();
        let mut open = VecDeque::new();
        for line in source.split_inclusive('\n') {
            match open.front() {
                None => open.extend(delimiters(line)),
                Some((end, _)) if line.trim() == end => {
                    open.pop_front();
                    found.expanded.push(std::mem::take(&mut body));
                }
                Some((_, true)) => continue,
                Some((_, false)) => body.push_str(line),
            }
            found.code.push_str(line);
        }
        found.expanded.push(body);
        // What never ends was likely no heredoc.
        if open.is_empty() { found } else { Self { code: source.into(), ..found } }
    }
}

/// The word that ends each heredoc that starts in this line, and whether it is quoted.
fn delimiters(line: &str) -> impl Iterator<Item = (String, bool)> {
    const QUOTES: [char; 3] = ['\'', '"', '\\'];
    line.split("<<").skip(1).filter_map(|rest| {
        let rest = rest.strip_prefix('-').unwrap_or(rest).trim_start();
        let word = rest.split(|c: char| c.is_whitespace() || ";|&()<>".contains(c)).next()?;
        let end = word.replace(QUOTES, "");
        end.starts_with(|c: char| !c.is_ascii_digit() && c != '$')
            .then(|| (end, word.contains(QUOTES)))
    })
}

/// The longest run of `time`, `coproc` and function headers, for each of which the parser recurses.
fn prefixes(source: &str) -> usize {
    let (mut longest, mut run, mut others) = (0, 0, 0);
    for word in source.split_inclusive(')').flat_map(str::split_ascii_whitespace) {
        match word {
            "!" | "-p" | "\\" | "(" => {}
            _ if matches!(word, "time" | "coproc" | "function" | ")") || word.ends_with("()") => {
                (run, others) = (run + 1, 0)
            }
            // One other word may be a name.
            _ if others == 0 && !word.ends_with(';') => others = 1,
            _ => run = 0,
        }
        longest = longest.max(run);
    }
    longest
}

fn nests_too_deeply(source: &str) -> bool {
    let deeper = |open: usize, part: &str| {
        Some(open + part.matches("${").count()).filter(|open| *open <= MAX_OPEN_EXPANSIONS)
    };
    source.split('}').try_fold(0_usize, |open, part| deeper(open.saturating_sub(1), part)).is_none()
}
