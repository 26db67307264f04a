//! The shell's builtins and their kin.

use shell::Arg;

use super::*;

pub(super) const READS: &[Read] = &[
    always(&["cd", "echo", "true", "which"])
        .all_options()
        .operands(Names)
        .examples("echo -n done", "echo done > a"),
    // zsh takes the status for arithmetic.
    always(&["exit"])
        .operands(Names)
        .when(|exit| exit.operands.iter().all(|status| status.text.parse::<u8>().is_ok()))
        .examples("exit 1", "exit 'a[PATH=1]'"),
    always(&["pwd"]).all_options().operands(AtMost(1)).examples("pwd -P", "pwd a b"),
    status(&["false", "sleep", "type", "basename", "dirname"])
        .all_options()
        .operands(Names)
        .examples("type -a node", "./sleep 1"),
    status(&["command"])
        .options(&[flags(Needed, &["-v", "-V"]), flags(Plain, &["-p"])])
        .syntax(Leading)
        .operands(Names)
        .examples("command -v node", "command rm -v a"),
    status(&["printf"])
        .syntax(Leading)
        .operands(Printed)
        .bare_globs()
        .when(uses_no_variable)
        .examples("printf '%s\\n' '--- disks ---'", "printf -v PATH /tmp"),
    // `-v` and `-R` take a variable, whose subscript is arithmetic and can assign.
    status(&["test", "["])
        .options(&[
            DIGITS,
            flags(
                Plain,
                &[
                    "-a", "-b", "-c", "-d", "-e", "-f", "-g", "-h", "-k", "-n", "-o", "-p", "-r",
                    "-s", "-t", "-u", "-w", "-x", "-z", "-G", "-L", "-N", "-O", "-S", "-eq", "-ne",
                    "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef",
                ],
            ),
        ])
        .operands(Expression)
        .examples("test -f /srv/a -a 1 -lt 2", "test -v 'a[PATH=1]'"),
];

/// `%n` assigns to the variable that it is given. zsh takes a number for arithmetic, in which a
/// name stands for a variable's value and `=` assigns.
fn uses_no_variable(printf: &Parsed<Role>) -> bool {
    let Some((format, values)) = printf.operands.split_first() else { return true };
    let is_modifier = |c: char| c.is_ascii_digit() || "-+ #.'$hlLjzt".contains(c);
    let format_text = format.text.replace("%%", "");
    let mut takes_number = Vec::new();
    for spec in format_text.split('%').skip(1) {
        match spec.trim_start_matches(is_modifier).chars().next() {
            Some('s' | 'b' | 'q' | 'c') => takes_number.push(false),
            Some('d' | 'i' | 'u' | 'o' | 'x' | 'X' | 'e' | 'f' | 'g') => takes_number.push(true),
            _ => return !format.glob && values.is_empty(),
        }
    }
    // With `%2$d`, an escaped `%`, or a value of several words, any value may be taken.
    let is_in_order = !format_text.contains('$')
        && !format_text.contains("\\%")
        && !values.iter().any(|value| value.splits || value.glob);
    if !is_in_order && takes_number.contains(&true) {
        takes_number = vec![true];
    }
    let is_number = |value: &Arg| {
        (value.is_literal() || value.tame)
            && !value.glob
            && value.filled("").chars().all(|c| c.is_ascii_digit() || "+-.".contains(c))
    };
    let mut pairs = values.iter().zip(takes_number.iter().cycle());
    !format.glob && pairs.all(|(value, takes_number)| !takes_number || is_number(value))
}
