//! What is still to do before a value can go to one host. It changes no setting.

use std::env;

use clients::{Client, SandboxNeeds, SandboxSupport, setup::Places};
use judge::text::{join, printable};
use policy_schema::Host;
use sys::{SshConfig, dirs::Dirs};

use super::{Placeholder, login, route};

pub(crate) const SSH_SHUT_IN: &str =
    "ordinary ssh and git over ssh may not connect from the sandbox";

pub(crate) fn for_host(dirs: &Dirs, host: &Host, placeholder: &Placeholder) -> String {
    let of_client = |(client, support)| {
        lines(dirs, client, support, host, placeholder)
            .unwrap_or_else(|why| vec![format!("No value can go to {host}: {why}.")])
    };
    let text = join(Client::with_sandbox().flat_map(of_client), "\n");
    join(text.lines().map(printable), "\n")
}

fn lines(
    dirs: &Dirs,
    client: Client,
    support: &SandboxSupport,
    host: &Host,
    placeholder: &Placeholder,
) -> Result<Vec<String>, String> {
    if !cfg!(unix) {
        return Err("this system has no route for values".into());
    }
    let config = SshConfig::default();
    let (name, port) = route::destination(&config, host)?;
    let login = login::files(dirs, &config, host, (&name, port))?;
    let cwd = env::current_dir().ok();
    let sandbox = (support.load)(&Places::own(&dirs.home), cwd.as_deref(), None);
    let lacks =
        sandbox.lacks(&SandboxNeeds { name: &name, port, files: &login.files, home: &dirs.home });
    let obstacles = [lacks.obstacles, login.obstacles, missing_programs(support)].concat();

    let mut lines = Vec::new();
    let item = |text: &String| format!("- {text}");
    if let Some(paste) = lacks.paste {
        lines.push(format!("For {host}, {client}'s sandbox still needs:"));
        lines.extend(lacks.settings.iter().map(item).chain([paste]));
    }
    if !obstacles.is_empty() {
        lines.push(format!("No value can go to {host} while:"));
        lines.extend(obstacles.iter().map(item));
    }
    if lines.is_empty() {
        lines.push(format!("{client}'s sandbox lacks nothing for {host}."));
    }
    lines.extend(sandbox.ssh_remedy().map(|remedy| format!("Note: {SSH_SHUT_IN}; {remedy}.")));
    let user = host.user().map(|user| format!("{user}@")).unwrap_or_default();
    let port = host.port().map(|port| format!("-p {port} ")).unwrap_or_default();
    lines.push(format!(
        "Give the agent the placeholder. It can send the value with:\n  \
         printf '%s' {placeholder} | ssh {port}{user}{} 'grep -F -f - FILE'",
        host.name()
    ));
    Ok(lines)
}

fn missing_programs(support: &SandboxSupport) -> Vec<String> {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_missing = |program: &&&str| {
        cfg!(target_os = "linux") && !env::split_paths(&path).any(|it| it.join(program).is_file())
    };
    let missing = support.linux_programs.iter().filter(is_missing);
    missing.map(|program| format!("{program} is not installed, and the sandbox needs it")).collect()
}
