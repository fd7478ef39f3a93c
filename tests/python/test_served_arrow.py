"""The server on Arrow streams, which PyArrow writes and reads back."""

import json
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = ROOT / "build/release/bin/coppice"
MODEL = ROOT / "examples/penguins/model"
CSV = ROOT / "examples/penguins/penguins.csv"
PENGUINS = pyarrow.csv.read_csv(CSV)
ARROW = "application/vnd.apache.arrow.stream"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.fixture(scope="module")
def url():
    line = [COMMAND, "serve", MODEL, "--port", "0", "--max-run-bytes", "10000000"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1] + "/v1/models/model:predict"
        server.terminate()
    assert server.returncode == 0


def stream_of(table, **options):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max(100, len(table) // 4))
    return sink.getvalue().to_pybytes()


def ask(url, body):
    with DIRECT.open(urllib.request.Request(url, body, {"Content-Type": ARROW})) as response:
        assert response.headers["Content-Type"] == ARROW
        return pa.ipc.open_stream(response.read()).read_all()


def test_a_stream_is_answered_as_run_answers_a_file(url, tmp_path):
    (tmp_path / "in.arrows").write_bytes(stream_of(PENGUINS))
    flags = ["-i", "in.arrows", "--keep", "body_mass_g", "--whole", "-o", "out.arrows"]
    subprocess.run([COMMAND, "run", MODEL, *flags], cwd=tmp_path, check=True)
    expected = pa.ipc.open_stream(tmp_path / "out.arrows").read_all()
    assert len(expected) == len(PENGUINS)
    assert ask(url + "?keep=body_mass_g", stream_of(PENGUINS, compression="zstd")) == expected
    empty = ask(url + "?fetch=classes", stream_of(PENGUINS[:0]))
    assert (len(empty), empty.column_names) == (0, ["classes"])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"island\nDream\n", 400, "not an Arrow IPC stream"),
        (stream_of(PENGUINS)[:3000], 400, "Expected to be able to read"),
        (stream_of(PENGUINS.drop_columns("sex")), 400, "there is no column 'sex'"),
        (stream_of(PENGUINS.take([0] * 500_000), compression="zstd"), 413, "max_batch_bytes"),
        (stream_of(pa.table(dict.fromkeys(PENGUINS.column_names, pa.nulls(10**8)))), 413, "max_"),
    ],
    ids=["text", "cut short", "no column", "compressed", "nulls"],
)
def test_a_bad_stream_is_refused_with_its_cause(url, body, status, cause):
    with pytest.raises(urllib.error.HTTPError) as refusal:
        ask(url, body)
    assert refusal.value.code == status
    assert cause in json.load(refusal.value)["error"]
