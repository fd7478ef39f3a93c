"""Good, bad and abandoned requests, with a swap every second: soak.py [SECONDS].

Version N gives x + N, so each answer shows which version made it. 1,000 connections are kept from
start to end, and all take their turns. It fails on a wrong answer, a dropped request, or memory
or descriptors that grow.
"""

import itertools
import json
import random
import re
import resource
import shutil
import socket
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from served import Answer, Server, post, publish

CLIENTS = 4
CONNECTIONS_EACH = 250
PAUSE = 0.01
PREDICT = "/v1/models/m:predict"
BAD_BODIES = [b"", b'{"instances": [', b'{"instances": ["a"]}', b'{"inputs":' + b"[" * 99, b"\xff"]


def model_of(version: int) -> str:
    """Its table makes a version that is never freed show in the memory."""
    table = {f"word {i}": version for i in range(2000)}
    return f"y = x + map(word, {json.dumps(table)}, 0)\n"


def ticks(end: float, pause: float) -> Iterator[int]:
    start = time.monotonic()
    for tick in itertools.count(1):
        time.sleep(max(0, start + tick * pause - time.monotonic()))
        if time.monotonic() >= end:
            return
        yield tick


def good_request(generator: random.Random) -> tuple[bytes, list[int]]:
    rows = 3000 if generator.random() < 0.01 else generator.randint(1, 3)
    xs = [generator.randrange(10**6) for _ in range(rows)]
    columns = {"x": xs, "word": ["word 7"] * rows}
    objects = [{"x": x, "word": "word 7"} for x in xs]
    # A key that the model ignores makes it match the columns anew.
    objects[0][f"note {generator.randrange(10**6 if generator.random() < 0.1 else 1)}"] = 0
    tensors = [
        {"name": name, "datatype": datatype, "shape": [rows], "data": columns[name]}
        for name, datatype in (("x", "INT64"), ("word", "BYTES"))
    ]
    path, body = generator.choice(
        [
            (PREDICT, {"instances": objects}),
            (PREDICT, {"inputs": columns}),
            (PREDICT, objects),
            ("/v1/models/m:regress", {"examples": objects}),
            ("/v2/models/m/infer", {"inputs": tensors}),
        ]
    )
    return post(path, json.dumps(body).encode()), xs


def scores_of(answer: Answer) -> list[float]:
    body = answer.json
    if isinstance(body, list):
        return [row["y"] for row in body]
    return body["outputs"][0]["data"] if "model_name" in body else next(iter(body.values()))


def ask(connection: socket.socket, request: bytes) -> Answer:
    connection.sendall(request)
    return Answer.on(connection)


def be_a_client(server: Server, seed: int, end: float) -> Counter[str]:
    generator = random.Random(seed)
    connections = [server.connect() for _ in range(CONNECTIONS_EACH)]
    counts: Counter[str] = Counter()
    newest = 0
    for tick in ticks(end, PAUSE):
        connection = connections[tick % CONNECTIONS_EACH]
        request, xs = good_request(generator)
        kind = generator.choices(["good", "bad", "abandoned"], [8, 1, 1])[0]
        if kind == "good":
            answer = ask(connection, request)
            assert answer.status == 200, answer
            version = int(answer.headers["X-Model-Version"])
            assert version >= newest and scores_of(answer) == [x + version for x in xs], answer
            newest = version
        elif kind == "bad":
            answer = ask(connection, post(PREDICT, generator.choice(BAD_BODIES)))
            assert answer.status == 400 and answer.json["error"], answer
        else:
            with server.connect() as abandoned:
                abandoned.sendall(request[: generator.choice([None, -1, 60, 10])])
        counts[kind] += 1
    for connection in connections:
        connection.close()
    return counts


def swap_and_watch(server: Server, folder: Path, end: float) -> list[tuple[int, int]]:
    """Returns the resident kilobytes and the open descriptors before each swap."""
    process = Path(f"/proc/{server.process.pid}")
    samples = []
    for version in ticks(end, 1):
        resident = re.findall(r"VmRSS:\s+(\d+)", (process / "status").read_text())[0]
        samples.append((int(resident), len(list((process / "fd").iterdir()))))
        if version % 10 == 0:
            publish(folder / str(2 * version - 1), "y = x + other\n")
            server.await_line("refused")
        publish(folder / str(2 * version), model_of(2 * version))
        server.await_line(f"serving 'm' version {2 * version},")
        for old in (2 * version - 4, 2 * version - 3):
            shutil.rmtree(folder / str(old), ignore_errors=True)
    return samples


def main(folder: Path, seconds: float) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    publish(folder / "m/0", model_of(0))
    with (
        Server(folder / "m", "--log", folder / "log", "--poll", 0.1) as server,
        ThreadPoolExecutor(CLIENTS) as threads,
    ):
        end = time.monotonic() + seconds
        clients = [threads.submit(be_a_client, server, seed, end) for seed in range(CLIENTS)]
        samples = swap_and_watch(server, folder / "m", end)
        counts = sum((client.result() for client in clients), Counter())
    fifth = len(samples) // 5
    memory, descriptors = (
        [statistics.median(column[i * fifth : (i + 1) * fifth]) for i in range(5)]
        for column in zip(*samples, strict=True)
    )
    print(f"{len(samples)} swaps; requests: {dict(counts)}")
    print(f"in each fifth of the time: {memory} kB, {descriptors} descriptors")
    assert memory[-1] <= 1.05 * memory[1], "memory grows"
    assert descriptors[-1] <= descriptors[1] + 10, "descriptors grow"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if len(sys.argv) > 1 else 300)
