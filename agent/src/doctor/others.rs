//! Agents on the machine that do not run our hook.

use clients::finding::{Check, Finding};

use super::users::User;

struct Agent {
    name: &'static str,
    /// Only names that no other program is likely to have.
    programs: &'static [&'static str],
    /// What it makes in the home folder.
    folders: &'static [&'static str],
}

const fn agent(
    name: &'static str,
    programs: &'static [&'static str],
    folders: &'static [&'static str],
) -> Agent {
    Agent { name, programs, folders }
}

const AGENTS: &[Agent] = &[
    agent("OpenCode", &["opencode"], &[".config/opencode", ".local/share/opencode", ".opencode"]),
    agent("Cursor", &["cursor-agent", "cursor"], &[".cursor"]),
    agent("Windsurf", &["windsurf"], &[".codeium/windsurf"]),
    agent("Aider", &["aider"], &[".aider"]),
    agent("Amp", &[], &[".config/amp"]),
    agent("Cline", &["cline"], &[".cline"]),
    agent("Crush", &[], &[".config/crush"]),
    agent("Factory Droid", &[], &[".factory"]),
    agent("Goose", &[], &[".config/goose"]),
    agent("Kiro", &["kiro", "kiro-cli"], &[".kiro"]),
    agent("Qwen Code", &["qwen"], &[".qwen"]),
];

/// A warning for each, as a policy cannot mend it and a company may accept it.
pub(super) fn examine(user: &User) -> Vec<Finding> {
    let warning = |agent: &Agent| {
        let mut folders = agent.folders.iter().map(|folder| user.dirs.home.join(folder));
        let mut programs = if user.is_caller { agent.programs.iter() } else { [].iter() };
        let sign = folders
            .find(|it| it.is_dir())
            .or_else(|| programs.find_map(|it| which::which(it).ok()))?;
        Some(Check::OtherAgents.warning(
            format!(
                "{} is here ({}), and maisecrets does not protect it",
                agent.name,
                sign.display()
            ),
            "keep ssh keys away from it, or remove it",
        ))
    };
    AGENTS.iter().filter_map(warning).collect()
}
