//! MCP tools, which Copilot CLI names `SERVER-TOOL`. Both parts may hold dashes of their own.

use std::path::Path;

use anyhow::Result;
use judge::ssh::McpCall;
use serde_json::{Value, value::RawValue};

use super::switches::read_settings;
use crate::tool_input;

/// The call, if the tool is an MCP tool for ssh.
pub(super) fn call(
    name: &str,
    args: &RawValue,
    servers: impl FnOnce() -> Vec<String>,
) -> Result<Option<McpCall>> {
    if !McpCall::is_for_ssh(&format!("mcp__{name}")) {
        return Ok(None);
    }
    Ok(McpCall::of(&shared_name(name, &servers()), tool_input::input(args)?))
}

/// The name as the other clients and our settings write it. Of an unknown server, all that follows
/// the first dash counts as the tool, so that no word for a write is lost.
pub(super) fn shared_name(name: &str, servers: &[String]) -> String {
    let split = |server: &String| {
        let (server, rest) = name.split_at_checked(server.len()).filter(|it| it.0 == server)?;
        Some((server, rest.strip_prefix('-')?))
    };
    let known = servers.iter().filter_map(split).min_by_key(|(server, _)| server.len());
    let (server, tool) = known.or(name.split_once('-')).unwrap_or((name, ""));
    format!("mcp__{server}__{tool}")
}

/// The names of the user's servers and the project's.
pub(super) fn servers(folder: &Path, cwd: &Path) -> Vec<String> {
    let files =
        [folder.join("mcp-config.json"), cwd.join(".mcp.json"), cwd.join(".github/mcp.json")];
    let names = |config: Value| -> Vec<String> {
        let servers = config.get("mcpServers").and_then(Value::as_object);
        servers.into_iter().flat_map(|servers| servers.keys().cloned()).collect()
    };
    files.iter().map(|file| read_settings(file)).flat_map(names).collect()
}
