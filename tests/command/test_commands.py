import csv
import io
import json
import resource
import subprocess
import time

from support import BIN, FEATURES, MODEL, PENGUINS, ROOT, InFolder

HEADER, *ROWS = PENGUINS.read_text().splitlines()


def table(text):
    return list(csv.reader(io.StringIO(text)))


class Converting(InFolder):
    def test_the_penguins_get_tensorflows_scores_on_the_tuned_kernel(self):
        self.coppice("convert", MODEL, "-o", "m.cpg")
        got = table(self.coppice("run", "m.cpg", "-i", PENGUINS, "--fetch", "probabilities"))
        want = table((ROOT / "examples/penguins/tensorflow_scores.csv").read_text())
        self.assertEqual(len(got), 345)
        for ours, theirs in zip(got[1:], want[1:], strict=True):
            for a, b in zip(ours, theirs, strict=True):
                self.assertAlmostEqual(float(a), float(b), delta=1e-6)
        self.assertIn("ColumnForest", self.coppice("inspect", "m.cpg", "--plan"))

    def test_the_text_form_gives_the_same_file_back(self):
        self.coppice("convert", MODEL, "-o", "a.cpg", "--meta", "owner=risk")
        self.coppice("convert", "a.cpg", "-o", "a.json")
        self.coppice("convert", "a.json", "-o", "b.cpg")
        self.assertEqual((self.folder / "a.cpg").read_bytes(), (self.folder / "b.cpg").read_bytes())
        summary = json.loads(self.coppice("inspect", "b.cpg", "--json"))
        self.assertEqual(summary["metadata"]["owner"], "risk")
        self.assertEqual(summary["forests"][0]["trees"], 51)

    def test_each_kind_of_failure_has_its_status(self):
        self.assertIn("no-such", self.coppice("inspect", "no-such.cpg", status=1))
        self.coppice("run", MODEL, status=2)
        self.coppice("run", MODEL, "-i", PENGUINS, "--limit", "speed=1", status=2)
        self.write("g.pbtxt", 'node { name: "n" op: "Conv3D" }')
        self.assertIn(
            "Conv3D", self.coppice("convert", "g.pbtxt", "--fetch", "n", "-o", "g.cpg", status=3)
        )
        self.assertIn("coppice fit", self.coppice("run", FEATURES, "-i", PENGUINS, status=1))

    def test_ops_are_listed_and_described(self):
        names = [op["name"] for op in json.loads(self.coppice("ops", "--json"))]
        self.assertIn("tft.mean", names)
        self.assertIn("keep_dims", self.coppice("ops", "ReduceJoin"))
        self.assertIn("'ReduceJoin'", self.coppice("ops", "reducejoin", status=1))


class Running(InFolder):
    def test_a_bad_cell_is_named_or_set_aside(self):
        self.write("bad.csv", "\n".join([HEADER, ROWS[0], ROWS[1].replace("39.5", "3x"), ROWS[2]]))
        message = self.coppice("run", MODEL, "-i", "bad.csv", status=1)
        self.assertRegex(message, "bad.csv: line 3, column 'bill_length_mm': '3x'")
        scores = self.coppice("run", MODEL, "-i", "bad.csv", "--rejects", "r.csv", "--keep", "sex")
        self.assertEqual([row[0] for row in table(scores)], ["sex", "male", "female"])
        self.assertEqual(table((self.folder / "r.csv").read_text())[1][0], "3")

    def test_a_word_in_another_letter_case_gets_a_warning(self):
        self.assertEqual(self.warnings("run", MODEL, "-i", PENGUINS), "")
        for word in ("Female", "female "):
            self.write("rows.csv", "\n".join([HEADER, ROWS[0], ROWS[1].replace("female", word)]))
            self.assertRegex(
                self.warnings("run", MODEL, "-i", "rows.csv"),
                f"rows.csv: column 'sex': '{word}' .* has 'female'",
            )

    def test_many_batches_come_out_in_order_for_any_threads(self):
        self.write("many.csv", "\n".join([HEADER, *ROWS * 100]))
        once = self.coppice(
            "run", MODEL, "-i", "-", "--fetch", "classes", stdin=PENGUINS.read_text()
        ).splitlines()
        for threads in (1, 2):
            many = self.coppice(
                "run", MODEL, "-i", "many.csv", "--fetch", "classes", "--threads", threads
            )
            self.assertTrue(many.splitlines() == once[:1] + once[1:] * 100)

    def test_profile_and_bench_report_in_json(self):
        self.coppice("run", MODEL, "-i", PENGUINS, "--profile", "trace.json")
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertIn("ColumnForest", {event["cat"] for event in events})
        figures = json.loads(
            self.coppice("bench", MODEL, "-i", PENGUINS, "--batch", 1, "--seconds", 0.01, "--json")
        )
        self.assertEqual(set(figures), {"median_us", "p99_us", "runs"})

    def test_diff_gates_on_the_largest_gap(self):
        scores = (ROOT / "examples/penguins/tensorflow_scores.csv").read_text().splitlines()
        lines = [f"{row},{score}" for row, score in zip([HEADER, *ROWS], scores, strict=True)]
        self.write("both.csv", "\n".join(lines))
        expected = ["--expected", "Adelie", "--expected", "Chinstrap", "--expected", "Gentoo"]
        self.assertRegex(
            self.coppice("diff", MODEL, "-i", "both.csv", *expected), "changed class +0"
        )
        self.coppice("diff", MODEL, "-i", "both.csv", *expected[2:], *expected[:2], status=1)

    def test_shards_give_what_one_fit_does(self):
        self.coppice("fit", FEATURES, "-i", PENGUINS, "-o", "whole.cpg")
        self.write("a.csv", "\n".join([HEADER, *ROWS[:200]]))
        self.write("b.csv", "\n".join([HEADER, *ROWS[200:]]))
        graph = FEATURES
        for _ in range(2):
            for shard in "ab":
                self.coppice(
                    "fit", graph, "-i", f"{shard}.csv", "--partial", "-o", f"{shard}.state"
                )
            self.coppice("fit", graph, "--merge", "a.state", "b.state", "-o", "merged.cpg")
            graph = "merged.cpg"
        self.assertIn("over 344 rows", self.coppice("diff", "whole.cpg", graph, "-i", PENGUINS))


class Training(InFolder):
    def test_amounts_with_units_are_not_taken_as_categories_in_silence(self):
        rows = "".join(f"{i} mm,${i},B{i % 3},{i % 2}\n" for i in range(40))
        self.write("rows.csv", "length,price,block,y\n" + rows)
        said = self.warnings(
            "train", "-i", "rows.csv", "--label", "y", "--categorical", "Price", "-o", "m.cpg"
        )
        self.assertIn("'length' is taken as categories, since '0 mm'", said)
        self.assertNotIn("price", said)
        self.assertNotIn("block", said)


class NothingLost(InFolder):
    def assert_untouched(self):
        self.assertEqual([path.name for path in self.folder.iterdir()], ["out"])
        self.assertEqual((self.folder / "out").read_text(), "earlier")

    def test_a_full_disk_leaves_the_earlier_output(self):
        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        out = self.write("out", "earlier")
        for line in (
            ["convert", MODEL],
            ["run", MODEL, "-i", PENGUINS],
            ["fit", FEATURES, "-i", PENGUINS],
            ["train", "-i", PENGUINS, "--label", "species"],
        ):
            done = subprocess.run(
                [BIN / "coppice", *line, "-o", out],
                preexec_fn=fill_disk,
                capture_output=True,
                text=True,
            )
            self.assertEqual(done.returncode, 1)
            self.assertIn("cannot write", done.stderr)
            self.assert_untouched()

    def test_a_kill_leaves_the_earlier_output(self):
        out = self.write("out", "earlier")
        with subprocess.Popen(
            [BIN / "coppice", "run", MODEL, "-i", "-", "-o", out], stdin=subprocess.PIPE, text=True
        ) as process:
            process.stdin.write("\n".join([HEADER, *ROWS * 200, ""]))
            process.stdin.flush()
            time.sleep(0.1)
            process.kill()
        self.assert_untouched()

    def test_a_closed_pipe_ends_quietly(self):
        rows = self.write("many.csv", "\n".join([HEADER, *ROWS * 100]))
        with subprocess.Popen(
            [BIN / "coppice", "run", MODEL, "-i", rows],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            self.assertIn(b"probabilities", process.stdout.readline())
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")
