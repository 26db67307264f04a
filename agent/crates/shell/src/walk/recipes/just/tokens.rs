//! The tokens of a justfile outside the bodies of its recipes.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum JustToken {
    Name(String),
    /// A string's value.
    Quoted(String),
    /// The command between backticks.
    Command(String),
    /// A string whose value we do not work out.
    Opaque,
    Mark(&'static str),
}

const MARKS: &[&str] = &[
    ":=", "::", "==", "!=", "=~", "!~", "&&", "||", ":", "=", "+", "*", "/", "$", "@", "?", ",",
    "(", ")", "[", "]", "{", "}",
];
const QUOTES: [&str; 6] = ["'''", "\"\"\"", "```", "'", "\"", "`"];

/// Takes the tokens up to `end`, where that stands outside brackets and strings.
pub(super) fn take(text: &mut &str, end: &str) -> Option<Vec<JustToken>> {
    let (mut tokens, mut depth) = (Vec::new(), 0);
    while let Some(first) = text.chars().next() {
        if depth == 0
            && let Some(rest) = text.strip_prefix(end)
        {
            *text = rest;
            break;
        }
        let mut length = first.len_utf8();
        if first == '#' {
            length = text.find('\n').unwrap_or(text.len());
        } else if text.starts_with("\\\n") {
            length = 2;
        } else if first.is_ascii_alphabetic() || first == '_' {
            let is_gap = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-';
            length = text.find(is_gap).unwrap_or(text.len());
            let name = text.get(..length)?;
            // `x'~/a'` and `f'{{a}}'` are expanded.
            if matches!(name, "x" | "f") && text.get(1..)?.starts_with(['\'', '"']) {
                length += string(text.get(1..)?)?.1;
                tokens.push(JustToken::Opaque);
            } else {
                tokens.push(JustToken::Name(name.into()));
            }
        } else if matches!(first, '\'' | '"' | '`') {
            let token;
            (token, length) = string(text)?;
            tokens.push(token);
        } else if !first.is_whitespace() {
            let mark = MARKS.iter().find(|mark| text.starts_with(**mark))?;
            depth += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
            length = mark.len();
            tokens.push(JustToken::Mark(mark));
        }
        *text = text.get(length..)?;
    }
    Some(tokens)
}

/// The string at the start of a text, and its length there.
fn string(text: &str) -> Option<(JustToken, usize)> {
    let quote = QUOTES.into_iter().find(|quote| text.starts_with(quote))?;
    let body = text.get(quote.len()..)?;
    let (mut value, mut is_plain) = (String::new(), quote.len() == 1);
    let mut letters = body.char_indices();
    while let Some((at, letter)) = letters.next() {
        if body.get(at..)?.starts_with(quote) {
            let token = match quote {
                "`" | "```" => JustToken::Command(value),
                _ if is_plain => JustToken::Quoted(value),
                _ => JustToken::Opaque,
            };
            return Some((token, at + 2 * quote.len()));
        }
        if letter != '\\' || !quote.starts_with('"') {
            value.push(letter);
            continue;
        }
        match letters.next()?.1 {
            'n' => value.push('\n'),
            't' => value.push('\t'),
            same @ ('"' | '\\') => value.push(same),
            _ => is_plain = false,
        }
    }
    None
}

/// Takes a mark, and says whether it was next.
pub(super) fn skip(tokens: &mut &[JustToken], mark: &'static str) -> bool {
    let is_next = tokens.first() == Some(&JustToken::Mark(mark));
    if is_next {
        tokens.split_off_first();
    }
    is_next
}

pub(super) fn name<'t>(tokens: &mut &'t [JustToken]) -> Option<&'t str> {
    let (JustToken::Name(name), rest) = tokens.split_first()? else { return None };
    *tokens = rest;
    Some(name)
}

/// The values of the strings among some tokens.
pub(super) fn strings(tokens: &[JustToken]) -> impl Iterator<Item = &str> {
    tokens.iter().filter_map(|token| match token {
        JustToken::Quoted(value) => Some(value.as_str()),
        _ => None,
    })
}
