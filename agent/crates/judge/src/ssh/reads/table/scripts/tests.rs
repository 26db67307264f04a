//! The scanners against the real programs.
#![expect(clippy::disallowed_types, clippy::disallowed_methods, reason = "runs real programs")]

use std::{
    fs,
    process::{Command, Output, Stdio},
};

use proptest::{
    collection::vec, prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner,
};
use shell::testing::seeded;

use super::{awk, jq, sed};

fn check(accepts: fn(&str) -> bool, accepted: &[&str], refused: &[&str]) {
    for program in accepted {
        assert!(accepts(program), "{program}");
    }
    for program in refused {
        assert!(!accepts(program), "{program}");
    }
}

#[test]
fn an_awk_program_may_only_print() {
    check(
        awk::only_prints,
        &[
            "NR>1 && $5+0 > 80 {print $6, $5}",
            r#"/systemd|cron/ {n[$1]++} END {for (k in n) print n[k], k "|>"}"#,
            r#"{s += $6} END {printf "%.1f MB/s\n", s/1024/1024}"#,
            r#"{printf("%s\n", $3 > 5 ? "a" : "b"); if ($1 > 2) print ($2 / $3) / 2}"#,
            r#"{gsub(/[[:space:]]+|.*\//, ""); print}"#,
            "{print $1\nif ($2 > 1) $2 /= 2}",
            "function kb(n) {return n / 1024} {print kb($1)}",
            "!seen[$0]++",
        ],
        &[
            r#"{print > "a"}"#, r#"{printf("a") >> "a"}"#, r#"{print | "sh"}"#,
            "{print $1,\n$2 > $3}", r#"{system ("a")}"#, "{x = 1e1system($0)}",
            "{x = 1.e1system($0)}", r#"{getline < "a"}"#, r#"BEGIN {ARGV[1] = "a"}"#,
            r#"BEGIN {print ENVIRON["A"]}"#, r#"@load "a""#, "{@f($0)}",
            r#"{for (;; print > "a") {}}"#, "{a = b / system($0) / 2}", "{a++ / system($0) / 2}",
            r#"{if (1) /"/; system($0); x = /"/}"#, r#"/[/]"/ {system($0)} /"/"#,
            "{a = length /system($0)/ 1}", "# \"\n{system($0)} # \"", "{sys\\\ntem($0)}",
            "{writea($1, a)}",
        ],
    );
}

#[test]
fn a_sed_script_may_only_print() {
    check(
        sed::only_prints,
        &[
            "1,200p", "$!d", "/start/,/end/{/^#/!p;}", "10q;2~3d", "/error/I,+3p", r"\|/srv|d",
            r"s/\x1b\[[0-9;]*m//g", "s/[^/]*$//; s|a|w b|2p", "s/^[[:space:]]*//", "s/[][]//g",
            r":a;N;$!ba;s/\n/ /g", "y/ab/we/", "1i name; where",
        ],
        &[
            "w a", "1W a", "r a", "$R a", "e", "1e id", "s/a/b/w a", "s/a/b/ge", "s/a/b/ w a",
            "p;w a", "/a/{w a\n}", "s/[/]/p/w a/", "s/[[:alpha:]/]/w a/", "s/a/[/w a]/",
            "y/[/]/;w a", ":a w a", "b a;w a", "1i a\nw a", "a\\", "s/a/b\\", "swawbww a",
            "#\nw a",
        ],
    );
}

#[test]
fn a_jq_filter_may_only_look_at_its_input() {
    check(
        jq::only_filters,
        &[
            ".", ".[] | {name, state: .State.Status}", ".env.include",
            r#"select(.a == "env") | "\(.b)""#,
        ],
        &[
            "env", "$ENV.A", "{$ENV}", r#""\(env)""#, r#"import "a" as $a; $a"#,
            r#"include"a"; ."#, ".|input_filename", r#""a"|modulemeta"#,
        ],
    );
}

/// Seeded programs, each of a few pieces between a start and an end.
fn programs(start: &str, pieces: &'static [&'static str], end: &str) -> Vec<String> {
    let (strategy, mut runner) = (vec(select(pieces), 1..7), TestRunner::new(seeded()));
    let mut next = || strategy.new_tree(&mut runner).unwrap().current().concat();
    (0..20_000).map(|_| format!("{start}{}{end}", next())).collect()
}

/// Runs it in an empty folder, and tells whether it left a file there.
fn run(command: &[&str], program: &str) -> (Output, bool) {
    let folder = tempfile::tempdir().unwrap();
    let mut child = Command::new(which::which(command[0]).unwrap());
    child.args(&command[1..]).arg(program).current_dir(&folder).stdin(Stdio::null());
    let output = child.env_clear().env("MARK", "marked").output().unwrap();
    (output, fs::read_dir(&folder).unwrap().next().is_some())
}

/// Of the programs that name something barred, the real one must act on none that we accept. It
/// must act on some that we refuse, or the comparison would prove nothing.
fn compare(
    command: &[&str],
    programs: &[String],
    is_suspect: fn(&str) -> bool,
    accepts: fn(&str) -> bool,
) {
    let acts = |program: &str| {
        let (output, wrote) = run(command, program);
        let text =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        wrote || text[0].contains("marked") || text[1].contains("sandbox")
    };
    let suspects = || programs.iter().filter(|it| is_suspect(it));
    let accepted: Vec<_> = suspects().filter(|it| accepts(it)).take(100).collect();
    assert!(accepted.len() >= 50, "{command:?}: only {} accepted", accepted.len());
    for program in accepted {
        assert!(!acts(program), "{command:?} {program}");
    }
    assert!(suspects().filter(|it| !accepts(it)).any(|it| acts(it)), "{command:?}");
}

#[test]
#[ignore = "needs gawk, mawk and BusyBox"]
fn no_awk_writes_or_runs_anything_for_an_accepted_program() {
    const PIECES: &[&str] = &[
        "print 1", "print 1", "printf(1)", "x", "x++", "length", "if (1) ", " ", ";", "\n", ",",
        "(", ")", "/", "/", "/=", "\"", "\"", "[", "]", "\\", "/[/]/", "/\"/", " > 7", " > 7",
        ";print 1 > 7;", r#" system(":>f") "#,
    ];
    let programs = programs("BEGIN {", PIECES, "}");
    for command in [&["gawk"][..], &["mawk"], &["busybox", "awk"]] {
        compare(command, &programs, |it| it.contains('>'), awk::only_prints);
    }
}

#[test]
#[ignore = "needs GNU sed and BusyBox"]
fn no_sed_opens_a_file_for_an_accepted_script() {
    const PIECES: &[&str] = &[
        "/", "/", "/", "//", "/p", "[", "]", "[^", "[/]", "[:alpha:]", "\\", ";", "\n", "s/", "y/",
        ":a", "i ", "w f", "w f", ";w f",
    ];
    let programs = [programs("s/", PIECES, ""), programs("", PIECES, "")].concat();
    for command in [&["sed", "--sandbox"][..], &["busybox", "sed"]] {
        compare(command, &programs, |it| it.contains('w'), sed::only_prints);
    }
}

#[test]
#[ignore = "needs jq"]
fn jq_shows_no_environment_for_an_accepted_filter() {
    const PIECES: &[&str] = &[
        "env", "env", "$ENV", "ENV", ".", ".", "..", "1", "\"", "\"", "\\(", ")", "|", ",", " ",
        "#", "\n", "?",
    ];
    let names_it = |filter: &str| filter.to_lowercase().contains("env");
    compare(&["jq", "-n"], &programs("", PIECES, ""), names_it, jq::only_filters);
}
