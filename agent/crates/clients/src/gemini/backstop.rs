//! An admin policy for Gemini CLI. Unlike a hook, no setting of a user's switches it off.

use super::{SHELL_TOOL, managed_folder};
use crate::setup::System;

pub(super) fn file(system: System) -> String {
    system.join(managed_folder(system), &["policies", "maisecrets.toml"])
}

/// It cannot tell a read from a write, and sees nothing that a script does. The client drops a
/// pattern in which a quantifier follows a group.
pub(super) fn policy() -> String {
    format!(
        r#"# From maisecrets. Gemini CLI asks before each line that names one of these programs, reads
# included, also in YOLO mode and with hooks switched off. Without a person it refuses the line.
# This outranks the rules of users: where theirs deny such a line, it asks.
[[rule]]
toolName = "{SHELL_TOOL}"
argsPattern = '"command":"(?:[^\x00]*[^\w.-]|[^\x00]*\\[nt]|)(?:ssh|scp|sftp|rsync|sshpass|autossh|mosh|ssh-copy-id)(?:[ "\\]|\.exe)'
decision = "ask_user"
priority = 0
"#
    )
}
