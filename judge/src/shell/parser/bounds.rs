//! The parser bounds its time and its stack for most syntax, but not for all.

use std::{sync::mpsc, thread};

use crate::shell::{Clock, tree::Tree};

/// Text within both of these can do no harm, and is not worth a thread.
const SMALL_BYTES: usize = 1024;
const FEW_BRACKETS: usize = 8;
/// Each further level of `${…}` can multiply the time.
const MAX_OPEN_EXPANSIONS: usize = 12;
const MAX_PREFIXES: usize = 2000;
/// Enough for that many prefixes. Only what is used is ever mapped.
const STACK_BYTES: usize = 256 << 20;

/// The tree, unless it would take more time or stack than there is.
pub(super) fn within(clock: &dyn Clock, source: &str, parse: fn(&str) -> Tree) -> Option<Tree> {
    // The main thread's stack on Windows is smaller than the parser expects.
    if source.len() <= SMALL_BYTES
        && source.matches(['{', '(']).count() <= FEW_BRACKETS
        && !cfg!(windows)
    {
        return Some(parse(source));
    }
    if prefixes(source) > MAX_PREFIXES || nests_too_deeply(source) {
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
    parser.ok().filter(|_| clock.wait(&parsed))?.join().ok()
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
