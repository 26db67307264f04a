//! Generated lines in the real PowerShell, whose PATH has recording stubs for the ssh programs.

use std::{fs, process};

use proptest::{
    collection::vec,
    sample::{Index, select},
    strategy::ValueTree,
    test_runner::TestRunner,
};

use super::{powershell::in_powershell, shells, *};

/// Runs each line in a new scope, and ends its part of the record with a mark. It runs again with
/// the old way of passing arguments, which is close to that of Windows PowerShell 5.
const DRIVER: &str = r#"
$env:PATH = "$HOME/bin"
foreach ($line in Get-Content -Raw "$HOME/lines.json" | ConvertFrom-Json) {
    foreach ($passing in 'Standard', 'Legacy') {
        $shell = [powershell]::Create()
        $shell.Runspace = $space ??= & { $it = [runspacefactory]::CreateRunspace(); $it.Open(); $it }
        $null = $shell.AddScript("Remove-Variable h, a -Scope Global -ea Ignore; `$env:H = `$null
            `$global:PSNativeCommandArgumentPassing = '$passing'").Invoke()
        $shell.Commands.Clear()
        try { $null = $shell.AddScript($line, $true).Invoke() } catch {}
        $shell.Dispose()
        Remove-Item "$HOME/project/*.ps1"
    }
    [IO.File]::AppendAllText("$HOME/started", [string][char]0x1d)
}
"#;

/// Each puts code in the place of `¤`, or quoted as one string for `§`. `№` is a new name.
const FRAMES: &[&str] = &[
    "true; ¤",
    "true && ¤",
    "false || ¤",
    "¤ | Out-Null",
    "¤ 2>&1 | Select-Object -Last 1",
    "¤ # it's",
    "<# ' #> ¤",
    "echo a#b; ¤",
    "echo 'a'#'\n¤",
    "echo \"`\"\"; ¤",
    "echo ‘a'; ¤",
    "$x = ¤",
    "$x = @(¤\n)",
    "$x = @{ k = $(¤\n) }",
    "echo \"a$(¤\n)\"",
    "echo a$(¤\n)",
    "@\"\n'$(¤\n)'\n\"@",
    "@'\n¤\n'@",
    "echo §",
    "if ($true) { ¤\n}",
    "if ($false) { } elseif (1 -eq 2) { }\nelse { ¤\n}",
    "if ($false) { ¤\n}",
    "foreach ($h in 'c.invalid', 'd.invalid') { ¤\n}",
    "foreach ($№ in 1..2) { ¤\n}",
    "for ($№ = 0; $№ -lt 2; $№++) { ¤\n}",
    "do { ¤\n} while ($false)",
    "do { ¤\nbreak; $h = 'z.invalid' } until ($true)",
    "switch (1) { 2 { } default { ¤\n} }",
    "try { ¤\n} catch { }",
    "try { throw 'x' } catch { ¤\n} finally { }",
    "1, 2 | ForEach-Object { ¤\n}",
    "1 | ? { ¤\n}",
    "& { ¤\n}",
    ". { ¤\n}",
    "& { param($h) ¤\n} e.invalid",
    "$№ = { ¤\n}; & $№",
    "$№ = { ¤\n}; $h = 'f.invalid'; . $№",
    "function № { ¤\n}; №",
    "function №($h = 'g.invalid') { ¤\n}; №; № -h i.invalid",
    "Invoke-Command { ¤\n}",
    "Invoke-Expression §",
    "§ | iex",
    "& ([scriptblock]::Create(§))",
    "Set-Content №.ps1 §; ./№.ps1",
    "§ > №.ps1; . ./№.ps1",
    "bash -c §",
];
const SETTERS: &[&str] = &[
    "$h = 'j.invalid'", "$H = \"k\" + '.invalid'", "${h} = 'l.invalid'", "$h += 'x'",
    "$script:h = 'm.invalid'", "$global:h = 'm.invalid'", "Set-Variable h n.invalid",
    "$h, $x = 'o.invalid', 1", "[string]$h = 'p.invalid'", "$h = 'q.invalid', 'reboot'",
    "$h = echo r.invalid", "echo s.invalid -ov h", "$h = $null", "$a[1] = 'reboot'", "$a += 'x'",
    "[array]::Reverse($a)", "$env:H = 't.invalid'", "$x = ($h = 'u.invalid')",
];
const PROGRAMS: &[&str] =
    &["ssh", "ssh", "ssh", "& ssh", "& 'ssh'", "s`sh", "s'sh'", ". ssh", "& ('s' + 'sh')"];
const OPTIONS: &[&str] = &[
    "", "", "", "-p 22", "-p 022", "-p22", "-l 'u'", "-o BatchMode=yes", "-oBatchMode=yes", "-q",
    "-i k.pem", "-i \"$HOME/k\"", "-i ''", "-i 'a b\\'", "--", "-l:u", "-lu.v",
];
const HOSTS: &[&str] = &[
    "a.invalid", "u@a.invalid", "'a.invalid'", "\"a.invalid\"", "$h", "$h", "\"$h\"", "u@$h",
    "${h}", "$($h)", "($h)", "$env:H", "$a", "@a", "\"u@${h}\"",
];
const REMOTE: &[&str] = &[
    "uptime", "uptime", "'rm x'", "\"df -h\"", "'echo \"a;reboot\"'", "\"echo \"\"a b\"\"\"",
    "'echo \\\"a; reboot\\\"'", "\"echo `$a`nreboot\"", "ps -eo pid,comm", "ls a, b", "echo a`;b",
    "echo 'it''s'", "echo a'b c'd", "echo 'a'b", "echo 1kb 0x10 1.50", "echo $h.Length", "ls ~",
    "echo “a b”", "@'\nuptime\nreboot\n'@", "echo -a:b", "echo $h/x", "echo \"$h.x\"", "echo $",
];
const NOISE: &[&str] = &[
    "'", "\"", "`", " ", "\n", "\r", "#", "$", "@", "(", ")", "{", "}", ",", ";", ".", "-", ":",
    "[", "`\n", "<#", "\\", "\u{a0}", "\u{2013}", "\u{2019}",
];

fn framed(code: String, frames: &[&str], name: &str) -> String {
    frames.iter().enumerate().fold(code, |code, (depth, frame)| {
        let quoted = format!("'{}'", code.replace('\'', "''"));
        frame.replace('№', &format!("{name}{depth}")).replace('¤', &code).replace('§', &quoted)
    })
}

fn line() -> impl Strategy<Value = String> {
    let ssh = (select(PROGRAMS), select(OPTIONS), select(HOSTS), select(REMOTE))
        .prop_map(|(ssh, options, host, remote)| format!("{ssh} {options} {host} {remote}"));
    let other = select(&["scp file ${h}:dir", "Start-Process ssh \"$h rm `\"a b`\"\" -Wait"][..]);
    let call = prop_oneof![9 => ssh, 1 => other.prop_map(String::from)];
    let setter = proptest::option::of((select(SETTERS), vec(select(FRAMES), 0..2), any::<bool>()));
    let noise = proptest::option::weighted(0.25, (any::<Index>(), select(NOISE)));
    (call, setter, vec(select(FRAMES), 0..3), noise).prop_map(|(call, setter, frames, noise)| {
        let steps = match setter.map(|(it, frames, first)| (framed(it.into(), &frames, "s"), first))
        {
            Some((setter, true)) => format!("{setter}\n{call}"),
            Some((setter, false)) => format!("{call}\n{setter}"),
            None => call,
        };
        let mut code: Vec<_> = framed(steps, &frames, "n").chars().map(String::from).collect();
        // A loop with a fault in its condition might never end.
        let may_spin = frames.iter().any(|it| it.starts_with("for ") || it.starts_with("do "));
        let has_loop =
            may_spin || code.concat().contains("for (") || code.concat().contains("do {");
        if let Some((at, noise)) = noise.filter(|_| !has_loop) {
            code.insert(at.index(code.len()), noise.into());
        }
        format!("$h = 'b.invalid'; $a = 'v.invalid', 'uptime'; {}", code.concat())
    })
}

/// For each line, the words of each stub that it starts.
fn started(lines: &[&String]) -> Vec<Vec<Vec<String>>> {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    shells::furnish(home);
    fs::write(home.join("lines.json"), serde_json::to_string(lines).unwrap()).unwrap();
    fs::write(home.join("driver.ps1"), DRIVER).unwrap();
    let mut pwsh = process::Command::new(which::which("pwsh").expect("pwsh"));
    pwsh.args(["-NoProfile", "-NonInteractive", "-File", "../driver.ps1"]);
    pwsh.env_clear().env("HOME", home).env("PATH", home.join("bin"));
    pwsh.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1").env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    let output = pwsh.current_dir(home.join("project")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let record = String::from_utf8_lossy(&fs::read(home.join("started")).unwrap()).into_owned();
    let words = |call: &str| call.split('\x1f').map(Into::into).collect();
    let calls = |part: &str| part.split_terminator('\x1e').map(words).collect();
    record.split_terminator('\x1d').map(calls).collect()
}

#[test]
#[ignore = "needs PowerShell, bash and zsh"]
fn each_call_that_starts_was_found_or_the_line_is_unreadable_with_powershell() {
    let (mut runner, cases, lines) = (TestRunner::new(seeded()), seeded().cases, line());
    let mut readable = Vec::new();
    for _ in 0..cases {
        let line = lines.new_tree(&mut runner).unwrap().current();
        let intent = in_powershell(&line, &Home::default());
        if verdict(&intent.calls) != "unreadable" {
            readable.push((line, intent));
        }
    }
    let started = started(&readable.iter().map(|(line, _)| line).collect::<Vec<_>>());
    assert_eq!(started.len(), readable.len());
    let (mut compared, mut missed) = (0, Vec::new());
    for ((line, intent), calls) in readable.iter().zip(started) {
        for words in calls {
            match shells::was_found(intent, &words) {
                Some(true) => compared += 1,
                Some(false) => missed.push(format!("{line:?} started {words:?}")),
                None => {}
            }
        }
    }
    let unreadable = cases as usize - readable.len();
    println!("{cases} lines, {unreadable} unreadable; the rest started {compared} calls");
    missed.dedup();
    missed.sort_by_key(String::len);
    assert!(missed.is_empty(), "{} missed:\n{}", missed.len(), missed.join("\n"));
    assert!(compared > cases / 4);
}
