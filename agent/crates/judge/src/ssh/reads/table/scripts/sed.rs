//! Whether a sed script only prints: it has no `w`, `W`, `r`, `R` or `e`, as a command or a flag.
//!
//! GNU, BusyBox and macOS must agree on where each command ends. Where they differ, it is refused.

use super::{Rest, is_word_character};

const DELIMITERS: &str = "/|#,:@!%~_;=+";

pub(super) fn only_prints(script: &str) -> bool {
    !script.starts_with('-') && commands(&mut Rest(script)).is_some()
}

fn commands(rest: &mut Rest<'_>) -> Option<()> {
    loop {
        rest.take_while(|c| " \t\n;".contains(c));
        if rest.0.is_empty() {
            return Some(());
        }
        address(rest)?;
        if rest.skip(",") {
            address(rest)?;
        }
        rest.skip("!");
        rest.skip_blanks();
        if !rest.skip("{") {
            command(rest)?;
            rest.skip_blanks();
            if !rest.0.is_empty() && !rest.0.starts_with([';', '\n', '}']) {
                return None;
            }
        }
    }
}

/// It may be left out.
fn address(rest: &mut Rest<'_>) -> Option<()> {
    rest.skip_blanks();
    if rest.skip("/") {
        regular_expression(rest, '/')?;
        rest.skip("I");
    } else if rest.skip("\\") {
        let end = delimiter(rest)?;
        regular_expression(rest, end)?;
    } else if !rest.skip("$") {
        rest.take_while(|c| c.is_ascii_digit() || c == '~' || c == '+');
    }
    rest.skip_blanks();
    Some(())
}

fn command(rest: &mut Rest<'_>) -> Option<()> {
    match rest.next()? {
        '}' | '=' | 'd' | 'D' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x' | 'z' => {}
        'l' | 'q' | 'Q' => drop(rest.take_while(|c| c.is_ascii_digit())),
        ':' | 'b' | 't' | 'T' => {
            rest.skip_blanks();
            rest.take_while(is_word_character);
            // Some take a brace for a part of the label, and what follows a space for a command.
            if !rest.0.is_empty() && !rest.0.starts_with([';', '\n']) {
                return None;
            }
        }
        // Text to print, up to the end of the line.
        'a' | 'i' | 'c' => {
            let text = rest.take_while(|c| c != '\n');
            if text.trim().is_empty() || text.ends_with('\\') {
                return None;
            }
        }
        's' => {
            let end = delimiter(rest)?;
            regular_expression(rest, end)?;
            rest.quoted(end)?;
            rest.take_while(|c| c.is_ascii_digit() || "gpiImM".contains(c));
        }
        'y' => {
            let (end, start) = (delimiter(rest)?, rest.0);
            rest.quoted(end)?;
            rest.quoted(end)?;
            // BusyBox looks for brackets here too.
            if start.strip_suffix(rest.0)?.contains('[') {
                return None;
            }
        }
        _ => return None,
    }
    Some(())
}

fn delimiter(rest: &mut Rest<'_>) -> Option<char> {
    rest.next().filter(|c| DELIMITERS.contains(*c))
}

fn regular_expression(rest: &mut Rest<'_>, end: char) -> Option<()> {
    loop {
        match rest.next_in_line()? {
            '\\' => drop(rest.next_in_line()?),
            '[' => brackets(rest, end)?,
            c if c == end => return Some(()),
            _ => {}
        }
    }
}

/// A delimiter in brackets ends nothing. BusyBox takes the end of a class for that of the
/// brackets, so beside a class there may be neither a delimiter nor another bracket.
fn brackets(rest: &mut Rest<'_>, end: char) -> Option<()> {
    rest.skip("^");
    rest.skip("]");
    let (mut has_class, mut has_syntax) = (false, false);
    loop {
        match rest.next_in_line()? {
            ']' => return (!(has_class && (has_syntax || end == ':'))).then_some(()),
            '[' if rest.0.starts_with([':', '.', '=']) => {
                rest.class()?;
                has_class = true;
            }
            c => has_syntax |= c == end || c == '[',
        }
    }
}
