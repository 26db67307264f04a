//! PowerShell and batch files, as lines with their verdicts.

use super::*;

pub(super) fn in_powershell(line: &str, home: &Home) -> crate::Intent {
    crate::Intent::of_line(line, &Context { dialect: Dialect::PowerShell, ..home.context() })
}

#[test]
fn each_powershell_line_gets_the_verdict_of_its_heading() {
    let mut wrong = Vec::new();
    for section in include_str!("powershell.txt").split("\n== ").skip(1) {
        let (expected, lines) = section.split_once('\n').unwrap();
        for (line, end) in lines.lines().flat_map(|line| [(line, "\n"), (line, "\r\n")]) {
            let found = verdict(&in_powershell(&line.replace('⏎', end), &Home::default()).calls);
            if found != expected {
                wrong.push(format!("{found}, not {expected}: {line}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_letter_in_a_wide_script_hides_a_call() {
    use base64::{Engine, engine::general_purpose::STANDARD};
    // In UTF-16, each has a byte that is a quote, a backtick or a `#` in ASCII.
    for letter in ['•', 'Т', 'Ч', 'У', 'Ѡ', '✓'] {
        let script = format!("Write-Host {letter}; ssh web1 reboot; Write-Host {letter}\r\n");
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let wide: Vec<_> = format!("\u{feff}{script}").encode_utf16().flat_map(order).collect();
            let mut home = Home::default();
            home.write("project/a.ps1", wide);
            assert_eq!(verdict(&in_powershell("./a.ps1", &home).calls), "write web1", "{letter}");
            assert_ne!(verdict(&in_powershell("Get-Content a.ps1 | iex", &home).calls), "pass");
        }
        let wide: Vec<_> = script.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let line = format!("pwsh -EncodedCommand {}", STANDARD.encode(wide));
        assert_eq!(verdict(&calls_in(&line, &Home::default().context())), "write web1", "{letter}");
    }
}

#[test]
fn a_script_in_another_encoding_is_unreadable() {
    let letters = "\u{feff}ssh web1 reboot".chars();
    let utf32: Vec<_> = letters.flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
    let mut home = Home::default();
    home.write("project/a.ps1", utf32);
    assert_eq!(verdict(&in_powershell("./a.ps1", &home).calls), "unreadable");
}

#[test]
fn powershell_scripts_are_followed_however_they_are_saved() {
    let script = "[CmdletBinding()]\r\nparam([string]$Server = 'web1')\r\nssh $Server reboot\r\n";
    let marked = format!("\u{feff}{script}");
    let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [script.as_bytes(), marked.as_bytes(), &wide] {
        let mut home = Home::default();
        home.write("project/ops/deploy.ps1", bytes);
        home.write("project/ops/all.ps1", r#"& "$PSScriptRoot\deploy.ps1" db1"#);
        home.write("project/ops/m.psm1", "ssh db2 reboot");
        home.write("project/ops/uses.ps1", "using module .\\m.psm1\nparam($a)\n");
        for (line, expected) in [
            (r"using module .\ops\m.psm1; Get-Date", "write db2"),
            ("ops/uses.ps1", "write db2"),
            (r".\ops\deploy.ps1", "write web1"),
            ("cd ops; ./deploy -serv db1", "write db1"),
            (". ops/all.ps1", "write db1"),
            (r"powershell -ExecutionPolicy Bypass -File ops\deploy.ps1 db1", "write db1"),
            ("ops/deploy.ps1 $other", "unreadable"),
        ] {
            assert_eq!(verdict(&in_powershell(line, &home).calls), expected, "{line}");
        }
        let calls = calls_in("pwsh ops/deploy.ps1", &home.context());
        let place = calls[0].place.as_ref().unwrap();
        assert_eq!((&*place.file, place.line), (Path::new("ops/deploy.ps1"), 3));
    }
}

#[test]
fn a_batch_file_is_read_as_far_as_is_sure() {
    for (text, expected) in [
        ("@echo off\r\nrem ssh db1 reboot\r\n:: ssh db1 reboot\r\necho ssh db1 reboot", "pass"),
        ("set \"H=web1\"\r\n@SSH %h% \"df -h\" >nul 2>&1", "read web1"),
        ("ssh %1 uptime", "read db1"),
        ("ssh web1 ^\r\n reboot", "write web1"),
        ("if not exist a.txt (\r\n  s^sh web1 reboot\r\n)", "write web1"),
        ("if \"%2\"==\"\" ssh web1 reboot", "write web1"),
        ("ssh web1 < steps.txt", "write web1"),
        ("echo reboot | ssh web1", "write web1"),
        ("start \"\" /wait ssh web1 reboot", "write web1"),
        ("call \"%~dp0other.bat\"", "write web2"),
        ("set H=web1\r\nif exist a set H=db1\r\nssh %H% uptime", "unreadable"),
        ("set H=web1\r\n:again\r\nssh %H% uptime\r\nset H=db1\r\ngoto again", "unreadable"),
        ("for %%h in (a b) do ssh %%h uptime", "unreadable"),
        ("for /f %%a in ('ssh web1 reboot') do echo %%a", "unreadable"),
    ] {
        let mut home = Home::default();
        home.write("project/go.cmd", text);
        home.write("project/other.bat", "ssh web2 reboot");
        for line in ["cmd /c go.cmd db1", r".\go db1"] {
            assert_eq!(verdict(&in_powershell(line, &home).calls), expected, "{line}: {text}");
        }
        assert_eq!(verdict(&calls_in("cmd //c go.cmd db1", &home.context())), expected, "{text}");
    }
}

#[test]
fn powershell_past_a_limit_is_unreadable() {
    let doubling = format!("$a = 'x'{}", "; $a = \"$a$a\"".repeat(60));
    let calls: String = (0..300).map(|n| format!("function f{n} {{ f{} }}\n", n + 1)).collect();
    let deep = ["(", "{", "\"$(", "@{a=", "!", "$a=", "[a]", "if (1) {"].map(|it| it.repeat(9999));
    let long = [format!("$a{}", ".b".repeat(9999)), "a;".repeat(1 << 20), doubling, calls + "f0"];
    for line in deep.iter().chain(&long) {
        let intent = in_powershell(line, &Home::default());
        assert!(intent.reading.past_limit.is_some(), "{line:.40}");
        assert_eq!(verdict(&intent.calls), "unreadable");
    }
}
