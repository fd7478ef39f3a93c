import json

from support import FEATURES, MODEL, PENGUINS, InFolder

ONE = {
    "name": "one",
    "op": "Const",
    "attrs": {"value": {"dtype": "int32", "shape": [], "values": [1]}},
}


class Verify(InFolder):
    def test_a_sample_is_stored_only_when_asked_for(self):
        self.coppice("convert", MODEL, "-o", "plain.cpg")
        self.assertIn("holds no sample", self.coppice("verify", "plain.cpg", status=1))
        self.coppice("convert", "plain.cpg", "--sample", PENGUINS, "-o", "proven.cpg")
        self.coppice("verify", "proven.cpg")
        scores = [self.coppice("run", name, "-i", PENGUINS) for name in ("plain.cpg", "proven.cpg")]
        self.assertEqual(*scores)

    def test_an_edited_model_is_caught_and_a_reshaped_one_has_no_sample(self):
        graph = {
            "inputs": {"x": {"dtype": "float32", "shape": [-1]}},
            "nodes": [{"name": "y", "op": "Square", "inputs": ["x"]}, ONE],
            "outputs": {"x": "y"},
            "signatures": {"other": {"outputs": {"one": "one"}}},
        }
        self.write("model.json", json.dumps(graph))
        self.write("rows.csv", "x\n1\nn/a\n3\n")
        self.coppice("convert", "model.json", "--sample", "rows.csv", "--na", "n/a", "-o", "a.json")
        self.coppice("verify", "a.json")
        self.write("b.json", (self.folder / "a.json").read_text().replace("Square", "Abs"))
        self.assertIn(
            "b.json: the output 'x': row 3 has '3', but the sample has '9'",
            self.coppice("verify", "b.json", status=1),
        )
        for change in (["a.json"], ["--fetch", "one"], ["--signature", "serving_default"]):
            self.coppice("convert", "a.json", *change, "-o", "c.cpg")
            self.assertIn("holds no sample", self.coppice("verify", "c.cpg", status=1), change)

    def test_rows_that_cannot_be_run_leave_no_file(self):
        self.write("rows.csv", "island\nDream\n")
        for model, rows, cause in ((MODEL, "rows.csv", "rows.csv"), (FEATURES, PENGUINS, "fit")):
            message = self.coppice("convert", model, "--sample", rows, "-o", "a.cpg", status=1)
            self.assertIn(cause, message)
            self.assertFalse((self.folder / "a.cpg").exists())
