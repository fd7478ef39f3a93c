import multiprocessing
import threading

import numpy as np
import pytest

import coppice

ROWS = np.arange(200_000, dtype=np.float32)


def score_in_child(session):
    np.testing.assert_allclose(session.predict(ROWS)["y"], np.sin(ROWS), atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_right_answers_while_its_parent_runs():
    builder = coppice.Builder()
    graph = builder.build({"y": builder.ops.Sin(builder.input("x", "float32"))})
    session = coppice.Session(graph, threads=2)
    done = threading.Event()

    def keep_running():
        while not done.is_set():
            session.predict(ROWS)

    threading.Thread(target=keep_running).start()
    try:
        for _ in range(20):
            context = multiprocessing.get_context("fork")
            child = context.Process(target=score_in_child, args=[session], daemon=True)
            child.start()
            child.join(20)
            assert child.exitcode == 0
    finally:
        done.set()
