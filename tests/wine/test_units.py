"""The tests of `cargo test`, but for the system tests."""

from pathlib import Path

from wine import WORK, Machine, run

# The run on Linux tries the full number.
FEW_CASES = {"PROPTEST_CASES": "8"}


class Units(Machine):
    def test_every_crate(self):
        programs = (WORK / "unit-tests").read_text().splitlines()
        self.assertTrue(programs)
        for program in programs:
            with self.subTest(Path(program).name):
                status, output = run(program, "--quiet", env=FEW_CASES, seconds=600)
                self.assertEqual(status, 0, output)
                self.assertIn("test result: ok.", output)
                print(Path(program).name, output.strip().splitlines()[-1], flush=True)
