//! The shell lines in Codex's transcript.

use serde_json::Value;

use crate::clients::history::{PastLine, PastSession, text};

pub(super) fn lines(row: &Value, session: &mut PastSession) -> Vec<PastLine> {
    Vec::from_iter(line(row, session))
}

/// The line in a row, if any. Other rows say which session and folder the later ones belong to.
fn line(row: &Value, session: &mut PastSession) -> Option<PastLine> {
    let payload = row.get("payload")?;
    if let Some(kind @ ("session_meta" | "turn_context")) = text(row, "/type") {
        if kind == "session_meta" {
            session.id = text(payload, "/session_id").or(text(payload, "/id"))?.into();
        }
        session.cwd = text(payload, "/cwd")?.into();
        return None;
    }
    let input = match (text(payload, "/type")?, text(payload, "/name")) {
        ("function_call", Some("exec_command" | "shell_command" | "shell" | "container.exec")) => {
            serde_json::from_str(text(payload, "/arguments")?).ok()?
        }
        ("local_shell_call", _) => payload.get("action")?.clone(),
        _ => return None,
    };
    let line = match input.get("cmd").or(input.get("command"))? {
        Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok()?,
        line => line.as_str()?.into(),
    };
    let folder = text(&input, "/workdir").or(text(&input, "/working_directory"));
    let cwd = folder.map_or_else(|| session.cwd.clone(), |folder| session.cwd.join(folder));
    Some(PastLine {
        id: text(payload, "/call_id").unwrap_or_default().into(),
        session: PastSession { cwd, ..session.clone() },
        time: text(row, "/timestamp").and_then(|time| time.parse().ok()),
        line,
        dialect: super::DIALECT,
    })
}
