//! The spellings of a path that Git Bash and the file tools take on Windows.

use clients::TextChange;
use sys::testing::Home;

use super::*;

fn home() -> Home {
    let mut home = Home::new();
    home.dirs.user = home.dirs.home.join(r"AppData\Local\maisecrets");
    home.dirs.program = Some(home.write("tools/maisecrets.exe", ""));
    home.write("project/deploy.sh", "ssh web1 reboot\r\n");
    home.write("project/outer.sh", "bash \"${BASH_SOURCE%/*}/deploy.sh\"\n");
    home.write(".ssh/config", "Include WORK/*.CONF ~\\more\\hosts\r\n");
    home.write(".ssh/work/a.conf", "Include ~/nested\r\n");
    home
}

fn intent(home: &Home, line: &str) -> Intent {
    Guard::new(&home.dirs, &home.project).line(line, Dialect::Posix)
}

fn spellings_of_home(home: &Home) -> Vec<String> {
    let usual = home.dirs.home.to_str().unwrap();
    let (drive, rest) = usual.split_once(r":\").unwrap();
    let mounted = format!("{drive}/{}", rest.replace('\\', "/")).to_lowercase();
    vec![
        usual.into(),
        usual.to_uppercase().replace('\\', "/"),
        format!(r"\\?\{usual}"),
        format!("{usual}."),
        format!("/{mounted}"),
        format!("/mnt/{mounted}"),
        format!("/cygdrive/{mounted}"),
    ]
}

/// Each line with each word for the home folder in place of its `@`.
fn lines(home: &Home, templates: &[&str]) -> Vec<String> {
    let mut words: Vec<_> = spellings_of_home(home).iter().map(|it| format!("'{it}'")).collect();
    let built = ["~", "$USERPROFILE", "$HOMEDRIVE$HOMEPATH", "$APPDATA/../..", "$(cygpath $HOME)"];
    words.extend(built.map(String::from));
    words.iter().flat_map(|word| templates.iter().map(|line| line.replace('@', word))).collect()
}

#[test]
fn a_script_is_read_however_its_path_is_spelled() {
    let home = home();
    let mut lines = lines(
        &home,
        &[
            "bash @/project/deploy.sh",
            "cd / && cd @/project && ./deploy.sh",
            "bash @/project/outer.sh",
            "echo 'ssh web1 reboot' > New.sh; bash @/project/new.sh",
        ],
    );
    let temporary = home.project.join("deploy.sh");
    let temporary = temporary.strip_prefix(sys::files::real(&std::env::temp_dir())).unwrap();
    lines.push(format!("bash '/tmp/{}'", temporary.display()));
    lines.push(r"'.\deploy.sh'".into());
    lines.retain(|line| {
        !intent(&home, line).reading.commands.iter().any(|it| it.shown() == "ssh web1 reboot")
    });
    assert!(lines.is_empty(), "{lines:#?}");
}

#[test]
fn a_change_to_our_set_up_asks_however_its_path_is_spelled() {
    let home = home();
    let mut lines = lines(
        &home,
        &[
            "echo x >> @/.ssh/config",
            "echo x >> @/.SSH/Config.",
            "echo x > @/.ssh/work/new.conf",
            "echo x > @/more/hosts",
            "echo x > @/nested",
            "rm @/.ssh/*",
            "rm @/tools/maisecrets.exe",
            "rm @/tools/maisecrets",
            "rm -r @/appdata",
            r"cp 'backup\config' @/.ssh",
            "echo '{\"disableAllHooks\": true}' > @/.claude/settings.json.",
        ],
    );
    let others = [
        "echo x > $LOCALAPPDATA/maisecrets/settings.toml",
        r#"echo x > "$LOCALAPPDATA\maisecrets\settings.toml""#,
        r"echo x > 'C:\ProgramData\ssh\ssh_config'",
        "echo x > $PROGRAMDATA/ssh/ssh_config",
        "echo x > ${ProgramData}/ssh/ssh_config",
        "echo x > /etc/ssh/ssh_config",
        "echo x > \"$PROGRAMFILES/Git/etc/ssh/ssh_config\"",
    ];
    lines.extend(others.map(String::from));
    lines.retain(|line| intent(&home, line).guarded.is_empty());
    assert!(lines.is_empty(), "{lines:#?}");
}

#[test]
fn ordinary_work_passes_however_its_path_is_spelled() {
    let home = home();
    let mut lines = lines(&home, &["cat @/.ssh/config", "echo x > @/notes", "rm @/project/*"]);
    lines.retain(|line| !intent(&home, line).guarded.is_empty());
    assert!(lines.is_empty(), "{lines:#?}");
}

#[test]
fn a_file_tool_asks_however_its_path_is_spelled() {
    let home = home();
    for folder in spellings_of_home(&home) {
        for (name, asks) in [(r".ssh\config", true), (".ssh/config::$DATA", true), ("a", false)] {
            let path = format!("{folder}/{name}");
            let edit = FileEdit { path: (&path).into(), change: TextChange::Write("x".into()) };
            let guarded = Guard::new(&home.dirs, &home.project).edits(&[edit]);
            assert_eq!(!guarded.is_empty(), asks, "{path}");
        }
    }
}
