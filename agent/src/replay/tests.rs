use clients::history;
use judge::text::join;
use serde_json::{Value, json};
use sys::testing::Home;

use super::*;

fn claude(session: &str, id: &str, line: &str) -> Value {
    let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": line}});
    json!({"type": "assistant", "sessionId": session, "cwd": "/p", "message": {"content": [call]}})
}

fn codex(id: &str, name: &str, arguments: Value) -> Value {
    let call = json!({"type": "function_call", "name": name, "call_id": id, "arguments": arguments.to_string()});
    json!({"type": "response_item", "payload": call})
}

fn replay(home: &Home, rows: &str) -> (Value, usize) {
    let rules = Rules::load(&home.dirs, Timestamp::MIN);
    let mut replay = Replay::new(&home.dirs, &rules);
    let broken = history::read(rows.as_bytes(), "file", |line| replay.add(line)).unwrap();
    (json!(replay.finish()), broken)
}

fn rows(rows: &[Value]) -> String {
    join(rows, "\n")
}

#[test]
fn it_counts_questions_by_session_and_names_what_would_save_them() {
    let home = Home::new();
    home.settings("ssh_autonomous_hosts = ['ops1']\nssh_protected_hosts = ['prod']");
    let (summary, _) = replay(
        &home,
        &rows(&[
            claude("a", "1", "ls"),
            claude("a", "2", "ssh web1 uptime"),
            claude("a", "3", "ssh ops1 reboot"),
            claude("b", "4", "ssh web1 ps aux"),
            claude("b", "5", "ssh web1 sudo journalctl"),
            claude("b", "6", "ssh prod reboot"),
            claude("b", "7", "ssh $H reboot"),
            // A resumed session repeats its calls.
            claude("c", "7", "ssh $H reboot"),
        ]),
    );
    let counts =
        ["lines", "reads", "allowed", "questions"].map(|key| summary[key].as_u64().unwrap());
    assert_eq!(counts, [7, 1, 1, 4]);
    let sessions = summary["sessions"].as_array().unwrap().iter();
    assert_eq!(
        json!(sessions.map(|it| [&it["id"], &it["questions"]]).collect::<Vec<_>>()),
        json!([["b", 4], ["a", 0]])
    );
    assert_eq!(summary["hosts"], json!([{"add": ["web1"], "saves": 2}]));
    assert_eq!(
        summary["profiles"],
        json!([
            {"add": ["status", "logs", "sudo"], "saves": 2},
            {"add": ["status"], "saves": 1},
            {"add": ["logs", "sudo"], "saves": 1},
        ])
    );
}

#[test]
fn it_names_the_path_that_would_make_a_look_at_a_file_a_read() {
    let lines = ["cat /etc/app.conf", "cd /etc && head app.conf", "cat /etc/shadow"];
    let lines = lines.map(|line| claude("a", line, &format!("ssh web1 '{line}'")));
    let (summary, _) = replay(&Home::new(), &rows(&lines));
    assert_eq!(summary["paths"], json!([{"add": ["/etc/app.conf"], "saves": 2}]));
    assert_eq!(summary["profiles"], json!([{"add": ["files"], "saves": 2}]));
}

#[test]
fn each_form_of_a_codex_call_is_read_in_its_folder() {
    let home = Home::new();
    home.write("project/sub/deploy.sh", "ssh web1 reboot");
    let (summary, _) = replay(
        &home,
        &rows(&[
            json!({"type": "session_meta", "payload": {"id": "s", "cwd": home.project}}),
            codex("1", "exec_command", json!({"cmd": "sh deploy.sh", "workdir": "sub"})),
            codex("2", "shell", json!({"command": ["bash", "-lc", "ssh web1 'rm x'"]})),
            codex("3", "shell_command", json!({"command": "sh deploy.sh"})),
            codex("4", "other_tool", json!({"cmd": "ssh web1 reboot"})),
        ]),
    );
    let session = &summary["sessions"][0];
    assert_eq!(
        json!([session["client"], session["id"], session["lines"], session["questions"]]),
        json!(["codex", "s", 3, 2])
    );
}

#[test]
fn a_broken_row_is_counted_and_loses_no_other() {
    let [first, last] = ["1", "2"].map(|id| claude("a", id, "ssh web1 reboot"));
    let (summary, broken) =
        replay(&Home::new(), &format!("\u{feff}{first}\r\n\r\n{{\"cut\r\n{last}"));
    assert_eq!((summary["questions"].as_u64(), broken), (Some(2), 1));
}
