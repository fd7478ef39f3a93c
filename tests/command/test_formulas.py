import json

from support import InFolder


class BadDates(InFolder):
    def setUp(self):
        super().setUp()
        self.write("f.formulas", "weekday = dayofweek(date(applied))\n")
        self.write("rows.csv", 'id,applied\n"a\nb",2024-01-01\n\n2,\n3,2024-02-30\n4,05/06/2020\n')

    def test_the_error_names_the_line_and_the_column(self):
        cause = "column 'applied': '2024-02-30' is an impossible date"
        said = self.coppice("run", "f.formulas", "-i", "rows.csv", status=1)
        self.assertIn(f"rows.csv: line 6, {cause}", said)

        self.write("long.csv", "applied\n" + "2024-01-01\n" * 200_000 + "2024-02-30\n")
        said = self.coppice("run", "f.formulas", "-i", "long.csv", "-o", "out.csv", status=1)
        self.assertIn(f"long.csv: line 200002, {cause}", said)
        self.assertFalse((self.folder / "out.csv").exists())

        rows = [json.dumps({"applied": day}) for day in ["2024-01-01", None, "2024-02-30"]]
        self.write("rows.jsonl", "\n\n".join(rows))
        said = self.coppice("run", "f.formulas", "-i", "rows.jsonl", status=1)
        self.assertIn(f"rows.jsonl: line 5, {cause}", said)

    def test_a_fit_names_them_too(self):
        self.write("g.formulas", "age = days(max(date(applied)) - applied)\n")
        said = self.coppice("fit", "g.formulas", "-i", "rows.csv", "-o", "g.cpg", status=1)
        self.assertIn("rows.csv: line 6, column 'applied'", said)

    def test_they_can_be_set_aside(self):
        scores = self.coppice("run", "f.formulas", "-i", "rows.csv", "--rejects", "bad.csv")
        self.assertEqual(len(scores.splitlines()), 3)
        _, impossible, ambiguous = (self.folder / "bad.csv").read_text().splitlines()
        self.assertTrue(impossible.startswith("6,column 'applied': '2024-02-30'"), impossible)
        self.assertRegex(ambiguous, "^7,.*without a format")
