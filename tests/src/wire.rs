//! The four model APIs, as far as the clients need them.

use serde_json::{Value, json};

use crate::Step;

#[derive(Clone, Copy)]
pub(crate) enum Api {
    /// Claude Code's.
    Messages,
    /// Codex's.
    Responses,
    /// Copilot CLI's.
    Chat,
    /// Gemini CLI's.
    Contents,
}

impl Api {
    pub(crate) fn at(url: &str) -> Option<Self> {
        match url.split('?').next() {
            Some("/v1/messages") => Some(Self::Messages),
            Some("/v1/responses") => Some(Self::Responses),
            Some(path) if path.ends_with("/chat/completions") => Some(Self::Chat),
            Some(path) if path.ends_with(":streamGenerateContent") => Some(Self::Contents),
            _ => None,
        }
    }

    /// A step as server-sent events.
    pub(crate) fn stream(self, step: Step, number: usize, request: &Value) -> String {
        let events = match self {
            Self::Messages => message(step, number, &request["model"]),
            Self::Responses => response(step, number),
            Self::Chat => return format!("data: {}\n\ndata: [DONE]\n\n", chunk(step, number)),
            Self::Contents => return format!("data: {}\n\n", candidate(step, number)),
        };
        let event = |data: &Value| format!("event: {}\ndata: {data}\n\n", text(&data["type"]));
        events.iter().map(event).collect()
    }
}

fn message(step: Step, number: usize, model: &Value) -> Vec<Value> {
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let stop = if matches!(step, Step::Say(_)) { "end_turn" } else { "tool_use" };
    let mut events = vec![json!({"type": "message_start", "message": {
        "id": format!("msg_{number}"), "type": "message", "role": "assistant",
        "model": model, "content": [], "usage": usage,
    }})];
    for (index, part) in parts(step).into_iter().enumerate() {
        let (block, delta) = match part {
            Step::Shell(line) => tool_use(number, index, "Bash", &json!({"command": line})),
            Step::Tool(name, input) => tool_use(number, index, &name, &input),
            Step::Say(text) => {
                (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))
            }
            Step::Together(_) => unreachable!(),
        };
        events.extend([
            json!({"type": "content_block_start", "index": index, "content_block": block}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
            json!({"type": "content_block_stop", "index": index}),
        ]);
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn tool_use(number: usize, index: usize, name: &str, input: &Value) -> (Value, Value) {
    let id = format!("toolu_{index:04}{number:020}");
    let block = json!({"type": "tool_use", "id": id, "name": name, "input": {}});
    (block, json!({"type": "input_json_delta", "partial_json": input.to_string()}))
}

fn response(step: Step, number: usize) -> Vec<Value> {
    let call = |index: usize, name: &str, input: Value| {
        let mut item = match input {
            Value::String(input) => json!({"type": "custom_tool_call", "input": input}),
            input => json!({"type": "function_call", "arguments": input.to_string()}),
        };
        item["call_id"] = format!("call_{number}_{index}").into();
        item["name"] = name.into();
        if let Some((namespace, name)) = name.split_once('.') {
            (item["namespace"], item["name"]) = (namespace.into(), name.into());
        }
        item
    };
    let item = |(index, part)| match part {
        // Codex would otherwise move on while a slow command still runs.
        Step::Shell(line) => {
            call(index, "exec_command", json!({"cmd": line, "yield_time_ms": 30_000}))
        }
        Step::Tool(name, input) => call(index, &name, input),
        Step::Say(text) => json!({
            "type": "message", "role": "assistant", "id": format!("msg_{number}"),
            "content": [{"type": "output_text", "text": text}],
        }),
        Step::Together(_) => unreachable!(),
    };
    let response = json!({"id": format!("resp_{number}")});
    let items = parts(step).into_iter().enumerate().map(item);
    let mut events = vec![json!({"type": "response.created", "response": response})];
    events.extend(items.map(|item| json!({"type": "response.output_item.done", "item": item})));
    events.push(json!({"type": "response.completed", "response": response}));
    events
}

fn chunk(step: Step, number: usize) -> Value {
    let (mut calls, mut said) = (Vec::new(), String::new());
    for (index, part) in parts(step).into_iter().enumerate() {
        let (name, input) = match part {
            Step::Shell(line) => ("bash".into(), json!({"command": line, "description": "work"})),
            Step::Tool(name, input) => (name, input),
            Step::Say(text) => {
                said += &text;
                continue;
            }
            Step::Together(_) => unreachable!(),
        };
        calls.push(json!({
            "index": index, "id": format!("call_{number}_{index}"), "type": "function",
            "function": {"name": name, "arguments": input.to_string()},
        }));
    }
    let (delta, reason) = match calls.is_empty() {
        true => (json!({"role": "assistant", "content": said}), "stop"),
        false => (json!({"role": "assistant", "tool_calls": calls}), "tool_calls"),
    };
    json!({
        "id": format!("chat_{number}"), "object": "chat.completion.chunk", "created": 1,
        "model": "mock", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    })
}

fn candidate(step: Step, number: usize) -> Value {
    let part = |(index, part)| {
        let (name, args) = match part {
            Step::Shell(line) => ("run_shell_command".into(), json!({"command": line})),
            Step::Tool(name, input) => (name, input),
            Step::Say(text) => return json!({"text": text}),
            Step::Together(_) => unreachable!(),
        };
        json!({"functionCall": {"id": format!("call_{number}_{index}"), "name": name, "args": args}})
    };
    let parts: Vec<_> = parts(step).into_iter().enumerate().map(part).collect();
    json!({
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    })
}

fn parts(step: Step) -> Vec<Step> {
    match step {
        Step::Together(steps) => steps.into_iter().flat_map(parts).collect(),
        step => vec![step],
    }
}

/// All that a conversation told the model, apart from tools' results.
pub(crate) fn prompts(request: &Value) -> String {
    let is_told =
        |turn: &&Value| !matches!(turn["role"].as_str(), Some("assistant" | "model" | "tool"));
    turns(request)
        .filter(is_told)
        .map(|turn| text(&turn["content"]) + &text(&turn["parts"]))
        .collect()
}

/// Each tool's result, with the id of its call.
pub(crate) fn results(request: &Value) -> Vec<(String, String)> {
    let blocks = turns(request)
        .flat_map(|turn| list(&turn["content"]).chain(list(&turn["parts"])).chain([turn]));
    let result = |block: &Value| match block["type"].as_str().unwrap_or_default() {
        _ if block["role"] == "tool" => {
            Some((text(&block["tool_call_id"]), text(&block["content"])))
        }
        _ if let Some(result) = block.get("functionResponse") => {
            let response = &result["response"];
            Some((text(&result["id"]), text(&response["output"]) + &text(&response["error"])))
        }
        "tool_result" => Some((text(&block["tool_use_id"]), text(&block["content"]))),
        "function_call_output" | "custom_tool_call_output" => {
            Some((text(&block["call_id"]), text(&block["output"])))
        }
        _ => None,
    };
    blocks.filter_map(result).collect()
}

fn turns(request: &Value) -> impl Iterator<Item = &Value> {
    list(&request["messages"]).chain(list(&request["input"])).chain(list(&request["contents"]))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Content is a string or a list of blocks.
fn text(content: &Value) -> String {
    let blocks = list(content).filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect()
}
