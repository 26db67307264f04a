//! `tests/tests/system/recipes.rs` compares with the real tools.

use policy_schema::ReadRules;
use proptest::prelude::*;
use shell::testing::{Home, seeded};

use crate::{
    Intent,
    ssh::{Access, Call},
    text::{join, unique},
};

fn verdict(calls: &[Call]) -> String {
    let hosts = join(unique(calls.iter().flat_map(|call| &call.hosts)), " ");
    let access = || calls.iter().map(|call| call.access(ReadRules::default()));
    match calls {
        [] => "pass".into(),
        _ if access().any(|it| matches!(it, Access::Unreadable(_))) => "unreadable".into(),
        _ if access().all(|it| it == Access::Read) => format!("read {hosts}"),
        _ => format!("write {hosts}"),
    }
}

/// The lines of `recipes.txt` that get another verdict, with its files saved in this way.
fn wrong_cases(save: fn(String) -> String) -> Vec<String> {
    let mut wrong = Vec::new();
    for project in include_str!("recipes.txt").split("\n== ").skip(1) {
        let (files, lines) = project.split_once("\n$ ").unwrap();
        let mut home = Home::default();
        for file in files.split("\n-- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap_or((file, ""));
            home.write(&format!("project/{name}"), save(text.replace('→', "\t") + "\n"));
        }
        for case in lines.trim_end().split("\n$ ") {
            let (line, expected) = case.split_once(" => ").unwrap();
            let calls = Intent::of_line(line, &home.context()).calls;
            let mut found = verdict(&calls);
            let place = calls.first().and_then(|call| call.place.as_ref());
            if let Some(place) = place.filter(|_| expected.contains(" at ")) {
                found += &format!(
                    " at {}:{}",
                    place.file.display().to_string().replace('\\', "/"),
                    place.line
                );
            }
            if found != expected {
                wrong.push(format!("{found}, not {expected}: {line}"));
            }
        }
    }
    wrong
}

#[test]
fn each_line_gets_its_verdict_however_the_files_were_saved() {
    assert_eq!(wrong_cases(|text| text), [""; 0]);
    assert_eq!(wrong_cases(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))), [""; 0]);
}

#[test]
fn a_recipe_past_a_limit_is_left_to_the_gate() {
    let doubling = |count| (0..count).map(|n| format!("V{} = $(V{n}) $(V{n})\n", n + 1));
    for makefile in [
        format!("V0 = ssh\n{}all:\n\techo $(V40)\n", doubling(40).collect::<String>()),
        "A = $(A) $(A) ssh\nall:\n\techo $(A)\n".into(),
        "include Makefile Makefile\nall:\n\ttrue\n".into(),
        format!("all:\n\tssh web1 reboot\n{}", "# comment\n".repeat(120_000)),
        "all:\n\t./long.sh\n".into(),
    ] {
        let mut home = Home::default();
        home.write("project/Makefile", &makefile);
        home.write("project/long.sh", "true\n".repeat(300_000));
        let calls = Intent::of_line("make; ssh db1 uptime", &home.context()).calls;
        assert_eq!(verdict(&calls), "read db1", "{:.60}", makefile);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_without_an_ssh_program_asks(
        text in r#"(all|A|é|\./x|\$\(|\$\(call |\$\(if |ifeq |else|endif|define |endef|include |:=|\{\{|\}\}|\n\t|\n|[ :=+%;,#@$()\\'"`\[\]]){0,40}"#,
    ) {
        let mut home = Home::default();
        home.write("project/Makefile", format!("all:\n\t./x {text}"));
        home.write("project/justfile", format!("all:\n\t./x {text}"));
        prop_assert_eq!(verdict(&Intent::of_line("make; just", &home.context()).calls), "pass");
    }
}
