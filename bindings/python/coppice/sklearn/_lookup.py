"""Looks a column's categories up in a table, with gaps as scikit-learn understands them."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coppice._builder import Output
from coppice._gaps import MARKS, marked
from coppice.sklearn._blocks import WORDS, raw_vector, settle
from coppice.sklearn._columns import Columns

_LARGEST_EXACT = 2**53


def holds_words(column: Columns, values: Iterable[Any]) -> bool:
    """Whether a column holds words, given some of the values that it was fitted on."""
    known = [value for value in values if marked(value) not in MARKS[:2]]
    if all(isinstance(value, Real | np.bool_) for value in known):
        return not known and column.has_words
    if not all(isinstance(value, str) for value in known):
        kinds = sorted({type(value).__name__ for value in known})
        column.builder.refuse(
            f"the column {column.names[0]!r} holds {' and '.join(kinds)}, not words or numbers"
        )
    return True


def _word_keys(column: Columns, table: Mapping[Any, Any], default: Any) -> tuple[Output, Any, Any]:
    (item,) = column.items
    settle(column.builder, item, words=True)
    found = {marked(key): value for key, value in table.items()}
    item.block.gaps_fitted |= found.keys() & MARKS
    replaced = {old: found.get(new, default) for old, new in item.replacements.items()}
    # `explain` calls a code by the last of its keys, so the categories come last.
    found = {"": None} | replaced | found | replaced
    found[""] = found.get(item.block.gap, default)
    return raw_vector(column.builder, item), np.array(list(found), object), list(found.values())


def _number_keys(column: Columns, table: Mapping[Any, Any]) -> tuple[Output, Any, Any]:
    (item,) = column.items
    if any(isinstance(key, int | np.integer) and abs(int(key)) > _LARGEST_EXACT for key in table):
        item.block.stored = item.block.stored or "int64"
        if item.block.stored != "int64" or not all(abs(key) < 2**63 for key in table):
            column.builder.refuse(f"float64 cannot hold the categories of {item.name!r}")
        return column.vector(np.int64), np.array(list(table), np.int64), list(table.values())

    # Tables have no keys of floats, so numbers go by their bits. Adding 0 turns -0 into 0.
    keys = np.array([np.nan if key is None else key for key in table], np.float64) + 0
    ops, numbers = column.builder.ops, column.vector(np.float64)
    numbers = ops.AddV2(numbers, np.float64(0))
    if np.isnan(keys).sum() > 1:
        column.builder.refuse(f"the numbers of {item.name!r} have both None and NaN as categories")
    if np.isnan(keys).any():
        keys[np.isnan(keys)] = np.nan
        numbers = ops.SelectV2(ops.IsNan(numbers), np.float64(np.nan), numbers)
    return ops.Bitcast(numbers, type="int64"), keys.view(np.int64), list(table.values())


def look_up(column: Columns, keys: Iterable[Any], values: NDArray[Any], default: Any) -> Output:
    """The vector of the values that go with a column's cells.

    With no `default`, a run fails at a cell that is not among the keys.
    """
    table = dict(zip(keys, values, strict=True))
    is_strict = default is None
    if is_strict:
        default = np.max(values[np.isfinite(values)], initial=0) + 1
    words = holds_words(column, table)
    given, known, found = (
        _word_keys(column, table, default) if words else _number_keys(column, table)
    )
    ops, absent = column.builder.ops, values.dtype.type(default)
    result = ops.StaticLookup(given, known, np.array(found, values.dtype), absent)
    if is_strict:
        column.builder.check(
            ops.NotEqual(result, absent),
            given if column.items[0].block.stored in (WORDS, "int64") else column.vector(),
            f"is not a category of {column.names[0]!r} that {column.builder.kind} was fitted on",
        )
    return result
