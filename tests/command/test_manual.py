import os
import re
import subprocess

from support import BIN, MODEL, ROOT, InFolder


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


class Manual(InFolder):
    def follow(self, page):
        """Runs a page's commands, and checks that each prints the words that the page shows."""
        (self.folder / "examples").symlink_to(ROOT / "examples")
        environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
        steps = [
            step
            for block in blocks(page, "console")
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
        ]
        self.assertTrue(steps)
        for step in steps:
            command, _, shown = step.replace("\\\n", "").partition("\n")
            done = subprocess.run(
                ["bash", "-c", command],
                cwd=self.folder,
                env=environment,
                capture_output=True,
                text=True,
            )
            self.assertEqual(done.returncode, 0, f"{command}: {done.stderr}")
            # The last digits of a number depend on the processor.
            for word in re.findall(r"[A-Za-z_]{3,}", shown):
                self.assertIn(word, done.stdout + done.stderr, command)

    def test_the_workflow(self):
        self.follow("docs/workflow.md")

    def test_preprocessing(self):
        self.follow("docs/preprocessing.md")

    def test_moving_off_tensorflow(self):
        self.follow("docs/tensorflow.md")

    def test_the_readme_shows_the_example_that_is_compiled(self):
        source = re.sub(r"\s+", " ", (ROOT / "examples/score.cc").read_text())
        self.assertIn(re.sub(r"\s+", " ", blocks("README.md", "cpp")[0]), source)
        self.coppice("convert", MODEL, "-o", "penguins.cpg")
        for program in ("score", "score_c"):
            self.assertEqual(
                subprocess.check_output([BIN / program], cwd=self.folder), b"Chinstrap\n"
            )
