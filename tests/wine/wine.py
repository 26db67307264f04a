"""A Windows machine under Wine. Only tests/windows starts these tests, through tests/wine/enter."""

import functools
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path

if os.environ.get("WINEPREFIX") != "/wine-work/prefix":
    raise SystemExit("Run these tests with tests/windows.")

WORK = Path("/wine-work")
DRIVE = WORK / "prefix/drive_c"
HOME = DRIVE / "users/dev"
PROJECT = HOME / "proj"
MACHINE = DRIVE / "Program Files/maisecrets"
MANAGED = DRIVE / "Program Files/ClaudeCode"
AGENT = r"C:\users\dev\bin\maisecrets.exe"
ADMIN = r"C:\users\dev\bin\maisecrets-admin.exe"


@functools.cache
def boot() -> None:
    """Makes the machine, whose services then run until the namespace ends."""
    (WORK / "prefix").mkdir(exist_ok=True)
    # The first program boots it. `wineboot --init` would do so twice, and lock the services out.
    for command in (["wineserver64", "--persistent"], ["wine64", "cmd", "/c", "exit"]):
        quiet = subprocess.DEVNULL
        subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=300, check=True)


def run(
    *command: str, stdin: str = "", env: Mapping[str, str] | None = None, seconds: int = 180
) -> tuple[int, str]:
    """The exit status, and all that the program printed."""
    # A pipe would stay open for as long as any process that the program left behind.
    with tempfile.TemporaryFile() as output:
        done = subprocess.run(
            ["wine64", *command],
            input=stdin.encode(),
            stdout=output,
            stderr=output,
            cwd=PROJECT,
            env={**os.environ, **(env or {})},
            timeout=seconds,
            check=False,
        )
        output.seek(0)
        return done.returncode, output.read().decode(errors="replace")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Machine(unittest.TestCase):
    """Each test starts with both programs in the user's folder, and nothing set up."""

    def setUp(self) -> None:
        boot()
        own = [HOME / name for name in (".claude", ".ssh", "AppData/Local/maisecrets")]
        for folder in (PROJECT, MACHINE, MANAGED, *own):
            shutil.rmtree(folder, ignore_errors=True)
        PROJECT.mkdir()
        (HOME / ".claude").mkdir()
        if not (HOME / "bin").exists():
            shutil.copytree(WORK / "bin", HOME / "bin")

    def ok(self, *command: str, stdin: str = "") -> str:
        status, output = run(*command, stdin=stdin)
        self.assertEqual(status, 0, f"{command}\n{output}")
        return output
