//! A program that embeds Claude Code, as an SDK, an IDE or the desktop app does.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
};

use serde_json::{Value, json};

use crate::run::PATIENCE;

/// Talks stream-json to the client, which ends when this is dropped.
pub struct Host {
    child: Child,
    messages: Receiver<Value>,
}

/// What the host got for one prompt.
#[derive(Debug, Default)]
pub struct Turn {
    /// The reason of each permission request.
    pub questions: Vec<String>,
    /// Every other message, as JSON.
    pub shown: String,
}

impl Host {
    pub(crate) fn start(command: &mut Command) -> Self {
        command.args(["--input-format", "stream-json", "--output-format", "stream-json"]);
        command.args(["--verbose", "--permission-prompt-tool", "stdio"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            lines
                .filter_map(|line| serde_json::from_str(&line).ok())
                .try_for_each(|it| sender.send(it))
        });
        Self { child, messages }
    }

    /// Sends a prompt, and answers No to each question.
    pub fn send(&mut self, prompt: &str) -> Turn {
        self.prompt(prompt);
        self.next_turn()
    }

    /// Waits for a turn, such as a scheduled one, and answers No to each question.
    pub fn next_turn(&mut self) -> Turn {
        self.turn(&json!({"behavior": "deny", "message": "The user said no."}))
    }

    /// Sends a prompt, and answers Yes to each question.
    pub fn approve(&mut self, prompt: &str) -> Turn {
        self.prompt(prompt);
        self.turn(&json!({"behavior": "allow", "updatedInput": {}}))
    }

    fn prompt(&mut self, prompt: &str) {
        self.write(&json!({"type": "user", "message": {"role": "user", "content": prompt}}));
    }

    fn turn(&mut self, answer: &Value) -> Turn {
        let mut turn = Turn::default();
        loop {
            let message = self.messages.recv_timeout(PATIENCE);
            let message = message.unwrap_or_else(|error| panic!("{error}: {turn:#?}"));
            if message["request"]["subtype"] == "can_use_tool" {
                let reason = message["request"]["decision_reason"].as_str();
                turn.questions.push(reason.unwrap_or_default().into());
                self.write(&json!({"type": "control_response", "response": {
                    "subtype": "success", "request_id": message["request_id"], "response": answer,
                }}));
                continue;
            }
            turn.shown += &format!("{message}\n");
            if message["type"] == "result" {
                return turn;
            }
        }
    }

    fn write(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // At the end of its input the client saves the transcript and exits.
        drop(self.child.stdin.take());
        crate::eventually(|| self.child.try_wait().ok().flatten());
        let _ = self.child.kill();
    }
}
