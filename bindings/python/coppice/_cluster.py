"""What the modules for Dask and Spark share."""

from functools import lru_cache

from coppice._graph import Graph
from coppice._session import Session


@lru_cache(maxsize=4)
def worker_session(data: bytes) -> Session:
    """Loads and plans a graph once in each process."""
    # The cluster's own workers and threads supply the parallelism.
    return Session(Graph.from_bytes(data), threads=1)


def column_names(output: str, width: int) -> list[str]:
    """The columns of an output that has `width` values in a row."""
    return [output] if width == 1 else [f"{output}_{place}" for place in range(width)]


def check_fan_in(fan_in: int) -> None:
    if fan_in < 2:
        raise ValueError("fan_in must be at least 2")
