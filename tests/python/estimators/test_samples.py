import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import coppice

from .support import NEW, NEW_WHOLE, NUMBERS, WHOLE, WORDS, fitted

ROOT = Path(__file__).parents[3]
BIN = ROOT / "build/release/bin"


def test_rows_are_stored_only_when_asked_for():
    model = fitted(make_pipeline(OneHotEncoder(handle_unknown="ignore"), Ridge()), WORDS)
    rows = NEW[WORDS].assign(plan=[f"secret {row}." for row in range(len(NEW))])
    compared = coppice.convert(model, sample=rows)
    assert not compared.has_sample and b"secret" not in compared.to_bytes()
    with pytest.raises(coppice.Error, match="holds no sample"):
        coppice.Session(compared).verify()

    kept = coppice.convert(model, sample=rows, keep_sample=True)
    assert kept.has_sample and kept.to_bytes().count(b"secret") == 16
    coppice.Session(kept).verify()
    edited = coppice.Graph.from_text(kept.to_text().replace('"AddV2"', '"Sub"'))
    with pytest.raises(coppice.Error, match="the output 'prediction': row 1 has"):
        coppice.Session(edited).verify()


def test_a_matrix_and_a_file_keep_samples_too():
    rows = NEW_WHOLE[NUMBERS].to_numpy()
    model = Ridge().fit(rows, WHOLE["floor"])
    coppice.Session(coppice.convert(model, sample=rows, keep_sample=True)).verify()
    path, rows = (
        ROOT / "examples/penguins/model",
        pd.read_csv(ROOT / "examples/penguins/penguins.csv"),
    )
    coppice.Session(coppice.convert(path, sample=rows, keep_sample=True)).verify()
    with pytest.raises(TypeError, match="no answers to compare"):
        coppice.convert(path, sample=rows)
    with pytest.raises(TypeError, match="needs a sample"):
        coppice.convert(model, keep_sample=True)


def test_the_command_explains_by_columns_and_rejects_unknown_categories(tmp_path):
    steps = SimpleImputer(strategy="most_frequent"), OneHotEncoder(), DecisionTreeRegressor()
    coppice.convert(fitted(make_pipeline(*steps), WORDS)).save(tmp_path / "model.cpg")
    (tmp_path / "rows.csv").write_text("city,plan\n,free\nKyiv,free\nLima,free\n")

    def command(name, *flags):
        line = [BIN / "coppice", name, "model.cpg", "--input", "rows.csv", *flags]
        return subprocess.check_output(line, cwd=tmp_path, text=True)

    _, imputed, commonest = command("run", "--rejects", "bad.csv").splitlines()
    assert imputed == commonest
    assert "'Kyiv' is not a category of 'city'" in (tmp_path / "bad.csv").read_text()
    assert "city is not Lima" in command("explain", "--row", "3", "--paths")


def test_the_manual_takes_a_pipeline_to_a_host(tmp_path, monkeypatch):
    page = (ROOT / "docs/scikit-learn.md").read_text()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    (shown,) = re.findall(r"```cpp\n(.*?)```", page, re.DOTALL)
    assert "".join(shown.split()) in "".join((ROOT / "examples/pipeline.cc").read_text().split())
    assert subprocess.check_output([BIN / "pipeline"], text=True) == "Gentoo\n"

    rows = ["species.cpg", "--input", "examples/penguins/penguins.csv"]
    scores = subprocess.check_output([BIN / "coppice", "run", *rows], text=True).splitlines()
    wanted = names["pipeline"].predict(names["rows"])
    assert [line.split(",")[0] for line in scores[1:]] == wanted.tolist()
    subprocess.run([BIN / "coppice", "verify", "species.cpg"], check=True)
