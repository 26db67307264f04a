//! Lines at and past the limits. A test checks their verdicts, and the benchmark times them.

const CALL: &str = "ssh web1 reboot";

/// Each line's name, the line, and whether it asks.
pub fn large_lines() -> Vec<(&'static str, String, bool)> {
    let nested =
        |open: &str, close: &str| format!("{}{CALL}{}", open.repeat(20_000), close.repeat(20_000));
    let fill = |text: &str, bytes: usize| text.repeat(bytes / text.len());
    let document = |bytes| {
        format!("cat > notes.md <<EOF\n{}EOF", fill("Run ssh $HOST reboot, and wait.\n", bytes))
    };
    let commands = |bytes| fill("grep -c ssh \"$LOG\" > count\n", bytes);
    let calls = |bytes: usize| {
        (0..bytes / 21).map(|number| format!("ssh h{number:06} reboot;\n")).collect()
    };
    let looping_call = |number| {
        let rounds = "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(20);
        format!("ssh web{number} '{rounds}rsync a b{}'\n", "; done".repeat(20))
    };
    let heredoc = |end: &str, line: &str| format!("cat > a.md <<{end}\n{}EOF", line.repeat(20_000));
    vec![
        ("20,000 substitutions", nested("echo $(", ")"), true),
        ("20,000 subshells", nested("( ", " )"), true),
        ("20,000 groups", nested("{ ", "; }"), true),
        ("20,000 conditions", nested("if :; then ", "; fi"), true),
        ("20,000 defaults", nested("\"${a:-", "}\""), true),
        (
            "20,000 parentheses in arithmetic",
            format!("echo $(({})); {CALL}", nested("(", ")")),
            true,
        ),
        (
            "30 defaults that never close",
            format!("{CALL} {}", "\"${a:-\"${a:-$\"${a:-\n".repeat(10)),
            true,
        ),
        ("20,000 negations", format!("[[ {} a ]]; {CALL}", "! ".repeat(20_000)), true),
        ("20,000 wrappers", nested("nohup env ", ""), true),
        ("20,000 times `time`", nested("time ! ", ""), true),
        ("1,900 function headers", format!("{}{CALL}", "f() ".repeat(1900)), true),
        ("20,000 launchers", nested("uv run --frozen ", ""), true),
        ("20,000 evals", nested("eval ", ""), true),
        ("20,000 hops", nested("ssh web1 ", ""), true),
        ("20,000 pipes", nested("cat | ", ""), true),
        ("20,000 braces", format!("ssh web{} reboot", nested("{a,", "}").replace(CALL, "b")), true),
        ("a brace bomb", format!("ssh web{} reboot", "{0..9}{a,b}".repeat(1000)), true),
        (
            "a loop bomb",
            format!(
                "{}{CALL}{}",
                "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(20),
                "; done".repeat(20)
            ),
            true,
        ),
        ("a call with a loop bomb", looping_call(0), true),
        ("16 calls with loop bombs", (0..16).map(looping_call).collect(), true),
        ("20,000 substitutions in a heredoc", heredoc("EOF", "Today is $(date).\n"), true),
        ("20,000 expansions in a quoted heredoc", heredoc("'EOF'", "$(date) ${a:-\n"), false),
        ("a variable bomb", format!("a=x; {}{CALL}", "a=$a$a; ".repeat(200)), true),
        ("a 5 MB line", fill("echo hello; ", 5 << 20), true),
        ("a 90 KB heredoc", document(90_000), false),
        ("a 900 KB heredoc", document(900_000), false),
        ("90 KB of commands", commands(90_000), false),
        ("900 KB of commands", commands(900_000), false),
        ("90 KB of calls", calls(90_000), true),
        ("900 KB of calls", calls(900_000), true),
    ]
}
