"""Formulas against NumPy and pandas themselves, from text and from a builder."""

import datetime
import itertools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coppice

EDGES = [-7.5, -4, -1, -0.0, 0, 0.1, 0.5, 1, 2.5, 1000, np.inf, -np.inf, np.nan]
PAIRS = dict(zip("xy", np.array(list(itertools.product(EDGES, EDGES))).T, strict=True))
UNARY = (
    "abs sign sqrt square exp expm1 log log1p log2 log10 sin cos tan arcsin arccos arctan tanh "
    "floor ceil trunc round isnan isinf isfinite"
)
OPERATORS = "+ - * / // % ** == != < <= > >="
NUMPY_EXPRESSIONS = [
    *(f"{function}(x)" for function in UNARY.split()),
    *(f"x {symbol} y" for symbol in OPERATORS.split()),
    *(f"2 {symbol} y" for symbol in OPERATORS.split()),
    "-x ** 2 + (x > y) * 3",
    "~(x > 0) & (y < 1) | (x == y)",
    "round(x / 3, 2) + round(y * 7, -1)",
    "minimum(x, y) - maximum(x, 1)",
    "clip(x, y, 2) + clip(y, None, 0)",
    "where(x, y, -1)",
    "isin(x, [0, 0.1, -4])",
    "interp(x, [-4, 0, 0.5, 0.5, 2], [1, 0, 2, 5, 3])",
]


def evaluate(expression, data):
    graph = coppice.fit(coppice.Graph.from_formulas(f"result = {expression}"), data)
    return coppice.Session(graph).predict(data)["result"]


def assert_same(got, expected):
    np.testing.assert_allclose(got, np.asarray(expected, float), rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("expression", NUMPY_EXPRESSIONS)
def test_text_and_builder_mean_what_numpy_does(expression):
    with np.errstate(all="ignore"):
        expected = eval(expression, vars(np) | PAIRS)
    assert_same(evaluate(expression, PAIRS), expected)

    builder = coppice.Builder()
    names = {name: getattr(builder.fn, name) for name in dir(builder.fn)}
    names |= {name: builder.input(name, "float64") for name in PAIRS}
    graph = builder.build({"result": eval(expression, names)})
    assert_same(coppice.Session(graph).predict(PAIRS)["result"], expected)


def test_statistics_skip_gaps_as_pandas_does():
    x = pd.Series([3, np.nan, -1, 8, 2.5, np.nan, 7, 4])
    frame = pd.DataFrame({"x": x, "key": list("aaaabbbb")})
    for function in ["mean", "min", "max", "sum"]:
        assert_same(evaluate(f"x - {function}(x)", frame), x - getattr(x, function)())
    assert_same(evaluate("x / std(x, ddof=1) / size(x)", frame), x / x.std() / x.size)
    assert_same(evaluate("scale_to_z_score(x)", frame), (x - x.mean()) / x.std(ddof=0))
    assert_same(evaluate("scale_by_min_max(x, -1, 8)", frame), x)
    groups = x.groupby(frame.key)
    by_key = (x - groups.transform("mean")) / groups.transform("std", ddof=0)
    assert_same(evaluate("scale_to_z_score_per_key(x, key)", frame), by_key)


def test_strings_are_cut_and_searched_as_python_does():
    words = ["", "a", " Ünï.code ", "a\nb.", "a.b"]
    cases = {f"x[{a}:{b}]": None for a, b in itertools.product(["", -9, -2, 0, 1, 9], repeat=2)}
    cases |= {"len(x)": None, "'.' not in x": None, "x + '!' + x": None}
    cases |= {f"{name}(x)": f"x.{name}()" for name in ["lower", "upper", "strip"]}
    cases |= {"startswith(x, 'a')": "x.startswith('a')", "endswith(x, '.')": "x.endswith('.')"}
    cases |= {"replace(x, '.', '$')": "x.replace('.', '$')"}
    for formula, python in cases.items():
        expected = [eval(python or formula, {"x": word}) for word in words]
        assert evaluate(formula, {"x": words}).tolist() == expected, formula


def moments(seed):
    seconds = np.random.default_rng(seed).integers(-2_000_000_000, 4_000_000_000, 300)
    return pd.Series(pd.to_datetime(seconds, unit="s")).mask(seconds % 11 == 0)


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%dT%H:%M:%S", "%d %b %Y %H:%M:%S", "%B %d, %Y %I:%M:%S %p"]
)
def test_dates_count_as_in_pandas(spelling):
    a, b = moments(1), moments(2)
    frame = pd.DataFrame({"a": a.dt.strftime(spelling), "b": b.dt.strftime("%d/%m/%Y %H.%M.%S")})
    for part in ["year", "month", "day", "dayofweek", "dayofyear", "hour"]:
        assert_same(evaluate(f"{part}(date(a))", frame), getattr(a.dt, part))
    difference = "date(a) - date(b, '%d/%m/%Y %H.%M.%S')"
    assert_same(evaluate(f"days({difference})", frame), (a - b).dt.days)
    assert_same(evaluate(f"seconds({difference})", frame), (a - b).dt.total_seconds())


def test_typed_dates_go_in_as_they_are_whatever_the_format():
    since = "seconds(date(a, '%d/%m/%Y') - date('1970-01-01'))"
    times = moments(3)
    expected = (times - pd.Timestamp(0)).dt.total_seconds()
    for unit, zone in itertools.product(["s", "ms", "us", "ns"], [None, "Asia/Tokyo"]):
        table = pa.table({"a": pa.array(times).cast(pa.timestamp(unit, zone))})
        assert_same(evaluate(since, table), expected)
    for data in [times.to_frame("a"), pl.from_pandas(times.to_frame("a")), {"a": times.to_numpy()}]:
        assert_same(evaluate(since, data), expected)
    days = [datetime.date(1969, 12, 31), None, datetime.date(1970, 1, 3)]
    for column in [pa.array(days, pa.date32()), pa.array(days, pa.date64())]:
        assert_same(evaluate(since, pa.table({"a": column})), [-86400, np.nan, 172800])
    for column in [days, np.array(days, "datetime64[D]")]:
        assert_same(evaluate(since, {"a": column}), [-86400, np.nan, 172800])
    assert_same(evaluate(since, pa.table({"a": pa.array([-1], pa.timestamp("ns"))})), [-1e-6])


def test_an_impossible_date_names_its_row_and_column():
    graph = coppice.Graph.from_formulas("late = day(a) > mean(day(a))")
    good = pa.table({"a": ["2020-01-01", "2020-01-02"]})
    bad = pa.concat_tables([good, pa.table({"a": ["2020-01-03", "2021-02-29", "2021-02-30"]})])
    message = "row 4, column 'a': '2021-02-29' is an impossible date"
    with pytest.raises(coppice.Error, match=message):
        coppice.fit(graph, bad)
    session = coppice.Session(coppice.fit(graph, good))
    for data in [bad, bad.to_pydict()]:
        with pytest.raises(coppice.Error, match=message):
            session.predict(data)
    with pytest.raises(Exception, match=message):
        pa.table(session.stream(bad))
    with pytest.raises(coppice.Error, match="row 1, column 'a'"):
        session.predict(pa.table({"a": pa.array([2**62], pa.timestamp("s"))}))


def test_a_builders_formulas_mix_with_its_ops():
    builder = coppice.Builder()
    fn = builder.fn
    x, opened = builder.input("x", "float32"), builder.input("opened", "string")
    age = datetime.date(2020, 1, 10) - fn.date(opened, format="%d/%m/%Y")
    outputs = {
        "mixed": np.float64(2) * builder.ops.Relu(x - 1) + 0.5,
        "long": sum([x] * 1200),
        "days": fn.days(age),
        "age": age,
        "opened_on": fn.date(opened, "%d/%m/%Y"),
        "kind": fn.map(opened, {"08/01/2020": 'a "b"\n'}),
    }
    data = {"x": [0, 3], "opened": ["08/01/2020", ""]}
    results = coppice.Session(builder.build(outputs)).predict(data)
    assert results["mixed"].dtype == np.float32
    assert_same(results["mixed"], [0.5, 4.5])
    assert_same(results["long"], [0, 3600])
    assert_same(results["days"], [2, np.nan])
    assert_same(results["age"], [172800, np.nan])
    assert results["opened_on"].tolist() == ["2020-01-08", ""]
    assert results["kind"].tolist() == ['a "b"\n', ""]
    with pytest.raises(coppice.Error, match="'opened'.*expected a number, got text"):
        builder.build({"y": opened * 2})


def test_a_builders_values_still_serve_as_keys_but_not_as_conditions():
    builder = coppice.Builder()
    x, y = builder.input("x", "float64"), builder.input("y", "float64")
    assert {x: 1, y: 2}[coppice.Output("y")] == 2
    assert x in [object(), None, y, x]
    assert x not in [y, "x"]
    with pytest.raises(TypeError, match="fn.where"):
        bool(0 < x < 1)
