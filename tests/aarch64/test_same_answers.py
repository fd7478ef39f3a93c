"""A file that either processor wrote gives the same answers on both, within rounding."""

import json
import math
import random
import subprocess
from pathlib import Path

from support import BIN, FEATURES, MODEL, PENGUINS, ROOT, InFolder

NATIVE = ROOT / "build/release/bin/coppice"
EMULATED = BIN / "coppice"
MODELS = ROOT / "tests/import/data"


def call(command: Path, *arguments: object) -> bytes:
    done = subprocess.run([command, *map(str, arguments)], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def is_close(a: float | str, b: float | str, least_size: float) -> bool:
    """The tolerance is that of `coppice verify`. NaN and the infinities are written as text."""
    if isinstance(a, str) or isinstance(b, str):
        return a == b
    return math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-5 * least_size)


class SameAnswers(InFolder):
    def compare(self, graph: Path, rows: Path, *flags: object) -> None:
        line = ["run", graph, "--input", rows, "--format", "tensors", *flags]
        here, there = (json.loads(call(each, *line))["outputs"] for each in (NATIVE, EMULATED))
        self.assertTrue(here)
        self.assertEqual(here.keys(), there.keys())
        for name, want in here.items():
            got = there[name]
            if want.get("dtype", "").startswith("float"):
                values = want.pop("values")
                largest = max((abs(x) for x in values if not isinstance(x, str)), default=0)
                for i, (a, b) in enumerate(zip(values, got.pop("values"), strict=True)):
                    self.assertTrue(is_close(a, b, min(largest, 1)), f"{name}[{i}]: {a} and {b}")
            self.assertEqual(want, got, name)

    def made_by_each(self, *arguments: object) -> list[Path]:
        graphs = [self.folder / "native.cpg", self.folder / "emulated.cpg"]
        for command, graph in zip((NATIVE, EMULATED), graphs, strict=True):
            call(command, *arguments, "-o", graph)
        return graphs

    def test_imported_models(self) -> None:
        for kind in ("forests", "catboost", "saved_models"):
            for line in (MODELS / kind / "answers.jsonl").read_text().splitlines():
                case = json.loads(line)
                # Enough rows for the kernels that take whole blocks, and some left over.
                header, *rows = (MODELS / kind / case["rows"]).read_text().splitlines(keepends=True)
                table = self.write("rows.csv", header + "".join(rows * 70))
                flags = ["--signature", case["signature"]] if "signature" in case else []
                with self.subTest(case["model"]):
                    graph = self.folder / "model.cpg"
                    call(NATIVE, "convert", MODELS / kind / case["model"], "-o", graph, *flags)
                    self.compare(graph, table)

    def test_a_converted_model(self) -> None:
        for graph in self.made_by_each("convert", MODEL):
            self.compare(graph, PENGUINS)

    def test_fitted_features(self) -> None:
        for graph in self.made_by_each("fit", FEATURES, "--input", PENGUINS):
            self.compare(graph, PENGUINS)

    def test_trained_forests(self) -> None:
        draw = random.Random(1)
        lines = ["a,b,c,town,y\n"]
        for _ in range(3000):
            a, b, c, town = draw.gauss(0, 1), draw.expovariate(1), draw.random(), draw.randrange(40)
            y = a * b + town % 3 + draw.gauss(0, 1)
            lines.append(f"{a:.4f},{b},{f'{c:.2f}' if c > 0.1 else ''},bourg-é{town},{y:.3f}\n")
        table = self.write("table.csv", "".join(lines))
        one_row = self.write("row.csv", "".join(lines[:2]))
        for depth in (3, 6, 12):
            flags = ["--input", table, "--label", "y", "--trees", 20, "--depth", depth]
            for graph in self.made_by_each("train", *flags):
                with self.subTest(graph.name, depth=depth):
                    self.compare(graph, table)
                    self.compare(graph, one_row, "--reasons", 2)
