"""Times every method of scoring a forest, over shapes of model and sizes of batch.

    build/conda/bin/python tests/benchmarks/forest_sweep.py build/release [NAME...]

Each line gives the nanoseconds for a row by each method, with a star on the one that is chosen, and
by the model's own library through its C API. It ends with what is amiss, if anything: a choice more
than a quarter slower than the best, a row that costs a quarter more than in a smaller batch, or a
lead of less than 3 times. The models are trained once, and kept in the build's folder.
"""

import ctypes
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import xgboost

BATCHES = [1, 4, 16, 64, 256, 2048]
METHODS = ["lanes", "steps", "tiles", "blocks"]
TEST_ROWS = 4096


def numbers(random, rows, width=30):
    features = random.normal(size=(rows, width)).astype(np.float32)
    target = np.sin(features[:, :20] * features[:, 1:21]).sum(axis=1) + features[:, :5].sum(axis=1)
    features[random.random(features.shape) < 0.03] = np.nan
    return features, target + random.normal(size=rows)


def by_xgboost(features, target, trees, kinds=None, **settings):
    rows = xgboost.DMatrix(
        features[TEST_ROWS:], target[TEST_ROWS:], feature_types=kinds, enable_categorical=True
    )
    model = xgboost.train({"max_depth": 6, "eta": 0.05} | settings, rows, trees)
    return bytes(model.save_raw("ubj")), features[:TEST_ROWS]


def deep(depth, random):
    return by_xgboost(*numbers(random, 24_000), 200 if depth <= 10 else 60, max_depth=depth)


def leafy(leaves, random):
    features, target = numbers(random, 34_000)
    settings = {"num_leaves": leaves, "min_data_in_leaf": 2, "verbose": -1, "learning_rate": 0.03}
    rows = lightgbm.Dataset(features[TEST_ROWS:], target[TEST_ROWS:])
    model = lightgbm.train(settings, rows, 100 if leaves <= 1000 else 20)
    return model.model_to_string().encode(), features[:TEST_ROWS]


def wide_leaves(width, random):
    features, target = numbers(random, 7000)
    targets = target[:, None] + np.nan_to_num(features) @ random.normal(size=(30, width))
    return by_xgboost(features, targets, 50, multi_strategy="multi_output_tree", max_bin=64)


def categories(levels, random):
    features, target = numbers(random, 24_000)
    codes = random.integers(0, levels, (len(target), 5))
    features[:, :5] = codes
    target += random.normal(size=levels)[codes].sum(axis=1)
    return by_xgboost(features[:, :10].copy(), target, 100, ["c"] * 5 + ["q"] * 5)


def mostly_zero(width, random):
    features = random.random((9000, width), np.float32)
    features *= random.random(features.shape) < 0.02
    return by_xgboost(features, features @ random.normal(size=width), 200, max_bin=16, eta=0.3)


MODELS = {
    f"{name}-{size}": partial(train, size)
    for name, train, sizes in [
        ("depth", deep, [2, 4, 6, 8, 10, 14]),
        ("leaves", leafy, [31, 255, 1000, 7900]),
        ("width", wide_leaves, [3, 10, 100]),
        ("categories", categories, [10, 1000, 10_000]),
        ("features", mostly_zero, [200, 2000]),
    ]
    for size in sizes
}


def xgboost_calls(path, batches):
    model = xgboost.Booster({"nthread": 1}, model_file=bytearray(path.read_bytes()))
    settings = {"type": 1, "training": False, "iteration_begin": 0, "iteration_end": 0}
    settings = json.dumps(settings | {"strict_shape": False, "missing": np.nan}).encode()
    outputs = [ctypes.byref(ctypes.c_void_p()) for _ in range(3)]
    predict = xgboost.core._LIB.XGBoosterPredictFromDense
    arrays = [json.dumps(batch.__array_interface__).encode() for batch in batches]
    return model, [partial(predict, model.handle, x, settings, None, *outputs) for x in arrays]


def lightgbm_calls(path, batches):
    model = lightgbm.Booster(model_file=path)
    rows, width = batches[0].shape
    outputs = [ctypes.byref(ctypes.c_int64()), (ctypes.c_double * rows)()]
    library, raw_score = lightgbm.basic._LIB, 1
    starts = [ctypes.c_void_p(batch.ctypes.data) for batch in batches]
    if rows == 1:
        fast = ctypes.c_void_p()
        library.LGBM_BoosterPredictForMatSingleRowFastInit(
            model._handle, raw_score, 0, -1, 0, width, b"num_threads=1", ctypes.byref(fast)
        )
        predict = library.LGBM_BoosterPredictForMatSingleRowFast
        return model, [partial(predict, fast, x, *outputs) for x in starts]
    rest = [0, rows, width, 1, raw_score, 0, -1, b"num_threads=1", *outputs]
    predict = library.LGBM_BoosterPredictForMat
    return model, [partial(predict, model._handle, x, *rest) for x in starts]


def library_nanoseconds(path, rows, batch):
    make_calls = lightgbm_calls if path.read_bytes().startswith(b"tree") else xgboost_calls
    _model, calls = make_calls(path, np.split(rows, len(rows) // batch))
    best, done = np.inf, 0
    for _ in range(5):
        start, first = time.perf_counter_ns(), done
        while (taken := time.perf_counter_ns() - start) < 4e6:
            assert calls[done % len(calls)]() == 0
            done += 1
        best = min(best, taken / (done - first) / batch)
    return best


def sweep(build, name):
    model, rows = (build / "sweep" / f"{name}.{kind}" for kind in ("model", "rows"))
    if not rows.exists():
        saved, features = MODELS[name](np.random.default_rng(1))
        model.write_bytes(saved)
        features.tofile(rows)
    features = np.fromfile(rows, np.float32).reshape(TEST_ROWS, -1)
    command = [build / "bin/forest_methods", model, rows, *map(str, BATCHES)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    cheapest = np.inf
    for batch, point in zip(BATCHES, map(json.loads, lines), strict=True):
        times = {method: measured for method, (measured, _) in point["methods"].items()}
        chosen, library = times[point["chosen"]], library_nanoseconds(model, features, batch)
        cells = [
            f"{times[method]:.0f}{'*' if method == point['chosen'] else ' '}"
            if method in times
            else ""
            for method in METHODS
        ]
        faults = {
            "choice": chosen > 1.25 * min(times.values()),
            "batch": chosen > 1.25 * cheapest,
            "lead": library < 3 * chosen,
        }
        cheapest = min(cheapest, chosen)
        amiss = " ".join(fault for fault, found in faults.items() if found)
        show(name, batch, *cells, f"{library:.0f}", f"{library / chosen:.1f}", amiss=amiss)


def show(name, *cells, amiss=""):
    print(f"{name:17}", *(f"{cell:>8}" for cell in cells), amiss, flush=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "sweep").mkdir(exist_ok=True)
    show("model", "batch", *METHODS, "library", "lead")
    for chosen_model in sys.argv[2:] or MODELS:
        sweep(folder, chosen_model)
