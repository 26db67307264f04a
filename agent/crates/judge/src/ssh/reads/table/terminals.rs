//! The sessions of terminal multiplexers, and what their screens show.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["tmux"])
        .verbs(&[verb(&[
            "ls", "list-sessions", "lsw", "list-windows", "lsp", "list-panes", "lsc",
            "list-clients", "has", "has-session",
        ])
        .after(SERVER)])
        .options(&[flags(Plain, &["-a", "-s"]), valued(Plain, &["-t"]), valued(Text, &["-F"])])
        .when(runs_nothing_else)
        .examples("tmux list-windows -a -F '#{window_name}'", "tmux ls -F '#(id)'"),
    // Without `-p`, it fills a buffer.
    app_logs(&["tmux"])
        .verbs(&[verb(&["capture-pane", "capturep"]).after(SERVER)])
        .options(&[
            flags(Needed, &["-p"]),
            flags(Plain, &["-a", "-C", "-e", "-J", "-N", "-q", "-T"]),
            valued(Plain, &["-E", "-S", "-t"]),
        ])
        .when(runs_nothing_else)
        .examples("tmux capture-pane -p -t app -S -200", "tmux capture-pane -p -t 'app;'"),
    status(&["screen"])
        .options(&[flags(Needed, &["-list", "-ls"])])
        .syntax(WholeWords)
        .examples("screen -ls", "screen -wipe"),
    status(&["zellij"])
        .verbs(&[verb(&["list-sessions", "ls"])])
        .options(&[flags(Plain, &["-n", "-s"])])
        .examples("zellij list-sessions", "zellij kill-all-sessions"),
];

const SERVER: List = &[valued(Plain, &["-L"])];

/// A word that ends in `;` starts another command, and many values are formats.
fn runs_nothing_else(tmux: &Parsed<Role>) -> bool {
    let mut values = tmux.options.iter().flat_map(|option| &option.value);
    values.all(|value| !value.text.ends_with(';') && is_plain_format(&value.text))
}

/// It has only variables, as `#S` and `#{pane_pid}`. `#(…)` runs a command, and a modifier can
/// build one.
fn is_plain_format(format: &str) -> bool {
    format.split('#').skip(1).all(|after| match after.strip_prefix('{') {
        Some(inside) => inside.split_once('}').is_some_and(|(name, _)| is_tmux_variable(name)),
        None => after.starts_with(|c: char| c.is_ascii_uppercase()),
    })
}

/// tmux looks up a name that it does not know in the environment.
fn is_tmux_variable(name: &str) -> bool {
    const PROPERTIES: &[&str] = &[
        "active", "activity", "attached", "created", "current_command", "current_path", "dead",
        "dead_status", "flags", "group", "height", "id", "index", "last_attached", "layout",
        "name", "panes", "path", "pid", "session", "start_command", "title", "tty", "width",
        "windows",
    ];
    match name.split_once('_') {
        Some(("session" | "window" | "pane" | "client", property)) => {
            PROPERTIES.contains(&property)
        }
        _ => matches!(name, "history_limit" | "history_size" | "host" | "pid" | "version"),
    }
}
