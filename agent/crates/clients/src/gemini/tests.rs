use judge::question::{Offer, Question};
use proptest::prelude::*;
use serde_json::{Value, json, value::to_raw_value};
use shell::Dialect;

use super::{
    events, marked,
    process::Started,
    register, reply,
    rules::{ToolDecision, ToolRules},
};
use crate::{
    Action, EventKind, Output, ShellCall, Surface, Tool,
    setup::{
        System,
        hooks::{self, Launch},
        json::commented,
    },
};

fn launch(system: System, binary: &str) -> Launch {
    Launch { system, binary: binary.into(), user_dir: None, machine_dir: None }
}

fn before(tool: &str, input: Value) -> String {
    json!({"cwd": "/work", "hook_event_name": "BeforeTool", "tool_name": tool, "tool_input": input})
        .to_string()
}

#[test]
fn a_line_is_judged_in_the_folder_in_which_it_runs() {
    let bytes = before("run_shell_command", json!({"command": "./go", "dir_path": "deploy"}));
    assert_eq!(events::parse(bytes.as_bytes()).unwrap().cwd, std::path::Path::new("/work/deploy"));
}

#[test]
fn a_question_that_nobody_may_see_is_a_refusal() {
    for (tool, surface) in
        [("run_shell_command", Surface::Headless), ("mcp_ssh_exec", Surface::Terminal)]
    {
        let bytes = before(tool, json!({"command": "touch x"}));
        let mut event = events::parse(bytes.as_bytes()).unwrap();
        assert!(matches!(event.kind, EventKind::Tool(Tool::Shell(_) | Tool::Mcp(_))));
        event.surface = surface;
        let output = reply::render(&event, Action::Ask(Box::default()).into());
        assert!(matches!(output, Output::Stdout(text) if text.contains(r#""decision":"deny""#)));
    }
}

#[test]
fn a_refusal_for_an_mcp_tool_names_no_dialog_and_quotes_the_call_unchanged() {
    let question = Question {
        heading: "Write?".into(),
        lines: vec!["echo Press Esc, then send".into()],
        offer: Some(Offer { sentence: "allow".into(), explanation: "Then it runs.".into() }),
        ..Question::default()
    };
    let bytes = before("mcp_ssh_exec", json!({"command": "touch x"}));
    let mut event = events::parse(bytes.as_bytes()).unwrap();
    event.surface = Surface::Terminal;
    let output = reply::render(&event, Action::Ask(question.into()).into());
    let start = r"Write?\n  echo Press Esc, then send\nThe user can send: allow\nThen it runs.\n";
    assert!(matches!(output, Output::Stdout(text) if text.contains(start)));
}

#[test]
fn the_exit_code_comes_from_the_clients_own_lines() {
    for (told, code) in [
        ("Output: hi\nProcess Group PGID: 69", Some(0)),
        ("Output: bad\nExit Code: 3\nProcess Group PGID: 79", Some(3)),
        ("Output: \nSignal: 9\nProcess Group PGID: 79", None),
        ("Command moved to background (PID: 7).", None),
    ] {
        assert_eq!(events::exit_code(told), code, "{told}");
    }
}

#[test]
fn the_arguments_and_the_terminal_tell_the_mode() {
    for (line, has_terminal, is_headless, is_yolo) in [
        ("node --max-old-space-size=9 gemini", true, false, false),
        ("gemini -yp go", true, true, true),
        ("gemini --prompt=go --approval-mode yolo", true, true, true),
        ("gemini --approval-mode=plan -- -y", false, true, false),
        ("gemini --yolo -i go", false, false, true),
    ] {
        let started = Started::new(line.split(' ').map(Into::into).collect(), has_terminal);
        assert_eq!((started.is_headless, started.is_yolo()), (is_headless, is_yolo), "{line}");
    }
}

#[test]
fn the_highest_rule_decides_about_each_command_of_a_line() {
    let rule = |what: &str, decision: &str, priority: u8| {
        format!("[[rule]]\n{what}\ndecision = '{decision}'\npriority = {priority}\n")
    };
    let mut rules = ToolRules::default();
    let policy = rule("commandPrefix = ['ssh', 'rm']", "deny", 1)
        + &rule("commandRegex = 'ssh lab '", "allow", 2);
    rules.add_policy(&policy, 0);
    for (line, decision) in [
        ("cd x && ssh web1 id", ToolDecision::Deny),
        ("bash -c 'ssh web1 id'", ToolDecision::Deny),
        ("ssh lab 'cd x; rm y'", ToolDecision::Allow),
        ("sshfs a b", ToolDecision::Allow),
    ] {
        let input = &to_raw_value(&json!({"command": line})).unwrap();
        let (line, dialect) = (line.to_owned(), Dialect::Posix);
        let call = ShellCall { line, dialect, input, sandboxed: false, in_background: false };
        assert_eq!(rules.about(&Tool::Shell(call)), decision, "{input}");
    }
}

#[test]
fn the_wrapped_hook_is_recognised_on_every_system() {
    for (system, binary) in
        [(System::Linux, "/my bin/maisecrets"), (System::Windows, r"C:\My Bin\maisecrets.exe")]
    {
        let settings = commented(&register::settings_alone(&launch(system, binary)).unwrap());
        assert_eq!(hooks::launch(super::CLIENT, &settings.unwrap()).unwrap().binary, binary);
    }
}

#[test]
fn a_hook_that_somebody_has_put_between_our_marks_stays() {
    let ours = register::settings_alone(&launch(System::Linux, "/bin/maisecrets")).unwrap();
    let mixed = ours.replace(r#""AfterTool":["#, r#""AfterTool":[{"hooks":[{"command":"x"}]},"#);
    let left = commented(&marked::remove(&mixed).unwrap()).unwrap();
    assert_eq!(left["hooks"], json!({"AfterTool": [{"hooks": [{"command": "x"}]}]}));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_companys_text_comes_back_byte_for_byte(
        gap in prop::sample::select(vec!["", " ", "\n  ", " // {\n", "/* [ */"]),
        config in prop::sample::select(vec!["", r#""hooksConfig":{~},"#, r#""hooksConfig":{"enabled":true},"#]),
        rest in prop::sample::select(vec![
            r#""ui":1"#,
            r#""hooks":{~}"#,
            r#""hooks":{~"BeforeTool":[~],"AfterTool":[~{"hooks":[{"command":"x"}]}]}"#,
        ]),
    ) {
        let theirs = format!("~{{~{config}{rest}~}}~").replace('~', gap);
        let hooks = register::hooks(&launch(System::Linux, "/a*b/maisecrets")).unwrap();
        let with_ours = marked::add(&theirs, &hooks).unwrap();
        let found = hooks::launch(super::CLIENT, &commented(&with_ours).unwrap());
        prop_assert_eq!(found.unwrap().binary, "/a*b/maisecrets");
        prop_assert_eq!(marked::remove(&with_ours).unwrap(), theirs);
    }
}
