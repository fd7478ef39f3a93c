"""Between Python's arrays and tables, and Coppice's values."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coppice import _core
from coppice._error import Error


@dataclass(frozen=True)
class Sparse:
    indices: NDArray[np.int64]
    values: NDArray[Any]
    dense_shape: NDArray[np.int64]


@dataclass(frozen=True)
class Ragged:
    values: NDArray[Any]
    row_splits: Sequence[NDArray[np.int64]]
    """From the outermost dimension in."""


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Value: TypeAlias = NDArray[Any] | Sparse | Ragged
Data: TypeAlias = Mapping[str, ArrayLike | Sparse | Ragged] | ArrowTable | NDArray[Any]
"""A dict of columns, a pandas, Polars or PyArrow table, or the array for a graph's only input."""

_DENSE, _SPARSE, _RAGGED = range(3)


def _encode(item: object) -> bytes:
    if isinstance(item, str):
        return item.encode("utf-8", "surrogateescape")
    if isinstance(item, bytes):
        return item
    if item is None or (isinstance(item, float) and np.isnan(item)):
        return b""
    if isinstance(item, datetime.date):
        return item.isoformat().encode()
    # A matrix of objects may hold a model's numbers beside its words.
    if isinstance(item, int | float | np.number):
        return str(int(item) if isinstance(item, bool) else item).encode()
    raise Error(f"expected a string, got {item!r}")


def to_array(given: object) -> NDArray[Any]:
    """Numbers as they are, if they are contiguous, and strings and dates as bytes objects."""
    if isinstance(given, np.ma.MaskedArray):
        given = given.tolist()  # with None for what is masked
    try:
        array = np.asarray(given)
    except UnicodeDecodeError:  # bytes among str
        array = np.asarray(given, dtype=object)
    if array.dtype.kind == "M":
        return to_array(np.where(np.isnat(array), "", np.datetime_as_string(array, unit="auto")))
    if array.dtype.kind not in "OSUT":
        return np.require(array, array.dtype.newbyteorder("="), ["C", "A"])
    # NumPy's own strings would lose trailing zero bytes, and turn NaN into a word.
    items = np.asarray(given, dtype=object)
    if items.size and not any(isinstance(item, str | bytes | datetime.date) for item in items.flat):
        return np.where(np.equal(items, np.array(None)), np.nan, items).astype(np.float64)
    return np.array([_encode(item) for item in items.flat], dtype=object).reshape(items.shape)


def _to_parts(value: object) -> tuple[int, list[NDArray[Any]]]:
    if isinstance(value, Sparse):
        layout, structure = _SPARSE, [value.indices, value.dense_shape]
    elif isinstance(value, Ragged):
        layout, structure = _RAGGED, list(value.row_splits)
    else:
        return _DENSE, [to_array(value)]
    return layout, [
        to_array(value.values),
        *(np.ascontiguousarray(part, np.int64) for part in structure),
    ]


def from_parts(layout: int, arrays: list[NDArray[Any]]) -> Value:
    if layout == _SPARSE:
        return Sparse(arrays[1], arrays[0], arrays[2])
    return Ragged(arrays[0], arrays[1:]) if layout == _RAGGED else arrays[0]


def to_tables(data: Data | Sequence[Data]) -> _core.Tables:
    tables = _core.Tables()
    for part in data if isinstance(data, Sequence) else [data]:
        if isinstance(part, np.ndarray):
            tables.add_arrays(None, [_to_parts(part)], False)
        elif isinstance(part, Mapping):
            tables.add_arrays(list(part), [_to_parts(value) for value in part.values()], False)
        elif hasattr(part, "iloc"):
            _add_pandas(tables, part)
        elif hasattr(part, "__arrow_c_stream__"):
            tables.add_stream(part.__arrow_c_stream__(), [])
        else:
            raise TypeError(f"expected a dict, an array or a table, got {type(part).__name__}")
    return tables


def _add_pandas(tables: _core.Tables, frame: Any) -> None:
    if frame.ndim == 1:
        tables.add_arrays(None, [_to_parts(frame)], False)
    elif hasattr(frame, "__arrow_c_stream__") and find_spec("pyarrow"):
        index = [str(name) for name in frame.index.names if name not in frame.columns]
        tables.add_stream(frame.__arrow_c_stream__(), index)
    else:  # pandas needs PyArrow to make a stream
        columns = [_to_parts(column) for _, column in frame.items()]
        tables.add_arrays([str(name) for name in frame.columns], columns, True)


class Results:
    """An Arrow stream, which `pyarrow.table`, Polars and DuckDB take. It is read once."""

    def __init__(self, capsule: object) -> None:
        self._capsule: object | None = capsule

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        capsule, self._capsule = self._capsule, None
        if capsule is None:
            raise Error("these results have been read already")
        return capsule
