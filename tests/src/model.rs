//! A model API on loopback that follows scripts and keeps every request.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::Value;

use crate::wire::Api;

/// One answer of the model.
#[derive(Clone, Debug)]
pub enum Step {
    /// A call of the client's shell tool.
    Shell(String),
    /// A call of any tool. For Codex, a string is the input of a free-form tool such as
    /// `apply_patch`, and the name may be `NAMESPACE.NAME`.
    Tool(String, Value),
    /// Several calls in one answer.
    Together(Vec<Step>),
    /// Text, which ends the turn.
    Say(String),
}

impl Step {
    pub fn shell(line: impl Into<String>) -> Self {
        Self::Shell(line.into())
    }

    pub fn tool(name: &str, input: Value) -> Self {
        Self::Tool(name.into(), input)
    }
}

/// A script, and the prompt that starts it.
#[derive(Clone, Debug)]
pub struct Task {
    pub prompt: String,
    /// What the model says when the steps are used up.
    pub done: String,
}

#[derive(Default)]
struct State {
    scripts: Vec<(Task, VecDeque<Step>)>,
    requests: Vec<Value>,
}

/// Each request that offers tools gets the next step of the script whose prompt came last in
/// that conversation, so sessions and subagents do not take each other's steps.
#[derive(Clone)]
pub struct Model {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub(crate) fn start() -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let model = Self { url: format!("http://{}", server.server_addr()), state: Arc::default() };
        let serving = model.clone();
        thread::spawn(move || {
            server.incoming_requests().for_each(|request| serving.serve(request))
        });
        model
    }

    /// A script with a prompt of its own.
    pub fn task(&self, steps: impl IntoIterator<Item = Step>) -> Task {
        let number = self.state.lock().unwrap().scripts.len() + 1;
        self.when(&format!("Do task {number}."), steps)
    }

    /// A script that starts when a prompt, or a hook's added context, holds this text. It takes
    /// the place of an earlier one for the same text.
    pub fn when(&self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Task {
        let scripts = &mut self.state.lock().unwrap().scripts;
        let done = format!("Task {} is over.", scripts.len() + 1);
        let task = Task { prompt: prompt.into(), done };
        scripts.push((task.clone(), steps.into_iter().collect()));
        task
    }

    /// The body of every request so far.
    pub fn requests(&self) -> Vec<Value> {
        self.state.lock().unwrap().requests.clone()
    }

    /// Whether any request held this text, anywhere.
    pub fn saw(&self, text: &str) -> bool {
        let escaped = Value::from(text).to_string();
        let escaped = &escaped[1..escaped.len() - 1];
        self.requests().iter().any(|request| request.to_string().contains(escaped))
    }

    /// What the model was told of each tool call, in order.
    pub fn results(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let results = self.requests().iter().flat_map(crate::wire::results).collect::<Vec<_>>();
        results
            .into_iter()
            .filter(|(id, _)| seen.insert(id.clone()))
            .map(|(_, text)| text)
            .collect()
    }

    fn serve(&self, mut request: tiny_http::Request) {
        let body = serde_json::from_reader(request.as_reader()).unwrap_or(Value::Null);
        let mut state = self.state.lock().unwrap();
        let response = match Api::at(request.url()) {
            Some(api) => {
                let events = api.stream(state.next_step(&body), state.requests.len(), &body);
                let header = "Content-Type: text/event-stream".parse::<tiny_http::Header>();
                tiny_http::Response::from_string(events).with_header(header.unwrap())
            }
            None => tiny_http::Response::from_string("{}").with_status_code(404),
        };
        if !body.is_null() {
            state.requests.push(body);
        }
        // A client may hang up first.
        let _ = request.respond(response);
    }
}

impl State {
    fn next_step(&mut self, request: &Value) -> Step {
        let prompts = crate::wire::prompts(request);
        let offers_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        // Codex quotes the prompt when it asks for a title.
        let is_work = offers_tools && !prompts.contains("task title");
        let started = (self.scripts.iter_mut().filter(|_| is_work))
            .filter_map(|script| Some((prompts.rfind(&script.0.prompt)?, script)));
        match started.max_by_key(|(position, _)| *position) {
            Some((_, (task, steps))) => steps.pop_front().unwrap_or(Step::Say(task.done.clone())),
            None => Step::Say("Nothing to do.".into()),
        }
    }
}
