//! What the package managers have installed.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["rpm"])
        .options(&[
            flags(Needed, &["-q", "--query"]),
            flags(
                Plain,
                &[
                    "-a", "-c", "-d", "-f", "-i", "-l", "-R", "--all", "--changelog",
                    "--configfiles", "--docfiles", "--file", "--info", "--last", "--list",
                    "--provides", "--quiet", "--requires", "--whatprovides", "--whatrequires",
                ],
            ),
        ])
        .operands(Names)
        .when(only_queries)
        .examples("rpm -qa", "rpm -q --pipe=reboot a"),
    status(&["dpkg"])
        .options(&[
            flags(
                Needed,
                &[
                    "-l", "-s", "-L", "-S", "-C", "--list", "--status", "--listfiles", "--search",
                    "--audit", "--get-selections", "--print-architecture",
                    "--print-foreign-architectures",
                ],
            ),
            flags(Plain, &["--no-pager"]),
        ])
        .syntax(Leading)
        .operands(Names)
        .examples("dpkg -l dpkg", "dpkg -l -i a.deb"),
    status(&["dpkg-query"])
        .options(&[
            flags(
                Plain,
                &[
                    "-l", "-s", "-L", "-S", "-W", "--list", "--status", "--listfiles", "--search",
                    "--show", "--no-pager",
                ],
            ),
            valued(Text, &["-f", "--showformat"]),
        ])
        .operands(Names)
        .examples("dpkg-query -W -f '${Version}' dpkg", "dpkg-query --admindir /srv -l"),
    status(&["apt", "apt-cache"])
        .verbs(&[verb(&[
            "list", "show", "policy", "search", "depends", "rdepends", "madison", "showpkg",
            "pkgnames",
        ])
        .after(&[flags(Plain, &["-q"])])])
        .options(&[flags(
            Plain,
            &[
                "-a", "-n", "-q", "--all-versions", "--installed", "--manual-installed",
                "--upgradable", "--upgradeable", "--names-only", "--full", "--recurse",
            ],
        )])
        .operands(Names)
        .examples("apt list --installed", "apt install list"),
    // No operand, because `-s no` turns the simulation off.
    status(&["apt", "apt-get"])
        .verbs(&[
            verb(&["upgrade", "dist-upgrade", "full-upgrade", "autoremove"]).after(APT_SIMULATION)
        ])
        .options(APT_SIMULATION)
        .when(has_no_values)
        .examples("apt-get -s upgrade", "apt-get --simulate=no upgrade"),
    status(&["apt-mark"])
        .verbs(&[verb(&["showhold", "showmanual", "showauto"])])
        .operands(Names)
        .examples("apt-mark showhold", "apt-mark hold nginx"),
    status(&["update-alternatives"])
        .options(&[
            flags(Needed, &["--get-selections"]),
            valued(Needed, &["--display", "--list", "--query"]),
        ])
        .examples("update-alternatives --get-selections", "update-alternatives --auto editor"),
    // Most other queries refresh the cache of the repositories first.
    status(&["dnf", "yum"])
        .verbs(&[verb(&["list", "info"]).after(&[flags(Plain, &["-q"])]), verb(&["installed"])])
        .options(&[flags(Plain, &["-q"])])
        .operands(Names)
        .examples("dnf list installed bash", "dnf list updates"),
    status(&["dnf"])
        .verbs(&[verb(&["list", "info"]).after(&[flags(Plain, &["-q"])])])
        .options(&[flags(Needed, &["--installed"]), flags(Plain, &["-q"])])
        .operands(Names)
        .examples("dnf list --installed", "dnf list --installed --refresh"),
    status(&["dnf", "yum"])
        .verbs(&[verb(&["list", "info", "search", "provides", "repolist", "check-update"])
            .after(DNF_CACHED)])
        .options(DNF_CACHED)
        .operands(Names)
        .examples("dnf -C check-update", "dnf check-update"),
    status(&["dnf", "yum"])
        .verbs(&[verb(&["history"]), verb(&["list", "info"]).optional()])
        .operands(Names)
        .examples("dnf history list", "dnf history undo 3"),
    status(&["apk"])
        .verbs(&[verb(&["info", "list", "version", "policy", "stats"])])
        .options(&[flags(
            Plain,
            &[
                "-a", "-e", "-I", "-L", "-R", "-r", "-s", "-u", "-v", "-W", "-q", "--installed",
                "--upgradable", "--who-owns",
            ],
        )])
        .operands(Names)
        .examples("apk info -v", "apk info -U"),
    status(&["pacman"])
        .options(&[
            flags(Needed, &["-Q", "--query"]),
            flags(Plain, &["-d", "-e", "-i", "-k", "-l", "-m", "-n", "-o", "-q", "-s", "-t", "-u"]),
        ])
        .operands(Names)
        .examples("pacman -Qi bash", "pacman -Syu"),
    status(&["zypper"])
        .verbs(&[verb(&[
            "search", "se", "info", "if", "list-updates", "lu", "list-patches", "lp", "packages",
            "pa",
        ])
        .after(ZYPPER)])
        .options(ZYPPER)
        .operands(Names)
        .examples("zypper --no-refresh search -i bash", "zypper search bash"),
    status(&["zypper"])
        .verbs(&[verb(&["repos", "lr", "locks", "ll", "ps"])])
        .options(&[flags(Plain, &["-d", "-p", "-s"])])
        .examples("zypper lr", "zypper lr -e a.repo"),
    status(&["snap"])
        .verbs(&[verb(&["list", "services", "changes", "tasks", "connections"])])
        .options(&[flags(Plain, &["--all", "--abs-time"])])
        .operands(Names)
        .examples("snap list", "snap refresh"),
    logs(&["snap"])
        .verbs(&[verb(&["logs"])])
        .options(&[flags(Plain, &["-f", "--abs-time"]), valued(Plain, &["-n"])])
        .operands(Names)
        .examples("snap logs -n 5 lxd", "snap restart logs"),
    // `outdated` updates Homebrew first.
    status(&["brew"])
        .verbs(&[verb(&["list", "ls", "leaves"])])
        .options(&[flags(
            Plain,
            &["-1", "-l", "--cask", "--formula", "--versions", "--pinned", "--full-name"],
        )])
        .operands(Names)
        .examples("brew list --versions", "brew outdated"),
    status(&["brew"])
        .options(&[flags(Needed, &["--prefix", "--cellar"])])
        .examples("brew --prefix", "brew --prefix install a"),
    status(&["pip", "pip3"])
        .verbs(&[verb(&["list", "freeze", "show", "check"])])
        .options(PIP)
        .operands(Names)
        .examples("pip list", "pip list --log a"),
    status(&[
        "python", "python3", "python3.6", "python3.7", "python3.8", "python3.9", "python3.10",
        "python3.11", "python3.12", "python3.13", "python3.14",
    ])
    .verbs(&[verb(&["list", "freeze", "show", "check"]).after(&[valued(Checked, &["-m"])])])
    .options(PIP)
    .operands(Names)
    .when(runs_pip)
    .examples("python3 -m pip list", "python3 -m app list"),
    status(&["python", "python3"])
        .options(&[flags(Needed, &["--version", "-V"]), valued(Checked, &["-m"])])
        .when(runs_pip)
        .examples("python3 -m pip --version", "python3 -m app --version"),
    status(&["uv"])
        .verbs(&[verb(&["pip"]), verb(&["list", "freeze", "show", "tree", "check"])])
        .options(&[flags(Plain, &["--system"]), valued(Plain, &["--format"])])
        .operands(Names)
        .examples("uv pip list", "uv pip sync a.txt"),
    status(&["pipx"])
        .verbs(&[verb(&["list"])])
        .options(&[flags(Plain, &["--short", "--json"])])
        .examples("pipx list --short", "pipx run list"),
    status(&["npm", "pnpm"])
        .verbs(&[verb(&["ls", "list", "root", "prefix"]).after(&[flags(Plain, &["-g"])])])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-g", "-l", "--all", "--global", "--json", "--long", "--parseable",
                    "--prod", "--production",
                ],
            ),
            valued(Plain, &["--depth", "--omit"]),
        ])
        .operands(Names)
        .examples("npm ls -g --depth=0", "npm ls --logs-dir a"),
    status(&["conda", "mamba", "micromamba"])
        .verbs(&[verb(&["list"])])
        .options(&[
            flags(Plain, &["-e", "--export", "--json"]),
            valued(Plain, &["-n", "-p", "--name", "--prefix"]),
        ])
        .operands(Names)
        .examples("conda list -n base", "conda install list"),
    status(&["conda", "mamba", "micromamba"])
        .verbs(&[verb(&["env"]), verb(&["list"])])
        .options(&[flags(Plain, &["--json"])])
        .examples("conda env list", "conda env remove -n a"),
    status(&["conda", "mamba", "micromamba"])
        .verbs(&[verb(&["info"])])
        .options(&[flags(Plain, &["-e", "--envs", "--base"])])
        .examples("conda info --envs", "conda info --system"),
    status(&["gem"])
        .verbs(&[verb(&["list"])])
        .options(&[flags(Plain, &["-l", "--local"])])
        .operands(Names)
        .examples("gem list", "gem list --remote"),
    status(&["pyenv", "rbenv"])
        .verbs(&[verb(&["versions", "version"])])
        .options(&[flags(Plain, &["--bare"])])
        .examples("pyenv versions", "pyenv global 3.12"),
    status(&["rustup"])
        .verbs(&[verb(&["toolchain", "target", "component"]), verb(&["list"])])
        .options(&[flags(Plain, &["-v", "--installed"])])
        .examples("rustup toolchain list", "rustup toolchain install nightly"),
    status(&["dkms"])
        .verbs(&[verb(&["status"])])
        .operands(Names)
        .examples("dkms status", "dkms autoinstall"),
    status(&["ldconfig"])
        .options(&[flags(Needed, &["-p", "--print-cache"])])
        .examples("ldconfig -p", "ldconfig -v"),
    status(&["pkgutil"])
        .options(&[flags(Needed, &["--pkgs"]), valued(Needed, &["--pkg-info", "--files"])])
        .examples("pkgutil --pkgs", "pkgutil --forget a"),
    status(&["ollama"])
        .verbs(&[verb(&["list", "ls", "ps"])])
        .examples("ollama list", "ollama pull a"),
];

const APT_SIMULATION: List = &[
    flags(Needed, &["-s", "--simulate", "--dry-run", "--just-print"]),
    flags(Plain, &["-q", "-V"]),
];
const DNF_CACHED: List = &[
    flags(Needed, &["-C", "--cacheonly"]),
    flags(
        Plain,
        &[
            "-q", "--available", "--installed", "--security", "--showduplicates", "--updates",
            "--upgrades",
        ],
    ),
];
const ZYPPER: List = &[
    flags(Needed, &["--no-refresh"]),
    flags(Plain, &["-i", "-q", "-s", "--installed-only", "--details", "--quiet"]),
];
const PIP: List = &[
    flags(
        Plain,
        &[
            "-f", "-l", "-q", "-v", "--all", "--editable", "--exclude-editable", "--files",
            "--local", "--user", "--not-required", "--verbose", "--disable-pip-version-check",
            "--no-color",
        ],
    ),
    valued(Plain, &["--format", "--exclude"]),
];

/// Before `-q`, `-i` means to install. An operand's macros can run a command, and a URL is fetched.
fn only_queries(rpm: &Parsed<Role>) -> bool {
    let mut before_query = rpm.options.iter().take_while(|option| option.role != Some(Needed));
    before_query.all(|option| option.name != "-i")
        && !rpm.operands.iter().any(|name| name.text.contains('%') || name.text.contains("://"))
}

/// Without `-m pip`, Python takes the subcommand for the name of a script.
fn runs_pip(python: &Parsed<Role>) -> bool {
    python.values(Checked).map(|module| module.text.as_str()).eq(["pip"])
}
