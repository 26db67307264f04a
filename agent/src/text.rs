//! Other people's text, made safe to show.

/// Escapes control, bidirectional and invisible characters, so that text cannot disguise itself
/// or drive a terminal. The result is one line.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' | '\'' | '"' => shown.push(c),
            // Hangul fillers count as letters, but draw nothing.
            '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => shown.extend(c.escape_unicode()),
            _ => shown.extend(c.escape_debug()),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_mislead_is_escaped() {
        assert_eq!(printable("é 'a' \"b\" \\ ⟦X⟧ 日本"), "é 'a' \"b\" \\ ⟦X⟧ 日本");
        assert_eq!(
            printable("a\n\r\x1b[2K\u{202e}\u{200b}\u{9b}\u{2028}"),
            r"a\n\r\u{1b}[2K\u{202e}\u{200b}\u{9b}\u{2028}"
        );
    }
}
