use std::{fs, path::PathBuf};

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;

fn lines(text: &str, arguments: &str) -> Vec<String> {
    let mut lines = template::lines(&Document::parse(text), arguments, Path::new("/app")).unwrap();
    lines.sort();
    lines.dedup();
    lines
}

#[test]
fn arguments_are_filled_in_as_the_client_does() {
    let cases: [(&str, &str, &[&str]); 9] = [
        ("!`x $ARGUMENTS`", "a 'b c'", &["x a 'b c'"]),
        ("!`x $1 $ARGUMENTS[0] $2 $0x`", "a 'b | c'", &["x b | c a $2 $0x"]),
        ("---\narguments:\n  - to # where\n  - what\n---\n!`x $to $what.`", "a", &["x a ."]),
        (r"!`x \$0 \\$0`", "a", &[r"x $0 \\a"]),
        ("!`x $0`", "$1 b", &["x $1"]),
        ("!`x $0`", "it's", &["x it's"]),
        ("```!\nx ${CLAUDE_PROJECT_DIR}\ny\n```", "", &["x /app\ny"]),
        ("see $ARGUMENTS", "!`x`", &["x"]),
        ("---\ndescription: !`x`\n---\nno!`y` `z`", "", &[]),
    ];
    for (text, arguments, expected) in cases {
        assert_eq!(lines(text, arguments), expected, "{text}");
    }
}

#[test]
fn a_text_that_grows_past_the_limit_is_not_filled_in() {
    let document = Document::parse(&"$ARGUMENTS".repeat(1000));
    assert_eq!(template::lines(&document, &"a".repeat(10_000), Path::new("/app")), None);
}

#[test]
fn a_name_finds_every_file_that_it_may_mean() {
    let top = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = top.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let files = [
        ".claude/skills/go/SKILL.md",
        "user/commands/team/go.md",
        "plugin/extra/x/SKILL.md",
        "project/apps/.claude/skills/deep/SKILL.md",
    ];
    for (file, text) in files.iter().zip(["", "", "---\nname: 'go'\n---", ""]) {
        write(file, text);
    }
    write("plugin/.claude-plugin/plugin.json", r#"{"name": "tools", "skills": ["extra"]}"#);
    let installed = json!({"plugins": {"tools@m": [{"installPath": top.path().join("plugin")}]}});
    write("user/plugins/installed_plugins.json", &installed.to_string());
    let project = top.path().join("project");
    let folders = SkillFolders::new(&project, project.clone(), &top.path().join("user"));
    let cases: [(&str, &[usize]); 5] =
        [("/go", &[0, 1, 2]), ("team:go", &[1]), ("tools:x", &[2]), ("deep", &[3]), ("no", &[])];
    for (name, expected) in cases {
        let found: Vec<_> =
            folders.find(DocumentKind::Skill, name).into_iter().map(|it| it.path).collect();
        let expected: Vec<PathBuf> = expected.iter().map(|&n| top.path().join(files[n])).collect();
        assert_eq!(found, expected, "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn crlf_and_a_byte_order_mark_change_nothing(body in "(```!|```|!`|`|\n| |é|\\$a|\\$0){0,20}") {
        let clean = format!("---\narguments: [a]\n---\n{body}");
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        prop_assert_eq!(lines(&saved, "x"), lines(&clean, "x"));
    }
}
