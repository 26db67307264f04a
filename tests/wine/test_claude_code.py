"""Claude Code for Windows with `-p`, where a question is a refusal."""

import shutil

from model import Model
from wine import AGENT, DRIVE, HOME, PROJECT, Machine, run, write


class ClaudeCode(Machine):
    def session(self, *calls):
        # Git Bash does not run under Wine. Claude Code offers its tool if any program is there.
        shutil.copy(DRIVE / "windows/system32/hostname.exe", HOME / "bin/bash.exe")
        model = Model(list(calls))
        self.addCleanup(model.server_close)
        self.addCleanup(model.shutdown)
        env = {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "not-a-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_GIT_BASH_PATH": r"C:\users\dev\bin\bash.exe",
            "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        command = ["/claude/claude.exe", "--dangerously-skip-permissions", "-p", "Do it."]
        status, output = run(*command, env=env, seconds=300)
        self.assertEqual((status, len(model.results)), (0, len(calls)), output)
        return model.results

    def test_writes_are_stopped_and_other_work_goes_on(self):
        self.ok(AGENT, "install")
        self.ok(AGENT, "settings", "ssh_consent", "on")
        write(PROJECT / "deploy.sh", "ssh web2 reboot\r\n")
        notes, config, script, powershell = self.session(
            ("Write", {"file_path": r"C:\users\dev\proj\notes.txt", "content": "a"}),
            ("Write", {"file_path": r"C:\Users\Dev\.ssh\config", "content": "Host web1"}),
            ("Bash", {"command": "bash /c/users/dev/proj/deploy.sh"}),
            ("PowerShell", {"command": "ssh web3 reboot"}),
        )
        self.assertTrue((PROJECT / "notes.txt").exists(), notes)
        self.assertFalse((HOME / ".ssh/config").exists())
        self.assertIn("the ssh configuration", config)
        self.assertRegex(script, "(?s)maisecrets.*web2")
        self.assertRegex(powershell, "(?s)maisecrets.*web3")
