"""`evaluate` and `drift`. tests/python/review holds their figures to those of scikit-learn."""

import json
import math
import random
import struct

from support import MODEL, PENGUINS, ROOT, InFolder

MARKUP = "<script>alert(1)</script>"


def loans(seed, rows=3000, scale=1.0, region="north"):
    generator = random.Random(seed)
    lines = ["income,debt,region,late"]
    for _ in range(rows):
        income, debt = generator.lognormvariate(10, 0.5), generator.random()
        late = generator.random() < 1 / (1 + math.exp(2 * math.log(income) - 17 - 3 * debt))
        where = generator.choice([region, "south"])
        lines.append(f"{scale * income:.0f},{debt},{where},{'yes' if late else 'no'}")
    return "\n".join(lines) + "\n"


def matrix_graph():
    """It takes two columns by position, and its score is their mean."""
    return json.dumps(
        {
            "inputs": {"features": {"dtype": "float64", "shape": [-1, 2]}},
            "nodes": [
                {
                    "name": "axis",
                    "op": "Const",
                    "attrs": {"value": {"dtype": "int32", "shape": [], "values": [1]}},
                },
                {"name": "mean", "op": "Mean", "inputs": ["features", "axis"]},
            ],
            "outputs": {"mean": "mean"},
        }
    )


def tfrecord(features):
    """One tf.Example, of single floats and small whole numbers."""

    def field(tag, data):
        return bytes([tag << 3 | 2, len(data)]) + data

    def checksum(data):
        crc = 0xFFFFFFFF
        for byte in data:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
        crc ^= 0xFFFFFFFF
        return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)

    entries = b""
    for key, value in features.items():
        is_float = isinstance(value, float)
        packed = struct.pack("<f", value) if is_float else bytes([value])
        feature = field(2 if is_float else 3, field(1, packed))
        entries += field(1, field(1, key.encode()) + field(2, feature))
    example = field(1, entries)
    length = struct.pack("<Q", len(example))
    return length + checksum(length) + example + checksum(example)


def example_graph():
    """Its score is the feature x, or 0.25 for an Example that has none."""
    default = {"dtype": "float32", "shape": [], "values": [0.25]}
    keys = {"dtype": "string", "shape": [1], "values": ["x"]}
    none = {"dtype": "string", "shape": [0], "values": []}
    parse = {
        "name": "parse",
        "op": "ParseExampleV2",
        "inputs": ["examples", "none", "none", "keys", "none", "default"],
        "attrs": {"Tdense": ["float32"], "num_sparse": 0, "dense_shapes": [[]]}
        | dict.fromkeys(["sparse_types", "ragged_value_types", "ragged_split_types"], []),
    }
    constants = {"default": default, "keys": keys, "none": none}
    nodes = [{"name": name, "op": "Const", "attrs": {"value": v}} for name, v in constants.items()]
    inputs = {"examples": {"dtype": "string", "shape": [-1]}}
    return json.dumps({"inputs": inputs, "nodes": [*nodes, parse], "outputs": {"score": "parse"}})


class Review(InFolder):
    def figures(self, *arguments, **options):
        return json.loads(self.coppice(*arguments, "--json", **options))

    def train(self):
        self.write("train.csv", loans(1))
        self.write("fresh.csv", loans(2))
        flags = ("--label", "late", "--trees", 10, "--baseline", "train.csv")
        self.coppice("train", "-i", "train.csv", *flags, "-o", "model.cpg")

    def test_a_requirement_decides_the_status(self):
        self.train()
        evaluate = ("evaluate", "model.cpg", "-i", "fresh.csv", "--label", "late")
        self.assertIn("probability of 'yes'", self.coppice(*evaluate, "--require", "auc>=0.7"))
        message = self.coppice(*evaluate, "--require", "auc>=0.7", "--require", "ks>0.9", status=1)
        self.assertRegex(message, r"^[^\n]*ks>0.9 does not hold: it is 0\.\d+\n$")
        self.assertIn("like 'auc>=0.72'", self.coppice(*evaluate, "--require", "auc", status=2))
        self.write("fresh.csv", loans(2, rows=0))
        self.assertIn("no rows", self.coppice(*evaluate, "--require", "auc>=0", status=1))

    def test_lower_incomes_fail_the_gate_and_a_fresh_sample_passes(self):
        self.train()
        self.write("poorer.csv", loans(2, scale=2 / 3))
        self.coppice("convert", "model.cpg", "-o", "model.json")
        for model in ("model.cpg", "model.json"):
            self.coppice("drift", model, "-i", "fresh.csv", "--max-psi", 0.02)
            message = self.coppice("drift", model, "-i", "poorer.csv", "--max-psi", 0.2, status=1)
            self.assertIn("'income' has drifted", message)
            self.assertNotIn("debt", message)
        drift = ("drift", "model.cpg", "-i", "poorer.csv")
        self.assertEqual(self.figures(*drift), self.figures(*drift, "--baseline", "train.csv"))
        self.assertRegex(self.coppice("inspect", "model.cpg"), "baseline +3000 rows, 4 columns")

    def test_a_baseline_is_not_left_stale_nor_trusted_when_damaged(self):
        self.train()
        drift = ("drift", "other.cpg", "-i", "fresh.csv")
        self.coppice("convert", "model.cpg", "--fetch", "margin", "-o", "other.cpg")
        self.assertIn("has no baseline", self.coppice(*drift, status=1))
        self.coppice("convert", "model.cpg", "--meta", "drift_baseline=AAAA", "-o", "other.cpg")
        self.assertIn("the graph's baseline", self.coppice(*drift, status=1))
        self.coppice(*drift, "--baseline", "train.csv")
        unfitted = ("convert", ROOT / "examples/penguins/features.json", "-o", "features.cpg")
        self.coppice(*unfitted, "--meta", "drift_baseline=AAAA")
        self.coppice("fit", "features.cpg", "-i", PENGUINS, "-o", "other.cpg")
        self.assertNotIn("baseline", self.coppice("inspect", "other.cpg"))

    def test_any_number_of_threads_gives_the_same_bits(self):
        self.train()
        self.write("many.csv", loans(3, rows=40_000))
        for command in (("evaluate", "--label", "late", "--by", "region"), ("drift",)):
            one, four = (
                self.figures(*command, "model.cpg", "-i", "many.csv", "--threads", threads)
                for threads in (1, 4)
            )
            self.assertEqual(one, four)

    def test_an_estimator_s_classes_come_from_its_outputs(self):
        got = self.figures("evaluate", MODEL, "-i", PENGUINS, "--label", "species")
        self.assertEqual(got["classes"], ["Adelie", "Chinstrap", "Gentoo"])
        self.assertEqual([sum(row) for row in got["confusion_matrix"]], [152, 68, 124])

    def test_the_label_is_never_a_feature_but_a_group_may_be(self):
        self.write("mean.json", matrix_graph())
        evaluate = ("evaluate", "mean.json", "-i", "-", "--label", "y")
        got = self.figures(*evaluate, "--by", "a", stdin="a;y;b\n1;2,5;3,5\n1;NA;1\n4;3;4\n")
        groups = [(group["group"], group["mae"]) for group in got["groups"]]
        self.assertEqual(groups, [("1", 0.25), ("4", 1)])
        self.assertIn("takes 2 columns", self.coppice(*evaluate, stdin="a,y\n1,2\n", status=1))

    def test_records_are_read_as_the_same_rows_in_csv_are(self):
        self.write("parse.json", example_graph())
        self.write("rows.csv", "x,y\n0.75,1\n,1\n0.5,0\n0.125,0\n")
        rows = [{"x": 0.75, "y": 1}, {"y": 1}, {"x": 0.5, "y": 0}, {"x": 0.125, "y": 0}]
        (self.folder / "rows.tfrecord").write_bytes(b"".join(map(tfrecord, rows)))
        for file in ("rows.csv", "rows.tfrecord"):
            evaluate = ("evaluate", "parse.json", "-i", file, "--label")
            self.assertEqual(self.figures(*evaluate, "y")["auc"], 0.75)
            self.assertIn("'z'", self.coppice(*evaluate, "z", status=1))
            x = self.figures("drift", "parse.json", "-i", file, "--baseline", "rows.csv")[
                "columns"
            ][0]
            self.assertEqual((x["name"], x["psi"], x["missing"]), ("x", 0, 0.25))

    def test_users_text_stays_text_on_a_page(self):
        self.train()
        self.write("odd.csv", loans(2, region=MARKUP))
        for command, plots in (
            (("evaluate", "model.cpg", "--label", "late", "--by", "region"), 3),
            (("drift", "--baseline", "odd.csv"), 4),
        ):
            page = self.coppice(*command, "model.cpg", "-i", "odd.csv", "--html")
            self.assertEqual(page.count("<svg"), plots)
            self.assertIn("&#60;script&#62;alert", page)
            self.assertNotRegex(page, "<script|https?:")

    def test_an_unknown_command_is_named_with_the_nearest(self):
        self.assertRegex(self.coppice("evalute", "model.cpg", status=2), "'evalute'.*evaluate")
        self.assertRegex(self.coppice("eval", status=2), "'eval'.*evaluate")

    def test_a_composed_graph_is_judged_by_its_model_s_prediction(self):
        self.train()
        double = {"name": "points", "op": "AddV2", "inputs": ["prediction", "prediction"]}
        inputs = {"prediction": {"dtype": "float32", "shape": [-1, 1]}}
        graph = {"inputs": inputs, "nodes": [double], "outputs": {"points": "points"}}
        self.write("points.json", json.dumps(graph))
        self.coppice("convert", "model.cpg", "points.json", "-o", "whole.cpg")
        self.assertIn(
            "no baseline", self.coppice("drift", "whole.cpg", "-i", "fresh.csv", status=1)
        )
        flags = ("-i", "fresh.csv", "--label", "late", "--positive", "yes")
        both = self.figures("evaluate", "model.cpg", "whole.cpg", *flags)
        self.assertAlmostEqual(both["log_loss"], both["challenger"]["log_loss"])
