//! What is installed, and in which version.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["node", "npm", "nginx", "docker", "git", "php"])
        .options(&[flags(Needed, &["--version", "-v", "-V"])])
        .syntax(WholeWords)
        .examples("node --version", "node -v a.js"),
    // To these, `-v` means something else.
    status(&[
        "python", "python3", "pip", "pip3", "ruby", "rustc", "cargo", "java", "gcc", "nvcc", "uv",
        "psql",
    ])
    .options(&[flags(Needed, &["--version", "-V"])])
    .examples("python3 -V", "echo 'drop table a' | psql -v -V"),
    status(&["dpkg"])
        .options(&[flags(Needed, &["-l", "-s", "-L", "--list", "--status", "--listfiles"])])
        .syntax(Leading)
        .operands(Names)
        .examples("dpkg -l nginx", "dpkg -l -i a.deb"),
    status(&["apt"])
        .verbs(&[verb(&["list"])])
        .options(&[flags(
            Plain,
            &["-a", "--all-versions", "--installed", "--upgradable", "--upgradeable"],
        )])
        .operands(Names)
        .examples("apt list --installed", "apt install list"),
    status(&["rpm"])
        .options(&[
            flags(Needed, &["-q", "--query"]),
            flags(Plain, &["-a", "-i", "-l", "--all", "--info", "--last", "--list"]),
        ])
        .operands(Names)
        .when(only_queries)
        .examples("rpm -qa", "rpm -q --pipe=reboot a"),
    status(&["pip", "pip3"])
        .verbs(&[verb(&["list", "freeze"])])
        .options(&[valued(Plain, &["--format"])])
        .examples("pip list", "pip list --log a"),
];

/// Before `-q`, `-i` means to install. An operand's macros can run a command, and a URL is fetched.
fn only_queries(rpm: &Parsed<Role>) -> bool {
    let mut before_query = rpm.options.iter().take_while(|option| option.role != Some(Needed));
    before_query.all(|option| option.name != "-i")
        && !rpm.operands.iter().any(|name| name.text.contains('%') || name.text.contains("://"))
}
