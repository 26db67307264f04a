//! Source text as words and strings, without its comments. It is no parser: it knows just enough
//! to tell an import from a mention.

use super::SourceLanguage::{self, Go, JavaScript, Perl, Php, Python, Ruby};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CodeToken<'a> {
    /// A name, with the separators of a module's path.
    Word(&'a str),
    /// What stands between quotes.
    Text(&'a str),
    Sign(char),
}

/// Each token with its line.
pub(super) fn of(language: SourceLanguage, source: &str) -> Vec<(CodeToken<'_>, usize)> {
    let mut lexer = Lexer { language, heredoc: None, unclosed: false };
    let (mut rest, mut line) = (source, 1);
    let (mut tokens, mut starts_line) = (Vec::new(), true);
    while let Some(first) = rest.chars().next() {
        let (token, length) = lexer.next(rest, first, starts_line);
        let Some((taken, after)) = rest.split_at_checked(length) else { break };
        tokens.extend(token.map(|token| (token, line)));
        line += taken.matches('\n').count();
        (rest, starts_line) = (after, taken.ends_with('\n'));
    }
    tokens
}

struct Lexer<'a> {
    language: SourceLanguage,
    /// The word that ends a heredoc which starts on the next line.
    heredoc: Option<&'a str>,
    /// Something was opened and never closed, so we misread it. From there on all lines are code.
    unclosed: bool,
}

impl<'a> Lexer<'a> {
    /// The token at the start, if it is one, and the bytes to pass.
    fn next(
        &mut self,
        rest: &'a str,
        first: char,
        starts_line: bool,
    ) -> (Option<CodeToken<'a>>, usize) {
        let language = self.language;
        // A template on one line can name a module.
        if (language, first) == (JavaScript, '`')
            && !self.unclosed
            && let text @ (Some(_), _) = quoted(rest, first)
        {
            return text;
        }
        if let Some(length) = self.block(rest, starts_line) {
            return (None, length);
        }
        let is_comment = match language {
            Python | Ruby | Perl => first == '#',
            Php => first == '#' || rest.starts_with("//"),
            Go | JavaScript => rest.starts_with("//"),
        };
        if is_comment {
            return (None, rest.find('\n').unwrap_or(rest.len()));
        }
        if matches!(language, Ruby | Perl | Php) && rest.starts_with("<<") {
            self.heredoc = heredoc_end(rest).or(self.heredoc);
        }
        match first {
            '"' | '\'' => quoted(rest, first),
            // An escaped character, such as a continued line or a slash in a pattern.
            '\\' if language != Php => {
                let escaped = if rest.starts_with("\\\r\n") { 3 } else { 2 };
                (None, rest.chars().take(escaped).map(char::len_utf8).sum())
            }
            _ if self.is_in_word(first) => {
                let length = rest.find(|c| !self.is_in_word(c)).unwrap_or(rest.len());
                (rest.get(..length).map(CodeToken::Word), length)
            }
            _ if first.is_whitespace() && first != '\n' => (None, first.len_utf8()),
            _ => (Some(CodeToken::Sign(first)), first.len_utf8()),
        }
    }

    fn is_in_word(&self, c: char) -> bool {
        c.is_alphanumeric()
            || matches!((self.language, c), (_, '_') | (Python, '.') | (Perl, ':') | (Php, '\\'))
    }

    /// The length of a comment or text that may span lines.
    fn block(&mut self, rest: &str, starts_line: bool) -> Option<usize> {
        if self.unclosed {
            return None;
        }
        if starts_line && let Some(end) = self.heredoc.take() {
            let mut lines = rest.split_inclusive('\n');
            let found = lines.find(|line| line.trim().trim_end_matches([';', ',', ')']) == end);
            self.unclosed = found.is_none();
            return found.map(|_| rest.len() - lines.map(str::len).sum::<usize>());
        }
        let pairs: &[(&str, &str)] = match self.language {
            Python => &[("\"\"\"", "\"\"\""), ("'''", "'''")],
            Go | JavaScript => &[("/*", "*/"), ("`", "`")],
            Php => &[("/*", "*/")],
            Ruby if starts_line => &[("=begin", "\n=end")],
            Perl if starts_line => &[("=pod", "\n=cut"), ("=head", "\n=cut"), ("=begin", "\n=cut")],
            Ruby | Perl => &[],
        };
        if starts_line && matches!(self.language, Ruby | Perl) && rest.starts_with("__END__") {
            return Some(rest.len());
        }
        let (open, close) = pairs.iter().find(|(open, _)| rest.starts_with(open))?;
        let inside = rest.get(open.len()..)?;
        let is_escaped = |at: usize| {
            let before = inside.get(..at).unwrap_or_default();
            open == close
                && self.language != Go
                && before.bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 1
        };
        let end = inside.match_indices(close).map(|(at, _)| at).find(|at| !is_escaped(*at));
        self.unclosed = end.is_none();
        Some(open.len() + end? + close.len())
    }
}

/// A string ends with its line at the latest, so that a stray quote hides no more than that.
fn quoted(rest: &str, quote: char) -> (Option<CodeToken<'_>>, usize) {
    let mut chars = rest.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '\n' => return (None, at),
            _ if c == quote => return (rest.get(1..at).map(CodeToken::Text), at + 1),
            _ => {}
        }
    }
    (None, rest.len())
}

/// The `END` of `<<END`, `<<~'END'` or `<<<END`.
fn heredoc_end(rest: &str) -> Option<&str> {
    let name = rest.get(2..)?;
    let name = name.strip_prefix(['<', '~', '-']).unwrap_or(name);
    let name = name.strip_prefix(['"', '\'']).unwrap_or(name);
    name.split(|c: char| !c.is_ascii_uppercase() && c != '_').next().filter(|it| it.len() > 1)
}
