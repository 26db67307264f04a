//! Filters that take a program. A scanner for each language accepts the programs that only print.

mod awk;
mod jq;
mod sed;
#[cfg(test)]
mod tests;

use super::*;

pub(super) const READS: &[Read] = &[
    status(AWK)
        .options(AWK_OPTIONS)
        .syntax(Leading)
        .operands(Search)
        .when(awk_only_prints)
        .examples("ls | awk -F: '$3 > 9 {print $1}'", "ls | awk '{print $1 > $3}'"),
    status(AWK)
        .options(AWK_OPTIONS)
        .syntax(Leading)
        .operands(AtMost(1))
        .when(|awk| {
            awk_only_prints(awk)
                && awk.operands.iter().all(|it| it.text.starts_with("BEGIN") && !it.glob)
        })
        .examples("awk 'BEGIN {print 1 / 3}'", "awk 'BEGIN {system(1)}'"),
    // On macOS the first operand is the script, even if `-e` follows it.
    status(&["sed", "gsed"])
        .options(&[
            flags(
                Plain,
                &[
                    "-E", "-n", "-r", "-s", "-u", "-z", "--null-data", "--quiet",
                    "--regexp-extended", "--separate", "--silent", "--unbuffered",
                ],
            ),
            valued(Pattern, &["-e", "--expression"]),
        ])
        .syntax(Leading)
        .operands(Search)
        .when(sed_only_prints)
        .examples("ls | sed -n '/a/,$s/b/c/p'", "ls | sed -n 'w a'"),
    status(&["jq"])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-c", "-C", "-e", "-j", "-M", "-n", "-r", "-R", "-s", "-S",
                    "--ascii-output", "--color-output", "--compact-output", "--exit-status",
                    "--join-output", "--monochrome-output", "--null-input", "--raw-input",
                    "--raw-output", "--seq", "--slurp", "--sort-keys", "--stream", "--tab",
                    "--unbuffered",
                ],
            ),
            valued(Plain, &["--indent"]),
        ])
        .operands(Search)
        .when(|jq| jq.operands.first().is_none_or(|it| jq::only_filters(&it.text)))
        .examples("echo '{}' | jq -r .status", "echo '{}' | jq env"),
    status(&["python3", "python"])
        .options(&[
            valued(Checked, &["-m"]),
            flags(
                Plain,
                &["--compact", "--json-lines", "--no-ensure-ascii", "--sort-keys", "--tab"],
            ),
            valued(Plain, &["--indent"]),
        ])
        .operands(Piped)
        .when(|python| {
            python.options.first().is_some_and(|it| it.name == "-m")
                && python.values(Checked).map(|it| &it.text).eq(["json.tool"])
        })
        .examples("echo '{}' | python3 -m json.tool", "echo '{}' | python3 -m json.tool - out"),
];

const AWK: &[&str] = &["awk", "gawk", "mawk", "nawk"];
/// The awk of macOS skips a long option, and would take its value for the program.
const AWK_OPTIONS: List = &[valued(Text, &["-F"]), valued(Checked, &["-v"])];

fn awk_only_prints(awk: &Parsed<Role>) -> bool {
    let Some((program, files)) = awk.operands.split_first() else { return false };
    // To gawk, `/inet/tcp/0/HOST/PORT` is a connection.
    let connects =
        |path: &str| path.starts_with("/inet") || path.contains("/tcp/") || path.contains("/udp/");
    let sets_own_variable =
        |setting: &str| setting.split_once('=').is_some_and(|(name, _)| awk::is_plain_name(name));
    awk::only_prints(&program.text)
        && awk.values(Checked).all(|it| sets_own_variable(&it.text))
        && !files.iter().any(|it| connects(&it.text))
}

fn sed_only_prints(sed: &Parsed<Role>) -> bool {
    match sed.has(Pattern) {
        true => sed.values(Pattern).all(|it| sed::only_prints(&it.text)),
        false => sed.operands.first().is_some_and(|it| sed::only_prints(&it.text)),
    }
}

/// The part of a program that is still to be scanned.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.0.chars();
        let next = chars.next();
        self.0 = chars.as_str();
        next
    }

    /// The next character, unless the line ends here.
    fn next_in_line(&mut self) -> Option<char> {
        self.next().filter(|c| *c != '\n')
    }

    /// Passes this text if it comes next.
    fn skip(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !fits(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn skip_blanks(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    /// Passes the text up to and with `end`, which a backslash escapes.
    fn quoted(&mut self, end: char) -> Option<()> {
        loop {
            match self.next_in_line()? {
                '\\' => drop(self.next_in_line()?),
                c if c == end => return Some(()),
                _ => {}
            }
        }
    }

    /// Passes the rest of a class such as `[:alpha:]`, after its first bracket.
    fn class(&mut self) -> Option<()> {
        let is_class = self.skip(":")
            && !self.take_while(|c| c.is_ascii_lowercase()).is_empty()
            && self.skip(":]");
        is_class.then_some(())
    }
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
