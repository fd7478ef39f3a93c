"""None, NaN and "" in a column of words, which scikit-learn takes for three different things.

To a graph all three are the empty string. One that comes from scikit-learn reads that as the kind
which the estimator was fitted with, and it also knows a marked word for each kind. Its metadata
lists such inputs, so that data from Python can be given the marks.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

NAN, NONE, EMPTY = MARKS = ("\x1aNaN", "\x1aNone", "\x1a")
METADATA_KEY = "empty_string_means"
MEANINGS = {NAN: "NaN", NONE: "None", EMPTY: "itself"}


def marked(value: Any) -> Any:
    """The mark for a gap, and any other value as it is."""
    if value is None:
        return NONE
    if isinstance(value, str | bytes):
        return value or EMPTY
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return NAN if is_nan else value


def _mark_cells(cells: object) -> NDArray[np.object_]:
    return np.asarray(np.frompyfunc(marked, 1, 1)(np.asarray(cells, dtype=object)))


def _mark_series(series: Any, meaning: str) -> Any:
    # pandas' own types for words have one kind of gap, so they seldom need to be rewritten.
    if series.dtype != object and meaning == MEANINGS[NAN] and not (series == "").any():
        return None
    return _mark_cells(series)


def marked_columns(metadata: Mapping[str, str]) -> dict[str, str]:
    """What the empty string means in each input that takes marks."""
    return dict(json.loads(metadata.get(METADATA_KEY, "{}")))


def mark_gaps(data: Any, meanings: Mapping[str, str]) -> Any:
    """Leaves `data` as it was. Arrow has one kind of gap, so its tables need no marks."""
    if not meanings:
        return data
    if isinstance(data, list | tuple):
        return [mark_gaps(part, meanings) for part in data]
    if isinstance(data, np.ndarray):
        return _mark_cells(data)
    if isinstance(data, Mapping):
        return {name: _mark_cells(data[name]) if name in meanings else data[name] for name in data}
    if hasattr(data, "iloc") and data.ndim == 2:
        data = data.copy(deep=False)
        for name in meanings.keys() & set(data.columns):
            if (cells := _mark_series(data[name], meanings[name])) is not None:
                data[name] = cells
    return data
