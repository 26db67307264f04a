"""The two programs, as a user and a client run them."""

import json
from pathlib import Path

from wine import ADMIN, AGENT, HOME, PROJECT, Machine, run, write

POLICY = """format = 1\r
organization = "example"\r
serial = 1\r
[enforced]\r
ssh_consent = true\r
ssh_denied_hosts = ["vault1"]\r
"""


class Commands(Machine):
    def decision(self, line):
        event = {
            "hook_event_name": "PreToolUse",
            "session_id": "one",
            "cwd": r"C:\users\dev\proj",
            "permission_mode": "default",
            "tool_name": "Bash",
            "tool_input": {"command": line},
            "tool_use_id": "toolu_1",
        }
        answer = self.ok(AGENT, "hook", "--client", "claude-code", stdin=json.dumps(event))
        return json.loads(answer or "{}").get("hookSpecificOutput", {}).get("permissionDecision")

    def test_the_hook_asks_for_a_write_under_any_spelling_of_its_path(self):
        self.ok(AGENT, "settings", "ssh_consent", "on")
        write(PROJECT / "deploy.sh", "ssh web1 reboot\r\n")
        write(HOME / ".ssh/config", "Include work/*.conf\r\n")
        for line in ["ssh web1 uptime", "cat ~/.ssh/config"]:
            with self.subTest(line):
                self.assertIsNone(self.decision(line))
        for line in [
            "ssh web1 reboot",
            "bash /c/users/dev/proj/deploy.sh",
            "cd /c/USERS/dev/proj && ./deploy.sh",
            "echo x >> /c/users/dev/.ssh/config",
            "echo x >> $USERPROFILE/.ssh/config",
            "echo x > $LOCALAPPDATA/maisecrets/settings.toml",
            r"echo x > 'C:\ProgramData\ssh\ssh_config'",
            "rm /c/users/dev/bin/maisecrets.exe",
            "rm ~/.ssh/*",
            "echo x > ~/.ssh/work/a.conf",
        ]:
            with self.subTest(line):
                self.assertEqual(self.decision(line), "ask")

    def test_install_doctor_and_uninstall(self):
        settings = HOME / ".claude/settings.json"
        self.ok(AGENT, "install")
        self.ok(AGENT, "settings", "ssh_consent", "on")
        self.assertIn("maisecrets.exe", settings.read_text())
        self.assertTrue(json.loads(self.ok(AGENT, "doctor", "--json"))["protected"])
        self.ok(AGENT, "uninstall")
        self.assertEqual(run(AGENT, "doctor")[0], 1)

    def test_doctor_takes_no_accounts_from_a_passwd_file(self):
        Path("/home/unix/.claude").mkdir(parents=True)
        for root in (Path("/"), HOME.parents[1]):
            write(root / "etc/passwd", "unix:x:1000:1000::/home/unix:/bin/sh\n")
            self.addCleanup((root / "etc/passwd").unlink)
        findings = json.loads(run(AGENT, "doctor", "--all-users", "--json")[1])["findings"]
        self.assertEqual({finding["user"] for finding in findings} - {None}, {"dev"})

    def test_a_policy_is_signed_installed_and_enforced(self):
        self.ok(ADMIN, "keygen", "--out", "key", "--no-passphrase")
        self.ok(ADMIN, "init", "--organization", "example", "--key", "key.pub")
        write(PROJECT / "policy.toml", POLICY)
        self.ok(ADMIN, "sign", "policy.toml", "--key", "key", "--out", "signed.json")
        self.assertIn("Valid", self.ok(ADMIN, "verify", "signed.json", "--trust", "trust.toml"))
        self.ok(AGENT, "policy", "install", "signed.json", "--trust", "trust.toml")
        self.assertEqual(self.decision("ssh vault1 uptime"), "deny")
        # There is no ssh.exe here to say where another name leads.
        self.assertIn("`ssh -G` failed", self.ok(AGENT, "check", "ssh web1 uptime"))
