//! A connection's name, by the program that made it. Its remote line often tells a person little.

use shell::program_name;

/// The tools that start ssh, by how their program's name begins.
const TOOLS: [&str; 8] =
    ["ansible", "docker", "podman", "borg", "restic", "unison", "vagrant", "nixos-rebuild"];

/// `line` is the remote line, and `ancestors` the words of the processes above ssh.
pub(super) fn name<'a>(
    line: &str,
    ancestors: impl Iterator<Item = &'a [String]>,
) -> Option<String> {
    let words: Vec<_> = line.split_whitespace().collect();
    match words.as_slice() {
        ["git-receive-pack", ..] | ["git", "receive-pack", ..] => return Some("git push".into()),
        ["git-upload-pack", ..] | ["git", "upload-pack", ..] => return Some("git fetch".into()),
        ["rsync", "--server", "--sender", .., path] => {
            return Some(format!("rsync download from {path}"));
        }
        ["rsync", "--server", .., path] => return Some(format!("rsync upload to {path}")),
        _ => {}
    }
    // A tool in Python or Ruby is its interpreter's first argument.
    let mut programs = ancestors.flat_map(|words| words.iter().take(2)).map(|it| program_name(it));
    programs
        .find_map(|program| TOOLS.into_iter().find(|it| program.starts_with(it)))
        .map(Into::into)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_connection_is_named_by_its_remote_line_or_its_tool() {
        for (line, parent, expected) in [
            ("git-receive-pack 'a.git'", "git push", Some("git push")),
            ("rsync --server -vlogDtpr . /srv/app", "rsync -a", Some("rsync upload to /srv/app")),
            ("/bin/sh -c 'echo ~'", "python3 /usr/bin/ansible-playbook a.yml", Some("ansible")),
            ("docker system dial-stdio", "docker -H ssh://web1 ps", Some("docker")),
            ("reboot", "python3 job.py", None),
        ] {
            let parent = shlex::split(parent).unwrap();
            assert_eq!(super::name(line, [&parent[..]].into_iter()).as_deref(), expected);
        }
    }
}
