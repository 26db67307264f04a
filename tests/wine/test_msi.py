"""The package. Each version's LICENSE holds its number.

Wine's rollback restores no file, so a failed upgrade cannot be tested here.
"""

from wine import AGENT, DRIVE, MACHINE, MANAGED, Machine, run, write

INSTALLED = r"C:\Program Files\maisecrets\maisecrets.exe"


def msiexec(action, version):
    return run("msiexec", action, rf"Z:\wine-work\{version}.msi", "/qn")[0]


def is_registered():
    return any("maisecrets.exe" in file.read_text() for file in MANAGED.glob("**/*.json"))


class Msi(Machine):
    def assert_works(self, version):
        self.assertEqual((MACHINE / "LICENSE").read_text().strip(), version)
        self.assertTrue(self.ok(INSTALLED, "--version").startswith("maisecrets "))
        self.assertTrue(is_registered())

    def test_install_upgrade_and_removal(self):
        self.assertEqual(msiexec("/i", "1.0.0"), 0)
        self.assert_works("1.0.0")
        self.assertEqual(msiexec("/i", "1.0.1"), 0)
        self.assert_works("1.0.1")
        self.assertNotEqual(msiexec("/i", "1.0.0"), 0)
        self.assert_works("1.0.1")
        self.assertEqual(msiexec("/x", "1.0.1"), 0)
        self.assertFalse((MACHINE / "maisecrets.exe").exists())
        self.assertFalse(is_registered())

    def test_a_failed_first_install_leaves_no_hooks(self):
        requirements = DRIVE / "ProgramData/OpenAI/Codex/requirements.toml"
        write(requirements, "[not TOML")
        self.addCleanup(requirements.unlink)
        # By itself, an install keeps the clients that it could register.
        self.assertEqual(run(AGENT, "install", "--managed")[0], 1)
        self.assertTrue(is_registered())
        run(AGENT, "uninstall", "--managed")
        self.assertNotEqual(msiexec("/i", "1.0.0"), 0)
        self.assertFalse(is_registered())
        self.assertFalse((MACHINE / "maisecrets.exe").exists())
