//! Real events, and what becomes of them.

use std::fs;

use judge::question::Question;
use records::Ending;
use serde_json::{Value, json};

use super::{CLIENT, mcp, process, transcript};
use crate::{Action, Client, EventKind, ExitCode, Output, Reply, Surface, Tool};

fn payload(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/payloads/copilot-cli");
    fs::read(format!("{folder}/{name}.json")).unwrap()
}

#[test]
fn each_event_is_known_by_its_fields_and_only_a_call_is_refused() {
    for (name, kind) in [
        ("preToolUse.bash", "Tool(Shell("),
        ("preToolUse.create", "Tool(Edit("),
        ("preToolUse.edit", "Tool(Edit("),
        ("preToolUse.apply_patch", "Tool(Edit([FileEdit { path: \"b.txt\""),
        ("preToolUse.view", "Tool(Read("),
        ("preToolUse.task", "Tool(Delegate("),
        ("preToolUse.manage_schedule", "Tool(Delegate("),
        ("preToolUse.mcp", "Tool(Other"),
        ("postToolUse.bash.failed", "ToolResult("),
        ("postToolUseFailure", "ToolResult("),
        ("sessionStart", "SessionStart"),
        ("userPromptSubmitted", "Prompt("),
    ] {
        let bytes = payload(name);
        let found = format!("{:?}", CLIENT.parse(&bytes).unwrap().kind);
        assert!(found.starts_with(kind), "{name}: {found}");
        assert_eq!(CLIENT.refuse(&bytes, "no").is_some(), name.starts_with("pre"), "{name}");
    }
}

#[test]
fn a_call_that_is_cut_anywhere_is_refused() {
    let bytes = payload("preToolUse.bash");
    for length in 0..bytes.trim_ascii_end().len() {
        let cut = &bytes[..length];
        assert!(CLIENT.parse(cut).is_err());
        assert!(matches!(CLIENT.refuse(cut, "cut"), Some(Output::BlockOnStdout(_))));
    }
}

#[test]
fn the_bare_binary_does_not_block_a_foreign_call_with_our_events_name() {
    let event = br#"{"hook_event_name": "preToolUse", "cwd": ["a", "b"]}"#;
    assert_eq!(Client::WITHOUT_ARGS.refuse(event, "not valid"), None);
}

#[test]
fn a_subagent_counts_as_its_session_and_a_result_tells_its_exit_code() {
    let bytes = payload("preToolUse.bash.subagent");
    let event = CLIENT.parse(&bytes).unwrap();
    assert!(event.in_subagent && event.session.starts_with("9e6e9ec5"));
    let bytes = payload("postToolUse.bash.failed");
    let EventKind::ToolResult(result) = CLIENT.parse(&bytes).unwrap().kind else { panic!() };
    assert_eq!(result.exit_code, ExitCode::Told(3));
}

#[test]
fn a_reply_to_a_call_is_one_object_and_a_code_is_in_no_reason() {
    let bytes = payload("preToolUse.bash");
    let call = CLIENT.parse(&bytes).unwrap();
    let question = Question { heading: "why".into(), ..Question::default() };
    for action in [Action::Ask(question.into()), Action::Deny("why".into())] {
        let reply = Reply { notice: Some("note".into()), ..action.into() };
        let (Output::Stdout(text) | Output::BlockOnStdout(text)) = CLIENT.render(&call, reply)
        else {
            panic!()
        };
        assert_eq!(text.parse::<Value>().unwrap()["permissionDecisionReason"], "note\nwhy");
    }
    let bytes = payload("userPromptSubmitted");
    let reply = Action::Swallow("123456".into()).into();
    let Output::Stdout(text) = CLIENT.render(&CLIENT.parse(&bytes).unwrap(), reply) else {
        panic!()
    };
    let lines: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines[0], json!({"type": "progress", "message": "123456"}));
    assert!(lines[1]["decision"] == "block" && !lines[1].to_string().contains("123456"));
}

#[test]
fn an_mcp_tool_keeps_every_word_that_may_be_its_own() {
    let servers = ["ssh-mcp".to_owned()];
    assert_eq!(mcp::shared_name("ssh-mcp-read-file", &servers), "mcp__ssh-mcp__read-file");
    assert_eq!(mcp::shared_name("ssh-delete-list", &servers), "mcp__ssh__delete-list");
    let event = br#"{"sessionId": "a", "toolName": "ssh-exec", "toolArgs": {"command": "id"}}"#;
    assert!(matches!(CLIENT.parse(event).unwrap().kind, EventKind::Tool(Tool::Mcp(_))));
}

#[test]
fn the_command_line_tells_who_sends_the_prompts() {
    for (line, surface) in [
        ("copilot --yolo", Surface::Terminal),
        ("copilot --resume=1 -p hello", Surface::Headless),
        ("copilot --prompt=hello", Surface::Headless),
        ("copilot --acp", Surface::Host),
    ] {
        let words: Vec<_> = line.split(' ').map(String::from).collect();
        assert_eq!(process::surface_by(&words), surface, "{line}");
    }
}

#[test]
fn a_no_belongs_to_the_call_with_that_line_and_not_to_an_earlier_one() {
    let start = |id| {
        let data = json!({"toolCallId": id, "toolName": "bash", "arguments": {"command": "a"}});
        json!({"type": "tool.execution_start", "data": data})
    };
    let ran = json!({"type": "tool.execution_complete", "data": {"toolCallId": "1"}});
    let no = json!({"toolCallId": "2", "result": {"kind": "denied-interactively-by-user"}});
    let no = json!({"type": "permission.completed", "data": no});
    let before = format!("{}\n{ran}\n{}\n", start("1"), start("2"));
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{before}{no}\n")).unwrap();
    let ending =
        |line| transcript::ending(file.path(), before.len() as u64, &crate::id_start(line));
    assert_eq!(ending("a"), Some((Ending::Declined, None)));
    assert_eq!(ending("b"), None);
}
