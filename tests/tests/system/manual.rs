//! The manual's examples do what it says.

use std::fs;

use maisecrets_tests::{Folders, Run, binary, checkout, shell_event, world};

fn page(name: &str) -> String {
    fs::read_to_string(checkout().join(name)).unwrap()
}

/// Without what differs from run to run: the tag of a placeholder, and when it expires.
fn steady(text: &str) -> String {
    let line = |line: &str| match line.split_once("⟦EMAIL_") {
        Some((before, after)) => {
            let rest = after.trim_start_matches(char::is_alphanumeric);
            format!("{before}⟦EMAIL_{}\n", rest.replace(char::is_numeric, "0"))
        }
        None => format!("{line}\n"),
    };
    text.lines().map(line).collect::<String>().trim_end().into()
}

#[test]
#[ignore = "needs root"]
fn each_console_example_prints_exactly_what_follows_it() {
    world(|w| {
        let mut wrong = String::new();
        for name in ["docs/use.md", "docs/values.md"] {
            let page = page(name);
            let blocks = page.split("```").filter_map(|block| block.strip_prefix("console"));
            let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
            assert!(!examples.is_empty());
            for mut lines in examples.into_iter().map(str::lines) {
                let command = lines.next().unwrap();
                let shown = steady(&lines.collect::<Vec<_>>().join("\n"));
                let printed = steady(&w.sh(command).ok());
                if printed != shown {
                    wrong += &format!("{name}: $ {command}\n{printed}\n");
                }
            }
        }
        assert!(wrong.is_empty(), "these print something else:\n{wrong}");
    });
}

#[test]
fn the_readme_shows_a_real_question() {
    let (folders, readme) = (Folders::with_settings("ssh_consent = true"), page("README.md"));
    let line = readme.split('`').find(|code| code.contains("&& ssh")).unwrap();
    let reply = folders.hook(&binary("maisecrets")).feed(shell_event(line).to_string()).json();
    let question = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    let on_screen = format!("│ {} [settings]", question.replace('\n', "\n │ "));
    assert!(readme.split("```").nth(1).unwrap().contains(&on_screen), "{on_screen}");
}

#[test]
fn each_line_in_the_reference_is_of_its_kind() {
    let (folders, page) = (Folders::with_settings(""), page("docs/reference.md"));
    let table = page.split("| Line | Kind | Why |\n").nth(1).unwrap().split("\n\n").next().unwrap();
    for row in table.lines().skip(1) {
        let cells: Vec<_> =
            row.split(" |").map(|cell| cell.trim_matches(['|', ' ', '`'])).collect();
        let checked =
            folders.run(&binary("maisecrets"), &["check", "--json", cells[0]]).run().json();
        let last = checked["calls"].as_array().unwrap().last();
        assert_eq!(
            last.map_or("mention", |call| call["access"].as_str().unwrap()),
            cells[1],
            "{row}"
        );
    }
}
