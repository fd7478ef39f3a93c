import math
import os
import re
import subprocess

from support import BIN, MODEL, ROOT, InFolder

NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)"


def agrees(shown, printed):
    """A count is exact, but the last digits of a fraction depend on the processor."""
    if shown.lstrip("-").isdigit():
        return printed == int(shown)
    return math.isclose(float(shown), printed, rel_tol=1e-4, abs_tol=1e-6)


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
            said = done.stdout + done.stderr
            for word in re.findall(r"[A-Za-z_]{3,}", shown):
                self.assertIn(word, said, command)
            printed = [float(number) for number in re.findall(NUMBER, said)]
            for number in re.findall(NUMBER, shown):
                self.assertTrue(
                    any(agrees(number, each) for each in printed), f"{command}: {number} in {said}"
                )

    def test_the_readme(self):
        self.follow("README.md")

    def test_the_workflow(self):
        self.follow("docs/workflow.md")

    def test_evaluating(self):
        self.follow("docs/evaluating.md")

    def test_preprocessing(self):
        self.follow("docs/preprocessing.md")

    def test_formulas(self):
        self.follow("docs/formulas.md")

    def test_the_credit_guide(self):
        self.follow("docs/credit.md")
        for shown, name in zip(
            blocks("docs/credit.md", "formulas"), ["features", "decision"], strict=True
        ):
            self.assertEqual(shown, (ROOT / f"examples/credit/{name}.formulas").read_text())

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

    def test_a_c_program_scores_an_arrow_stream(self):
        self.coppice("convert", MODEL, "-o", "penguins.cpg")
        self.assertEqual(
            subprocess.check_output([BIN / "score_stream"], cwd=self.folder), b"Chinstrap\nGentoo\n"
        )
