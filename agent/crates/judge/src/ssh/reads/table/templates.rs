//! Whether an output format keeps to an object's state. The whole object holds its environment.

/// How the fields that Docker may show start. The later ones occur only inside the earlier.
const DOCKER_FIELDS: &[&str] = &[
    "State", "NetworkSettings", "Mounts", "Id", "ID", "Name", "Image", "Created", "RestartCount",
    "Platform", "Driver", "LogPath", "Size", "Architecture", "Os", "RepoTags", "RepoDigests",
    "Config.Image", "Config.Hostname", "Config.User", "Config.WorkingDir", "Config.ExposedPorts",
    "HostConfig.RestartPolicy", "HostConfig.NetworkMode", "HostConfig.PortBindings",
    "HostConfig.Binds", "HostConfig.Memory", "HostConfig.MemorySwap", "HostConfig.NanoCpus",
    "HostConfig.Privileged", "HostConfig.Runtime", "HostConfig.LogConfig.Type", "Mountpoint",
    "Aliases", "Destination", "End", "ExitCode", "Gateway", "HostIp", "HostPort", "IPAddress",
    "MacAddress", "Mode", "NetworkID", "Output", "RW", "Source", "Start", "Status", "Type",
];

/// For a Go template such as `{{json .State.Health}}`. The format `json` shows everything.
pub(super) fn shows_docker_state(format: &str) -> bool {
    let is_harmless =
        |after: &str| after.split_once("}}").is_some_and(|(action, _)| is_harmless_action(action));
    format.contains("{{") && format.split("{{").skip(1).all(is_harmless)
}

fn is_harmless_action(action: &str) -> bool {
    // With these, we could be wrong about where a string or the action ends.
    let is_clear = action.matches('"').count().is_multiple_of(2)
        && !action.contains(['`', '\'', '*'])
        && !action.contains("\\\"");
    let code = action.split('"').step_by(2);
    let mut words =
        code.flat_map(|it| it.split(|c: char| !c.is_ascii_alphanumeric() && !"._$".contains(c)));
    is_clear && words.all(is_harmless_word)
}

/// `.` and `$` are the whole object. A variable holds only what a checked field gave it.
fn is_harmless_word(word: &str) -> bool {
    let is_under = |path: &str, field: &str| {
        path.strip_prefix(field).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    match word.strip_prefix("$.").or(word.strip_prefix('.')) {
        Some(path) => DOCKER_FIELDS.iter().any(|field| is_under(path, field)),
        None if word.starts_with('$') => word.rfind('$') == Some(0) && word != "$",
        // A number can run into what follows it.
        None => !word.contains(['.', '$']),
    }
}

/// For the value of kubectl's `-o`.
pub(super) fn shows_kubernetes_state(output: &str) -> bool {
    match output.split_once('=') {
        Some(("custom-columns", columns)) => columns
            .split(',')
            .all(|column| column.split_once(':').is_some_and(|(_, path)| is_harmless_path(path))),
        Some(("jsonpath", template)) => template
            .split('{')
            .skip(1)
            .all(|after| after.split_once('}').is_some_and(|(step, _)| is_harmless_step(step))),
        _ => matches!(output, "wide" | "name"),
    }
}

fn is_harmless_step(step: &str) -> bool {
    let text = step.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    match text {
        Some(text) => !text.contains('"') && !text.ends_with('\\'),
        None => {
            matches!(step, "end" | "range .items[*]")
                || is_harmless_path(step.trim_start_matches("range "))
        }
    }
}

fn is_harmless_path(path: &str) -> bool {
    const STARTS: &[&str] = &[
        "status.", "metadata.name", "metadata.labels", "metadata.creationTimestamp", "spec.taints",
        "spec.ports",
    ];
    const ENDS: &[&str] = &[
        ".name", ".image", ".nodeName", ".replicas", ".type", ".clusterIP", ".port", ".cpu",
        ".memory", ".resources", ".host",
    ];
    let in_list = path.strip_prefix(".items[").and_then(|it| it.split_once(']'));
    let field = in_list.map_or(path, |(_, field)| field).trim_start_matches('.');
    let is_one_path = !path.contains(|c: char| c.is_whitespace() || c == '$')
        && path.matches('"').count().is_multiple_of(2);
    is_one_path
        && (STARTS.iter().any(|start| field.starts_with(start))
            || ENDS.iter().any(|end| field.ends_with(end)))
}
