"""The command on Parquet and Arrow files, which PyArrow writes and reads back."""

import datetime as dt
import gzip
import io
import os
import random
import subprocess
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = ROOT / "build/release/bin/coppice"
EXAMPLES = ROOT / "examples/penguins"
CSV = EXAMPLES / "penguins.csv"
PENGUINS = pyarrow.csv.read_csv(CSV)
PENGUINS = PENGUINS.append_column("id", pa.array(range(len(PENGUINS))))


def coppice(*arguments, status=0, stdin=b""):
    """What the command printed, or its message if it is to fail."""
    done = subprocess.run([COMMAND, *map(str, arguments)], input=stdin, capture_output=True)
    assert done.returncode == status, done.stderr
    return (done.stderr if status else done.stdout).decode()


def write(table, path, rows=100, **options):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix in (".arrow", ".arrows"):
        create = pa.ipc.new_file if path.suffix == ".arrow" else pa.ipc.new_stream
        with create(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(table, rows)
    else:
        pq.write_table(table, path, row_group_size=rows, **options)
    return path


def read(path):
    if path.endswith(".parquet"):
        return pq.read_table(path)
    return (pa.ipc.open_file if path.endswith(".arrow") else pa.ipc.open_stream)(path).read_all()


def formulas(text):
    Path("f.formulas").write_text(text)
    return "f.formulas"


def keeping(*names):
    return [word for name in names for word in ("--keep", name)]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "penguins.cpg"
    coppice("convert", EXAMPLES / "model", "-o", path)
    return path


@pytest.mark.parametrize("name", ["p.parquet", "p.arrow", "p.arrows"])
def test_a_file_scores_as_its_csv_does_however_it_comes(model, name):
    run = ["run", model, "--fetch", "classes", *keeping("sex", "body_mass_g"), "--input"]
    want = coppice(*run, CSV).replace(",NA,", ",,")
    data = write(PENGUINS, name, compression="zstd").read_bytes()
    Path("plain").write_bytes(data)
    Path(f"{name}.gz").write_bytes(gzip.compress(data))
    for path in (name, "plain", f"{name}.gz", "-"):
        assert coppice(*run, path, stdin=data) == want
    assert coppice(*run, name, "--whole") == want


def test_every_command_takes_parquet(model):
    write(PENGUINS.drop_columns("id"), "p.parquet", rows=1000)
    for line in (
        ["evaluate", model, "--label", "species", "--by", "year"],
        ["explain", model, "--row", 300],
        ["explain", model],
        ["diff", model, model],
        ["drift", model, "--baseline", CSV],
        ["train", "--label", "species", "--trees", 3, "-o", "m.cpg"],
    ):
        assert coppice(*line, "--input", "p.parquet") == coppice(*line, "--input", CSV)
    for source, fitted in ((CSV, "a.json"), ("p.parquet", "b.json")):
        coppice("fit", EXAMPLES / "features.json", "--input", source, "-o", fitted)
    coppice("diff", "a.json", "b.json", "--input", "p.parquet")
    assert "median" in coppice("bench", model, "--input", "p.parquet", "--seconds", 0.01)
    coppice("convert", model, "--sample", "p.parquet", "--baseline", "p.parquet", "-o", "s.cpg")
    coppice("verify", "s.cpg")


TYPES = pa.table(
    {
        "x": [1.5, None, 3.0],
        "small": pa.array([1, None, -3], pa.int8()),
        "big": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "flag": [True, None, False],
        "word": pa.array(["b", None, "a"]).dictionary_encode(),
        "price": pa.array([Decimal("1.10"), None, Decimal("-0.05")], pa.decimal128(9, 2)),
        "day": [dt.date(2020, 5, 6), None, dt.date(1, 1, 1)],
        "moment": pa.array([1_588_748_889_500, None, 0], pa.timestamp("ms", "Europe/Oslo")),
        "time": [dt.time(7, 8, 9), None, dt.time(0)],
        "view": pa.array(["more than twelve bytes", None, ""], pa.string_view()),
        "bytes": [b"\xff\0", None, b""],
        "list": [[1, None], None, []],
        "record": [{"a": 1, "b": "c"}, None, {"a": None, "b": "d"}],
    }
)


@pytest.mark.parametrize("source", ["t.parquet", "t.arrow"])
@pytest.mark.parametrize("output", ["o.parquet", "o.arrow", "o.arrows"])
@pytest.mark.parametrize("rows", [3, 0])
def test_kept_columns_keep_their_types(source, output, rows):
    write(TYPES.slice(0, rows), source, rows=2)
    names = TYPES.column_names[::-1]
    coppice("run", formulas("y = 2 * x"), "--input", source, *keeping(*names), "--output", output)
    got = read(output)
    assert got.column_names == [*names, "y"]
    assert got.select(names).schema.types == TYPES.select(names).schema.types
    assert got.select(names).to_pylist() == TYPES.slice(0, rows).to_pylist()
    assert got["y"].to_pylist()[::2] == [3, 6][:rows]


def test_kept_columns_are_text_in_text():
    run = ["run", formulas("y = price * 2"), "--input", write(TYPES, "t.parquet")]
    assert coppice(*run, *keeping(*TYPES.column_names[:9])).splitlines()[1:] == [
        "1.5,1,18446744073709551615,true,b,1.10,2020-05-06,2020-05-06T07:08:09.500000,07:08:09,2.2",
        ",,,,,,,,,NaN",
        "3,-3,0,false,a,-0.05,0001-01-01,1970-01-01,00:00:00,-0.1",
    ]
    assert "'list' holds lists" in coppice(*run, "--keep", "list", status=3)


def test_a_uuid_stays_one_or_is_spelled():
    uuid = UUID("00112233-4455-6677-8899-aabbccddeeff")
    table = pa.table({"id": pa.array([uuid.bytes, None], pa.uuid()), "x": [1, 2]})
    run = [
        "run",
        formulas("y = x"),
        "-i",
        write(table, "u.parquet", store_schema=False),
        "--keep",
        "id",
    ]
    assert coppice(*run) == f"id,y\n{uuid},1\n,2\n"
    coppice(*run, "-o", "o.parquet")
    assert read("o.parquet")["id"].to_pylist() == [uuid, None]


def test_polars_reads_its_categories_back():
    frame = pl.DataFrame(
        {"x": [1, 2, 3], "word": pl.Series(["a", "b", None], dtype=pl.Categorical)}
    )
    frame.write_ipc("p.arrow")
    frame.write_parquet("d", partition_by="x")
    for source in ("p.arrow", "d"):
        coppice("run", formulas("y = x"), "-i", source, *keeping("x", "word"), "-o", "o.parquet")
        assert pl.read_parquet("o.parquet").drop("y").equals(frame)


def test_csv_becomes_parquet_with_a_list_for_a_wide_output(model):
    coppice(
        "run", model, "--input", CSV, "--keep", "year", "--fetch", "probabilities", "-o", "s.pq"
    )
    got = pq.read_table("s.pq")
    assert got.schema.types == [pa.string(), pa.list_(pa.float32(), 3)]
    want = pyarrow.csv.read_csv(EXAMPLES / "tensorflow_scores.csv").to_pylist()
    for ours, theirs in zip(got["probabilities"].to_pylist(), want, strict=True):
        assert ours == pytest.approx(list(theirs.values()), abs=1e-6)


@pytest.mark.parametrize("name", ["n.parquet", "n.arrow"])
def test_nulls_and_other_gaps_stay_in_their_rows_across_batches(name):
    chance = random.Random(1)
    x = [chance.choice([None, -999, row, row]) for row in range(40_000)]
    write(pa.table({"x": pa.array(x, pa.int32())}), name, rows=33_333)
    coppice("run", formulas("y = x + 1"), "-i", name, "--na", -999, "--keep", "x", "-o", "o.arrow")
    got = read("o.arrow").to_pydict()
    assert got["x"] == x
    assert [y - 1 if y == y else None for y in got["y"]] == [None if v == -999 else v for v in x]


def test_a_folder_has_its_partitions_as_columns(model):
    pq.write_to_dataset(PENGUINS, "d", partition_cols=["year", "island"])
    for name in ("_SUCCESS", ".part.crc", "README.md"):
        Path("d", name).write_text("no rows")
    run = ["run", model, *keeping("id", "year", "island"), "--fetch", "classes", "-o"]
    coppice(*run, "want.parquet", "--input", write(PENGUINS, "p.parquet"))
    for more in ([], ["--whole"]):
        coppice(*run, "got.parquet", "--input", "d", *more)
        assert read("got.parquet").sort_by("id") == read("want.parquet")


def test_parts_may_differ_in_order_width_and_dictionary():
    def part(x, word):
        return pa.table({"x": x, "word": pa.array([word] * len(x)).dictionary_encode()})

    write(part(pa.array([], pa.int64()), "").select(["x", "word"]), "d/k=0/code=1/a.parquet")
    write(part([1], "a"), "d/k=1/code=007/a.parquet")
    write(part(pa.array([2], pa.int8()), "b").select([1, 0]), "d/k=2/code=a%2Fb/000_0")
    write(part([3], "a"), "d/k=__HIVE_DEFAULT_PARTITION__/code=3/a.arrow")
    run = ["run", formulas("y = x + k"), "--input", "d"]
    coppice(*run, *keeping("x", "word", "k", "code"), "-o", "o.arrow")
    assert read("o.arrow").drop_columns("y").to_pydict() == {
        "x": [1, 2, 3],
        "word": ["a", "b", "a"],
        "k": [1, 2, None],
        "code": ["007", "a/b", "3"],
    }
    assert coppice(*run) == "y\n2\n4\nNaN\n"

    write(pa.table({"x": ["1", "one"]}), "d/k=3/code=3/b.parquet")
    assert "d: k=3/code=3/b.parquet: row 2, column 'x': 'one'" in coppice(*run, status=1)
    assert "b.parquet: there is no column 'word'" in coppice(*run, "--keep", "word", status=1)
    write(part([1], "a"), "d/stray.parquet")
    assert "but stray.parquet by none" in coppice(*run, status=1)
    os.mkdir("d/_delta_log")
    assert "Delta" in coppice(*run, status=3)


@pytest.mark.parametrize("more", [[], ["--whole"]])
def test_bad_rows_are_set_aside_with_their_kept_columns(more):
    x = ["1", "?", "3", "4", "?", "?", "7"]
    day = ["2020-01-01"] * 7
    day[3] = "never"
    write(pa.table({"id": range(1, 8), "x": x, "day": day}), "b.parquet", rows=4)
    graph = formulas("y = x + year(date(day))")
    run = ["run", graph, "-i", "b.parquet", "--keep", "id", "--rejects", "bad.csv", *more]
    assert coppice(*run) == "id,y\n1,2021\n3,2023\n7,2027\n"
    coppice(*run, "-o", "o.parquet")
    assert read("o.parquet").to_pydict() == {"id": [1, 3, 7], "y": [2021, 2023, 2027]}
    bad = pyarrow.csv.read_csv("bad.csv").to_pydict()
    assert bad["line"] == [2, 4, 5, 6]
    assert bad["reason"][0].startswith("column 'x': '?'")
    assert bad["row"][1] == '{"id": "4", "x": "4", "day": "never"}'


def test_only_the_needed_columns_are_read_and_damage_leaves_the_output_as_it_was():
    table = pa.table({"x": range(300), "other": range(300)})
    path = write(table, "p.parquet", write_page_checksum=True, use_dictionary=False)
    chunk = pq.read_metadata(path).row_group(2).column(1)
    data = bytearray(path.read_bytes())
    data[chunk.data_page_offset + chunk.total_compressed_size - 1] ^= 1
    path.write_bytes(data)
    run = ["run", formulas("y = x"), "--input", path, "--output", "o.parquet"]
    coppice(*run)
    before = Path("o.parquet").read_bytes()
    message = coppice(*run, "--keep", "other", status=1)
    assert "p.parquet: the Parquet data is damaged or cut short after row 200" in message
    assert Path("o.parquet").read_bytes() == before
    assert sorted(os.listdir()) == ["f.formulas", "o.parquet", "p.parquet"]


def test_what_is_not_a_whole_file_is_refused():
    def refusal(name, data, *more):
        Path(name).write_bytes(data)
        return coppice("run", formulas("y = x"), "--input", name, *more, status=1)

    assert "not Parquet or Arrow data" in refusal("p.parquet", b"x\n1\n")
    assert "the file is empty" in refusal("p.parquet", b"")
    for name in ("p.parquet", "p.arrow", "p.arrows"):
        assert "cut short" in refusal(name, write(TYPES, name).read_bytes()[:-20])
    assert "bytes follow" in refusal("p.arrows", write(TYPES, "p.arrows").read_bytes() * 2)
    long = write(pa.table({"x": ["1" * 2_000_000]}), "p.parquet", compression="zstd").read_bytes()
    limit = ["--limit", "max_batch_bytes=1000000"]
    assert "past the limit max_batch_bytes = 1000000" in refusal("p.parquet", long, *limit)


def test_an_offset_that_leads_out_of_its_buffer_is_refused():
    table = pa.table({"x": ["1", "22", "333"]})
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    data = sink.getvalue().replace(b"\1\0\0\0\3\0\0\0\6", b"\1\0\0\0\3\0\0\x7f\6")
    assert (
        "offset" in coppice("run", formulas("y = x + 1"), "-i", "-", stdin=data, status=1).lower()
    )


def test_memory_does_not_grow_with_the_row_groups():
    def peak_kilobytes(groups):
        group = pa.table({"x": pa.array(range(100_000), pa.float64())})
        with pq.ParquetWriter("p.parquet", group.schema, use_dictionary=False) as writer:
            for _ in range(groups):
                writer.write_table(group)
        # The peak of a child of this process would start at this process's size.
        line = ["time", "-f%M", COMMAND, "run", formulas("y = x"), "--threads", "1", "--keep", "x"]
        line += ["--input", "p.parquet", "--output", "o.parquet"]
        return int(subprocess.run(line, capture_output=True, check=True).stderr)

    # The 40 more groups hold 32 MB.
    assert peak_kilobytes(45) - peak_kilobytes(5) < 8_000
