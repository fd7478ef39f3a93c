"""One-row requests a second under wrk: nginx with a fixed body, Coppice, and FastAPI with XGBoost.

Each server has the first CPU and wrk the last. The servers take turns, and the best round counts.
Usage: serving.py [XGBOOST_MODEL.json]; without one it trains 500 trees of depth 6 on 30 features.
"""

import json
import os
import re
import resource
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xgboost
from served import Server

ROUNDS = int(os.environ.get("ROUNDS", 5))
SECONDS = int(os.environ.get("SECONDS_EACH", 2))
CPUS = sorted(os.sched_getaffinity(0))
ON_SERVER_CPU = ["taskset", "-c", str(CPUS[0])]
PREDICT = "/v1/models/m:predict"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events { worker_connections 4096; }
http {
  access_log off; keepalive_requests 1000000000; default_type application/json;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server { listen 127.0.0.1:PORT; return 200 '{"predictions": [[0.12345678]]}'; }
}
"""

FASTAPI = """
import fastapi, json, numpy, xgboost
booster = xgboost.Booster({"nthread": 1}, model_file="m.json")
app = fastapi.FastAPI()

@app.post("/v1/models/m:predict")
async def predict(request: fastapi.Request):
    rows = numpy.array(json.loads(await request.body())["instances"], numpy.float32)
    scores = booster.inplace_predict(rows, validate_features=False)
    return fastapi.responses.JSONResponse({"predictions": scores.reshape(-1, 1).tolist()})
"""

CYCLE = """
local requests, last = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request() last = last % #requests + 1; return requests[last] end
"""


@dataclass
class Case:
    title: str
    pid: int
    url: str
    bodies: list[Any]
    connections: int = 64


def make_rows(count: int, width: int) -> np.ndarray:
    generator = np.random.default_rng(1)
    rows = generator.normal(size=(count, width)).round(5)
    rows[generator.random(rows.shape) < 0.02] = np.nan
    return rows


def train() -> xgboost.Booster:
    rows = make_rows(20_000, 30)
    known = np.nan_to_num(rows)
    labels = np.sin(known * np.roll(known, 1, axis=1)).sum(axis=1) > 0
    options = {"objective": "binary:logistic", "max_depth": 6, "eta": 0.05}
    return xgboost.train(options, xgboost.DMatrix(rows, labels), 500)


@contextmanager
def peer(folder: Path, line: list[str]) -> Iterator[tuple[int, str]]:
    """Runs a server whose line, or nginx.conf, says PORT. Gives its process and its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.replace("PORT", str(port)))
    words = [word.replace("PORT", str(port)) for word in line]
    with subprocess.Popen([*ON_SERVER_CPU, *words], cwd=folder) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield process.pid, f"http://127.0.0.1:{port}{PREDICT}"
        finally:
            process.terminate()


def check(case: Case, expected: np.ndarray) -> None:
    for body, score in zip(case.bodies, expected, strict=False):
        with DIRECT.open(case.url, json.dumps(body).encode()) as response:
            answer = json.load(response)
        if isinstance(answer, list):
            got = answer[0]["prediction"]
        else:
            got = answer["outputs"][0]["data"] if "outputs" in answer else answer["predictions"][0]
        np.testing.assert_allclose(got, [score], atol=1e-5)


def processor_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def measure(folder: Path, case: Case) -> tuple[float, float, str]:
    """Requests a second, the server's time for each, and the 99th percentile of their latency.

    That time shows the server's cost even where wrk cannot keep it busy.
    """
    (folder / "bodies").write_text("".join(json.dumps(body) + "\n" for body in case.bodies))
    line = f"taskset -c {CPUS[-1]} wrk -t1 -c{case.connections} -d{SECONDS} --latency -s cycle.lua"
    before = processor_seconds(case.pid)
    report = subprocess.check_output([*line.split(), case.url, "bodies"], cwd=folder, text=True)
    if re.search("Non-2xx|Socket errors", report):
        sys.exit(f"{case.title}: not every request was answered\n{report}")
    count, rate, latency = (
        re.findall(pattern, report)[0]
        for pattern in (r"(\d+) requests in", r"Requests/sec: +(\S+)", r"99% +(\S+)")
    )
    return float(rate), (processor_seconds(case.pid) - before) / int(count), latency


def main(folder: Path, stack: ExitStack) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    booster = xgboost.Booster(model_file=sys.argv[1]) if len(sys.argv) > 1 else train()
    names = booster.feature_names = [f"feature_{i}" for i in range(booster.num_features())]
    booster.save_model(folder / "m.json")
    (folder / "cycle.lua").write_text(CYCLE)
    (folder / "app.py").write_text(FASTAPI)
    rows = make_rows(4096, len(names))
    lists = [{"instances": [row]} for row in rows.tolist()]
    objects = [{"instances": [dict(zip(names, row, strict=True))]} for row in rows.tolist()]
    tables = [[{"features": row}] for row in rows.tolist()]
    tensor = {"name": "features", "datatype": "FP32", "shape": [1, len(names)]}
    tensors = [{"inputs": [tensor | {"data": row}]} for row in rows.tolist()]

    nginx = stack.enter_context(peer(folder, ["nginx", "-p", str(folder), "-c", "nginx.conf"]))
    uvicorn = "-m uvicorn app:app --port PORT --log-level warning --loop uvloop --http httptools"
    fastapi = stack.enter_context(peer(folder, [sys.executable, *uvicorn.split()]))
    server = stack.enter_context(Server(folder / "m.json", prefix=ON_SERVER_CPU))
    pid, url = server.process.pid, server.url
    cases = [
        Case("nginx, a fixed body", *nginx, lists),
        Case("Coppice, a list of features", pid, url + PREDICT, lists),
        Case("Coppice, the same on 1,000 connections", pid, url + PREDICT, lists, 1000),
        Case("Coppice, features by name", pid, url + PREDICT, objects),
        Case("Coppice, Open Inference Protocol", pid, url + "/v2/models/m/infer", tensors),
        Case("Coppice, a table, on one connection", pid, url + PREDICT, tables, 1),
        Case("FastAPI with XGBoost", *fastapi, lists),
    ]
    for case in cases[1:]:
        check(case, booster.inplace_predict(rows[:50], validate_features=False))
    rounds = [[measure(folder, case) for case in cases] for _ in range(ROUNDS)]
    best = [max(results) for results in zip(*rounds, strict=True)]
    for case, (rate, seconds, latency) in zip(cases, best, strict=True):
        share = f"{rate / best[0][0]:4.0%} of nginx"
        print(f"{case.title:40} {rate:7,.0f}/s {share} {seconds * 1e6:6.1f} µs each  p99 {latency}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as servers:
        main(Path(scratch), servers)
