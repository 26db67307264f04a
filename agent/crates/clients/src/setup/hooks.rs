//! The table of hooks, in the shape that clients share: event, group, handler.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{System, json};
use crate::Client;

/// Our group for each event.
pub(crate) type Hooks = Map<String, Value>;

/// How a client starts the hook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Launch {
    pub system: System,
    pub binary: String,
    pub user_dir: Option<String>,
    pub machine_dir: Option<String>,
}

impl Launch {
    pub(crate) fn args(&self, client: Client) -> Vec<&str> {
        let mut args = vec!["hook", "--client", client.id()];
        for (option, dir) in [("--user-dir", &self.user_dir), ("--machine-dir", &self.machine_dir)]
        {
            args.extend(dir.iter().flat_map(|dir| [option, dir]));
        }
        args
    }

    /// What a handler starts, if it is ours: from any path, so that a moved binary is recognised.
    pub(crate) fn of(handler: &Value) -> Option<Self> {
        let command = handler.get("command")?.as_str()?;
        // Further lines are a wrapper around the hook that the first one names.
        let command = match command.split_once('\n') {
            Some((first, _)) if first.starts_with(WINDOWS_CALL) => first,
            Some((first, _)) => first.strip_prefix(WRAPPED).unwrap_or(command),
            None => command,
        };
        let words: Vec<String> = match (handler.get("args"), command.strip_prefix(WINDOWS_CALL)) {
            (Some(args), _) => {
                let args = args.as_array()?.iter().filter_map(Value::as_str);
                [command].into_iter().chain(args).map(Into::into).collect()
            }
            (None, Some(line)) => shlex::split(&line.replace('\\', r"\\"))?,
            (None, None) => shlex::split(command)?,
        };
        let [binary, hook, client, name, ..] = words.as_slice() else { return None };
        let program = binary.rsplit(['/', '\\']).next()?;
        let ours = program.to_ascii_lowercase().starts_with("maisecrets")
            && [hook, client] == ["hook", "--client"]
            && Client::with_id(name).is_some();
        let option = |name| words.iter().skip_while(|word| *word != name).nth(1).cloned();
        ours.then(|| Self {
            system: System::THIS,
            binary: binary.clone(),
            user_dir: option("--user-dir"),
            machine_dir: option("--machine-dir"),
        })
    }

    /// As a line for a shell.
    pub(crate) fn line(&self, client: Client) -> Result<String> {
        let words = [self.binary.as_str()].into_iter().chain(self.args(client));
        if self.system != System::Windows {
            return Ok(shlex::try_join(words)?);
        }
        let quote =
            |word: &str| if word.contains(':') { format!("\"{word}\"") } else { word.into() };
        Ok(format!("{WINDOWS_CALL}{}", words.map(quote).collect::<Vec<_>>().join(" ")))
    }
}

/// Hands the hook's words to the shell code in the next lines.
pub(crate) const WRAPPED: &str = "set -- ";
/// Starts a quoted path in cmd and in PowerShell alike.
const WINDOWS_CALL: &str = "cmd /d /c call ";

/// One group for each event. Only a tool call is blocked when the hook fails: on the other events
/// that would block every prompt.
pub(crate) fn groups(
    client: Client,
    events: &[&str],
    tools: Option<&str>,
    handler: &Value,
) -> Hooks {
    let group = |event: &str| {
        let (mut group, mut handler) =
            (Map::new(), handler.as_object().cloned().unwrap_or_default());
        if client.0.events.tool_calls.contains(&event) {
            group.extend(tools.map(|tools| ("matcher".into(), tools.into())));
            handler.insert("onFailure".into(), "block".into());
        }
        group.insert("hooks".into(), json!([handler]));
        Value::Object(group)
    };
    events.iter().map(|&event| (event.into(), group(event))).collect()
}

/// Every handler that settings have for an event, with its group.
pub(crate) fn handlers<'s>(
    settings: &'s Value,
    event: &str,
) -> impl Iterator<Item = (&'s Value, &'s Value)> + use<'s> {
    let items = |list: Option<&'s Value>| list.and_then(Value::as_array).into_iter().flatten();
    items(settings.get("hooks").and_then(|hooks| hooks.get(event)))
        .flat_map(move |group| items(group.get("hooks")).map(move |handler| (group, handler)))
}

/// How settings start our hook before a tool call, if they do.
pub(crate) fn launch(client: Client, settings: &Value) -> Option<Launch> {
    let events = client.0.events.tool_calls.iter();
    events.flat_map(|event| handlers(settings, event)).find_map(|(_, handler)| Launch::of(handler))
}

/// Makes `wanted` our only hooks. A group keeps its place, because a client may tie the user's trust in
/// every hook to its position.
pub(crate) fn set(settings: &mut Value, mut wanted: Hooks) -> Result<()> {
    let events = settings.get_mut("hooks").and_then(Value::as_object_mut).into_iter().flatten();
    for (event, groups) in events {
        let Some(groups) = groups.as_array_mut() else { continue };
        groups.retain_mut(|group| {
            let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
                return true;
            };
            let ours = handlers.extract_if(.., |handler| Launch::of(handler).is_some()).count();
            if ours == 0 || !handlers.is_empty() {
                return true;
            }
            wanted.shift_remove(event).map(|wanted| *group = wanted).is_some()
        });
    }
    for (event, group) in wanted {
        json::list(settings, &["hooks", &event])?.push(group);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::codex;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_shell_line_is_read_back_with_its_paths(folder in "[a-c '\"$\\\\#é;*\n]{0,8}") {
            let launch = Launch {
                system: System::Linux,
                binary: format!("/{folder}/maisecrets"),
                user_dir: Some(format!("/{folder}")),
                machine_dir: None,
            };
            let read = Launch::of(&json!({"command": launch.line(codex::CLIENT).unwrap()}));
            prop_assert_eq!(read, Some(Launch { system: System::THIS, ..launch }));
        }
    }

    #[test]
    fn a_windows_line_is_read_back_with_its_paths() {
        let binary = r"C:\Program Files\maisecrets\maisecrets.exe";
        let launch = Launch {
            system: System::Windows,
            binary: binary.into(),
            user_dir: None,
            machine_dir: None,
        };
        let line = launch.line(codex::CLIENT).unwrap();
        assert_eq!(line, format!("cmd /d /c call \"{binary}\" hook --client codex"));
        assert_eq!(Launch::of(&json!({"command": line})).unwrap().binary, binary);
    }

    #[test]
    fn a_hook_that_only_resembles_ours_is_not_ours() {
        for command in ["other hook --client codex", "echo maisecrets hook", "maisecrets status"] {
            assert_eq!(Launch::of(&json!({"command": command})), None, "{command}");
        }
    }
}
