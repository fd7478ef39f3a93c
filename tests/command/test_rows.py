"""No row is lost, or mixed with another file's, without a word."""

import csv
import fcntl
import gzip
import io
import json
import math
import os
import shutil
import signal
import subprocess
import time

from support import BIN, FEATURES, MODEL, PENGUINS, InFolder

HEADER, *ROWS = PENGUINS.read_text().splitlines()

PARSING = json.dumps(
    {
        "inputs": {"text": {"dtype": "string", "shape": [-1]}},
        "nodes": [{"name": "number", "op": "StringToNumber", "inputs": ["text"]}],
        "outputs": {"number": "number"},
    }
)


class Losing(InFolder):
    def start(self, *arguments):
        line = [BIN / "coppice", *arguments, "--threads", "1"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return self.enterContext(subprocess.Popen(line, cwd=self.folder, text=True, **pipes))

    def test_numbers_out_of_range_are_infinity_or_zero(self):
        rows = self.write("rows.csv", "x\n1e999\n1e-999\n-1e999\n")
        scores = self.coppice("run", self.write("y.formulas", "y = x * 2"), "-i", rows)
        self.assertEqual([float(y) for y in scores.split()[1:]], [math.inf, 0, -math.inf])

    def test_a_damaged_second_member_of_gzip_is_an_error(self):
        first = gzip.compress("\n".join([HEADER, *ROWS, ""]).encode())
        second = gzip.compress("\n".join(ROWS).encode())
        rows = self.folder / "rows.csv.gz"
        rows.write_bytes(first + second)
        self.assertEqual(len(self.coppice("run", MODEL, "-i", rows).splitlines()), 689)
        for rest in (bytes(512) + second[512:], bytes(100), b"more rows", second[:1]):
            rows.write_bytes(first + rest)
            self.assertIn("the gzip data is", self.coppice("run", MODEL, "-i", rows, status=1))

    def test_a_file_cut_while_it_is_read_is_an_error(self):
        start = "\n".join([HEADER, *ROWS * 100, ""])
        rows = self.write("rows.csv", start + "\n".join(ROWS * 100))
        process = self.start("run", MODEL, "-i", rows)
        # It now waits for room in the pipe, with most of the file unread.
        process.stdout.readline()
        os.truncate(rows, len(start))
        self.assertIn("changed while it was being read", process.communicate()[1])
        self.assertEqual(process.returncode, 1)

    def test_a_file_replaced_between_the_passes_of_a_fit_is_an_error(self):
        rows = self.write("rows.csv", "\n".join([HEADER, *ROWS]))
        other = self.write("other.csv", "\n".join([HEADER, *ROWS[:100]]))
        # The lease makes the first pass wait as it opens the file, and tells of that by a signal.
        with open(rows) as leased:
            self.addCleanup(
                signal.signal, signal.SIGIO, signal.signal(signal.SIGIO, lambda *_: None)
            )
            fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            process = self.start("fit", FEATURES, "-i", rows, "-o", "m.cpg")
            while fcntl.fcntl(leased, fcntl.F_GETLEASE) == fcntl.F_WRLCK and process.poll() is None:
                time.sleep(0.01)
            other.replace(rows)
        self.assertIn("rows.csv changed during the fit", process.communicate()[1])
        self.assertEqual(process.returncode, 1)
        self.assertFalse((self.folder / "m.cpg").exists())


class WithoutTheParquetModule(InFolder):
    def test_the_message_says_how_to_get_it(self):
        alone = shutil.copy(BIN / "coppice", self.folder)
        rows = self.write("rows.parquet", "PAR1\x15")
        for files in (["-i", rows], ["-i", PENGUINS, "-o", self.folder / "scores.parquet"]):
            done = subprocess.run([alone, "run", MODEL, *files], capture_output=True, text=True)
            self.assertEqual(done.returncode, 3)
            self.assertIn("`./dev build` builds it", done.stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), ["coppice", "rows.parquet"])


class Rejecting(InFolder):
    def rejects(self):
        return list(csv.DictReader(io.StringIO((self.folder / "bad.csv").read_text())))

    def test_rows_that_an_op_refuses_are_set_aside(self):
        graph = self.write("graph.json", PARSING)
        count = 60000
        refused = {0, 1, 7, 30001, count - 1}
        texts = ["many" if row in refused else str(row) for row in range(count)]
        files = {
            "rows.csv": ["id,text", *(f"r{row},{text}" for row, text in enumerate(texts))],
            "rows.jsonl": [""]
            + [json.dumps({"id": f"r{row}", "text": text}) for row, text in enumerate(texts)],
        }
        for name, lines in files.items():
            lines[4] = lines[4][:3]
            self.write(name, "\n".join(lines))
            run = ("run", graph, "-i", name, "--keep", "id", "--threads", 2)
            got = self.coppice(*run, "--rejects", "bad.csv").splitlines()[1:]
            good = [row for row in range(count) if row not in refused | {3}]
            self.assertTrue(got == [f"r{row},{row}" for row in good])
            bad = self.rejects()
            self.assertEqual([int(row["line"]) - 2 for row in bad], sorted(refused | {3}))
            self.assertEqual([row["row"] for row in bad], [lines[int(r["line"]) - 1] for r in bad])
            self.assertRegex(bad[0]["reason"], "StringToNumber.*'many'")

    def test_every_row_may_be_refused(self):
        graph = self.write("graph.json", PARSING)
        rows = self.write("rows.csv", "text\nmany\nfew\n")
        self.assertIn("'many'", self.coppice("run", graph, "-i", rows, status=1))
        self.assertEqual(self.coppice("run", graph, "-i", rows, "--rejects", "bad.csv"), "number\n")
        self.assertEqual([row["row"] for row in self.rejects()], ["many", "few"])
