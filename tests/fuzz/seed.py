"""Fills a folder for each fuzz target from the project's own files: seed.py COPPICE FOLDER."""

import base64
import gzip
import json
import random
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PENGUINS = ROOT / "examples/penguins"


def cases(pattern: str) -> Iterator[dict[str, Any]]:
    for file in sorted((ROOT / "tests/ops/recorded").glob(pattern)):
        yield from map(json.loads, file.read_text().splitlines()[:4])


def strings(pattern: str) -> Iterator[bytes]:
    for case in cases(pattern):
        for tensor in case.get("inputs", {}).values():
            for value in tensor["values"] if tensor["dtype"] == "string" else []:
                yield base64.b64decode(value["b64"]) if isinstance(value, dict) else value.encode()


def seeds(coppice: str) -> Iterator[tuple[str, bytes]]:
    def output(*arguments: object, stdin: bytes = b"") -> bytes:
        return subprocess.check_output([coppice, *map(str, arguments)], input=stdin)

    for file in sorted((ROOT / "tests/frozen").rglob("*.cpg")):
        yield "graph_file", file.read_bytes()
        yield "graph_text", output("convert", file, "-o", "-")
    for case in cases("transform/*"):
        yield "graph_text", json.dumps(case["graph"]).encode()
    for case in cases("tensorflow/*"):
        result = f'node {{ name: "result" op: "Identity" input: "{case["fetch"][0]}" }}\n'
        yield "graph_def", (result + case["graphdef"]).encode()
    for name in ("saved_model.pb", "variables/variables.index"):
        yield "saved_model", (PENGUINS / "model" / name).read_bytes()
    for file in sorted((ROOT / "tests/import").rglob("*.*")):
        data = file.read_bytes()
        if file.name.startswith("xgb_"):
            yield "xgboost", data
        if file.name.startswith("cat_"):
            yield "catboost", data
        if data.startswith(b"tree\n"):
            yield "lightgbm", data
        if file.suffix == ".onnx":
            yield "onnx", data
    yield from (
        ("formulas", file.read_bytes()) for file in sorted(ROOT.glob("[et]*/**/*.formulas"))
    )
    yield from (("ensemble", data) for data in strings("tensorflow/BoostedTrees*"))
    yield from (("example", data) for data in strings("tensorflow/Parse*"))

    rows = b"".join((PENGUINS / "penguins.csv").read_bytes().splitlines(keepends=True)[:6])
    run = ("run", PENGUINS / "model", "-i", "-", "--keep", "island", "--keep", "body_mass_g")
    yield "csv", rows
    yield "csv", rows.replace(b",", b";").replace(b".", b",").replace(b"male", b'"a\r\n""b"')
    yield "json_rows", output(*run, "--format", "jsonl", stdin=rows)
    yield "json_rows", output(*run, "--format", "json", stdin=rows)
    yield "npz", output(*run, "--format", "npz", stdin=rows)
    stored = output("convert", PENGUINS / "model", "--baseline", "-", "-o", "-", stdin=rows)
    yield "review_state", base64.b64decode(json.loads(stored)["metadata"]["drift_baseline"])
    # Only Python writes the state of an evaluation.
    for file in sorted((ROOT / "tests/fuzz/findings").glob("review_state-*")):
        yield "review_state", file.read_bytes()
    for file in sorted((ROOT / "tests/fuzz/findings").glob("request-*")):
        yield "request", file.read_bytes()
    # One empty record, with its two checksums.
    record = bytes(8) + bytes.fromhex("29039807d8ea82a2")
    yield "tfrecord", record
    yield "any_rows", zlib.compress(record * 2)
    yield "any_rows", gzip.compress(rows) * 2
    yield "any_rows", b'"island" "body_mass_g"\n"1" "Dream" 3750\n"2" "Biscoe" NA\n'
    yield "any_rows", b'{"instances": %b}' % output(*run, "--format", "json", stdin=rows)
    yield "any_rows", b'{"signature_name": "a", "instances": [{"b64": "/wA="}, "Dream"]}'
    generator = random.Random(1)
    for op in json.loads(output("ops", "--json")):
        for _ in range(4):
            yield "op", op["name"].encode() + b" " + generator.randbytes(96)


def main(coppice: str, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for number, (target, data) in enumerate(seeds(coppice)):
        (folder / target).mkdir(parents=True, exist_ok=True)
        (folder / target / str(number)).write_bytes(data)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
