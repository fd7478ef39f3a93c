"""What the tests of the built programs share. COPPICE_BIN names the folder that holds them."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("COPPICE_BIN", ROOT / "build/release/bin"))
MODEL = ROOT / "examples/penguins/model"
PENGUINS = ROOT / "examples/penguins/penguins.csv"
FEATURES = ROOT / "examples/penguins/features.json"


class InFolder(unittest.TestCase):
    """Each test has an empty folder to work in."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def _run(
        self, arguments: tuple[object, ...], status: int = 0, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        line = [BIN / "coppice", *map(str, arguments)]
        done = subprocess.run(line, input=stdin, capture_output=True, text=True, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def coppice(self, *arguments: object, status: int = 0, stdin: str = "") -> str:
        """Returns what the command printed, or its message if it is to fail."""
        done = self._run(arguments, status, stdin)
        return done.stderr if status else done.stdout

    def warnings(self, *arguments: object) -> str:
        """Returns the messages of a command that succeeds."""
        return self._run(arguments).stderr

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name
