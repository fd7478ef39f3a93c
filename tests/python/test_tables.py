"""One table gets the same answers and messages from the command, C++, C and Python."""

import ctypes
import json
import subprocess
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coppice

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build/release"
FORESTS = ROOT / "tests/import/data/forests"


def echo(**inputs):
    builder = coppice.Builder()
    return builder.build({name: builder.input(name, *type_) for name, type_ in inputs.items()})


def plain(rows):
    """Rows in which NaN equals NaN and floats are float32, as JSON would not have them."""
    if isinstance(rows, dict):
        return {name: plain(value) for name, value in rows.items()}
    if isinstance(rows, list):
        return plain(rows[0]) if len(rows) == 1 else [plain(item) for item in rows]
    if isinstance(rows, float) or rows == "NaN":
        return None if np.isnan(float(rows)) else np.float32(rows)
    return rows


def through_the_command(path, table):
    rows = path.with_suffix(".jsonl")
    rows.write_text("".join(json.dumps(row, default=str) + "\n" for row in table.to_pylist()))
    line = [BUILD / "bin/coppice", "run", path, "--input", rows, "--format", "jsonl"]
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode != 0:
        return done.stderr.partition(f"{rows}: ")[2].strip().replace("line", "row", 1)
    return plain([json.loads(row) for row in done.stdout.splitlines()])


def through_a_stream(call, table):
    """`call` takes the addresses of two ArrowArrayStreams, and returns a message if it fails."""
    rows, results = ((ctypes.c_void_p * 5)() for _ in range(2))
    table.to_reader()._export_to_c(ctypes.addressof(rows))
    if message := call(rows, results):
        return message.decode()
    return read(pa.RecordBatchReader._import_from_c(ctypes.addressof(results)))


def read(stream):
    try:
        table = pa.table(stream)
    except pa.ArrowInvalid as error:
        return str(error).removeprefix("Invalid: ")
    table.validate(full=True)
    return plain(table.to_pylist())


def through_cpp(path, table):
    score = ctypes.CDLL(BUILD / "lib/libcpp_host.so").ScoreStream
    score.restype = ctypes.c_char_p
    return through_a_stream(lambda rows, results: score(bytes(path), rows, results), table)


def through_c(path, table):
    library = ctypes.CDLL(BUILD / "lib/libcoppice_c.so")
    session, error, none = ctypes.c_void_p(), ctypes.create_string_buffer(1024), ctypes.c_size_t()
    assert library.coppice_session_load(bytes(path), None, none, ctypes.byref(session), error) == 0

    def call(rows, results):
        status = library.coppice_session_run_stream(session, None, None, none, rows, results, error)
        library.coppice_session_free(session)
        return status and error.value

    return through_a_stream(call, table)


def through_python(path, table):
    try:
        return read(coppice.Session(coppice.load(path)).stream(table))
    except coppice.Error as error:
        return str(error)


@pytest.fixture
def everywhere(tmp_path):
    def run(graph, table):
        graph.save(tmp_path / "graph.cpg")
        ways = (through_the_command, through_cpp, through_c, through_python)
        first, *others = (way(tmp_path / "graph.cpg", table) for way in ways)
        assert others == [first] * 3
        return first

    return run


LONG = "longer than twelve bytes"
GRAPH = echo(
    my_a=("float32",),
    flag=("float32",),
    count=("int64",),
    price=("float64", (-1, 1)),
    word=("string",),
    nothing=("string",),
    code=("string",),
    pair=("float32", (-1, 2)),
    split=("int32", (-1, 2)),
    tags=("string", (-1, -1), "ragged"),
    ids=("int64", (-1, -1), "sparse"),
)
COLUMNS = {
    "my a": pa.array([0, 1, None, 3], pa.uint8()),
    "FLAG": [False, True, None, False],
    "count": [0.0, 7.0, -2.0, 1e5],
    "price": pa.array([None, Decimal("-12.50"), None, Decimal("0.07")], pa.decimal128(9, 2)),
    "word": pa.array(["", LONG, None, "é"], pa.string_view()),
    "nothing": pa.nulls(4),
    "code": pa.array([1, 20, None, 20]).dictionary_encode(),
    "pair": pa.array([[0, 0], [1, None], [3, 4], [5, 6]], pa.list_(pa.int16(), 2)),
    "split_1": ["0", "2", "4", "6"],
    "split_0": [0, 1, 3, 5],
    "tags": pa.array([["x"], ["a", None, ""], None, ["b"]], pa.large_list(pa.large_string())),
    "ids": [1, None, 5, 6],
    "unused": pa.array([0, 1, 2, 3], pa.date32()),
}


def awkward(**changes):
    """The last three rows, as slices in two batches."""
    columns = {name: cells for name, cells in (COLUMNS | changes).items() if cells is not None}
    return pa.Table.from_batches(pa.table(columns).slice(1).to_batches(max_chunksize=2))


def test_an_awkward_table_gets_the_same_answers_everywhere(everywhere):
    rows = everywhere(GRAPH, awkward())
    assert {name: [row[name] for row in rows] for name in rows[0]} == {
        "my_a": [1, None, 3],
        "flag": [1, None, 0],
        "count": [7, -2, 100000],
        "price": [-12.5, None, np.float32(0.07)],
        "word": [LONG, "", "é"],
        "nothing": ["", "", ""],
        "code": ["20", "", "20"],
        "pair": [[1, None], [3, 4], [5, 6]],
        "split": [[1, 2], [3, 4], [5, 6]],
        "tags": [["a", ""], [], "b"],
        "ids": [[], 5, 6],
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"word": None}, "there is no column 'word'; the table has 'my a', 'FLAG', "),
        ({"count": [0, 1, 2, None]}, "row 3, column 'count': the value is missing"),
        ({"count": [0, 1.5, 2, 3]}, "row 1, column 'count': '1.5' is not a whole number"),
        ({"FLAG": ["1", "1", "n/a", "0"]}, "row 2, column 'FLAG': 'n/a' is not a number"),
        ({"Flag": [0] * 4}, "columns 2 and 14 both match the name 'flag'"),
        ({"split_1": [0, 0, 2**40, 0]}, "row 2, column 'split_1': '1099511627776' is not a"),
        ({"pair": [[0, 0], [1, 2], [3], []]}, "row 2, column 'pair': expected 2 values, got 1"),
        (
            {"pair": pa.array([[0, 0], [1, 2], [3, 4], None], pa.list_(pa.int16(), 2))},
            "row 3, column 'pair': expected 2 values, got none",
        ),
    ],
)
def test_a_bad_table_gets_the_same_message_everywhere(everywhere, change, message):
    said = everywhere(GRAPH, awkward(**change))
    assert said.startswith(message)
    with pytest.raises(coppice.Error) as caught:
        coppice.Session(GRAPH).predict(awkward(**change))
    assert str(caught.value) == said


def test_a_forest_gives_only_its_prediction_everywhere(everywhere):
    graph = coppice.convert(FORESTS / "lgb_categories.txt")
    frame = pd.read_csv(FORESTS / "named.csv").replace([np.inf, -np.inf], np.nan)
    rows = everywhere(graph, pa.table(frame.rename(columns=str.upper)))
    session = coppice.Session(graph)
    assert list(session.predict(frame)) == list(rows[0]) == ["prediction"]
    assert [row["prediction"] for row in rows] == list(session.run(frame)["prediction"][:, 0])
    assert "contributions" in session.run(frame)


NUMBERS = [None, 1, 1, None, 3]
LISTS = [[9], [1, 2], None, [], [3]]
ENCODINGS = [
    *(pa.array(NUMBERS, type_) for type_ in (pa.int8(), pa.uint64(), pa.float32())),
    *(pa.array(NUMBERS, t(7, 2)) for t in (pa.decimal32, pa.decimal64, pa.decimal256)),
    *(pa.array(NUMBERS).cast(pa.string()).cast(t) for t in (pa.binary(1), pa.binary_view())),
    pa.array(NUMBERS, pa.float32()).cast(pa.float16()),
    pa.DictionaryArray.from_arrays(pa.array([0, 2, 2, 1, 0], pa.uint8()), ["3", None, "1"]),
    pa.RunEndEncodedArray.from_arrays([1, 3, 4, 5], [9.0, 1.0, None, 3.0]),
    pa.Array.from_buffers(
        pa.float64(), 5, [None, pa.py_buffer(b"x" + np.array([0, 1, 1, np.nan, 3]).tobytes())[1:]]
    ),
]


@pytest.mark.parametrize("column", ENCODINGS, ids=lambda column: str(column.type))
def test_each_encoding_of_a_column_is_read(column):
    got = coppice.Session(echo(x=("float64",))).predict(pa.table({"x": column}).slice(1))
    np.testing.assert_array_equal(got["x"], [1, 1, np.nan, 3])


@pytest.mark.parametrize("kind", [pa.list_, pa.large_list, pa.list_view, pa.large_list_view])
def test_each_kind_of_list_is_read(kind):
    table = pa.table({"x": pa.array(LISTS, kind(pa.int8()))}).slice(1).take([3, 1, 0, 2])
    results = coppice.Session(echo(x=("int64", (-1, -1), "ragged"))).stream(table)
    assert pl.DataFrame(results)["x"].to_list() == [[3], [], [1, 2], []]


def test_a_model_without_names_takes_columns_by_position_but_not_the_index():
    session = coppice.Session(coppice.convert(FORESTS / "lgb_unnamed.txt"))
    frame = pd.read_csv(FORESTS / "unnamed.csv")
    wanted = session.predict(frame.to_numpy())["prediction"]
    labelled = frame.set_axis(pd.Index(list("abcdefghij"), name="id"))
    for table in (frame, labelled, labelled.rename_axis(None), pl.from_pandas(frame)):
        np.testing.assert_array_equal(session.predict(table)["prediction"], wanted)
    with pytest.raises(coppice.Error, match="by position"):
        session.predict(labelled.iloc[:, 1:])


def test_a_stream_is_pulled_only_as_its_results_are():
    pulled = []

    def batches():
        for number in range(1000):
            pulled.append(number)
            yield pa.record_batch({"x": [number]})

    rows = pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), batches())
    results = coppice.Session(echo(x=("float32",))).stream(rows)
    reader = pa.RecordBatchReader.from_stream(results)
    assert [reader.read_next_batch()["x"][0].as_py() for _ in range(3)] == pulled == [0, 1, 2]
    with pytest.raises(coppice.Error, match="read already"):
        pa.table(results)


def test_a_fit_of_two_passes_takes_a_stream_or_what_opens_one():
    graph = coppice.convert(ROOT / "examples/penguins/features.json")
    table = pa.table(pd.read_csv(ROOT / "examples/penguins/penguins.csv"))
    assert graph.passes_left == 2
    wanted = coppice.fit(graph, table).fingerprint
    assert coppice.fit(graph, table.to_reader()).fingerprint == wanted
    assert coppice.fit(graph, table.to_reader).fingerprint == wanted
    spent = table.to_reader()
    with pytest.raises(coppice.Error, match="344 rows, and a later one 0"):
        coppice.fit(graph, lambda: spent)


def test_a_model_of_serialized_examples_takes_their_features_as_columns():
    def constant(name, dtype, shape, values):
        value = {"dtype": dtype, "shape": shape, "values": values}
        return {"name": name, "op": "Const", "attrs": {"value": value}}

    lists = dict.fromkeys(["sparse_types", "ragged_value_types", "ragged_split_types"], [])
    parse = {
        "name": "parse",
        "op": "ParseExampleV2",
        "inputs": ["examples", "none", "none", "keys", "none", "usual", "usual"],
        "attrs": {"dense_shapes": [[], []], "num_sparse": 0, **lists},
    }
    nodes = [
        constant("none", "string", [0], []),
        constant("keys", "string", [2], ["mass", "age"]),
        constant("usual", "float32", [], [9]),
        parse,
    ]
    text = {
        "inputs": {"examples": {"dtype": "string", "shape": [-1]}},
        "nodes": nodes,
        "outputs": {"mass": "parse:0", "age": "parse:1"},
    }
    session = coppice.Session(coppice.Graph.from_text(json.dumps(text)))
    with pytest.warns(match="no column 'age'"):
        got = session.predict(pl.DataFrame({"mass": [1, None]}))
    assert (got["mass"].tolist(), got["age"].tolist()) == ([1, 9], [9, 9])
    with pytest.raises(coppice.Error, match="no column for any"), pytest.warns():
        session.predict({"exmples": [b""]})


def test_what_an_array_masks_is_missing():
    got = coppice.Session(echo(x=("float32",))).predict(np.ma.masked_greater([1.0, 99.0], 50))
    np.testing.assert_array_equal(got["x"], [1, np.nan])
