"""The tensors that hold a table's columns, and how some of their columns become one matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from coppice._builder import Output
from coppice._gaps import MARKS, NAN
from coppice.sklearn._conversion import Conversion

WORDS = "string"


@dataclass(eq=False)
class Block:
    """A matrix, or with no `width` a vector."""

    tensor: Output
    width: int | None
    stored: str
    """The tensor's type. An input has none until a step shows whether it holds words."""
    dtype: np.dtype[Any]
    """The type in which scikit-learn would hold its numbers."""
    codes: Output | None = None
    """If the matrix is one-hot, where the 1 is in each row; `width` stands for nowhere."""

    # For an input of words.
    gap: str = NAN
    """What the empty string stands for."""
    gaps_fitted: set[str] = field(default_factory=set)
    """The kinds of gap that the steps show to have been in their training rows."""
    takes_marks: bool = True


@dataclass(frozen=True)
class Column:
    block: Block
    index: int
    name: str
    replacements: Mapping[str, str] = field(default_factory=dict)
    """Words that imputers have replaced. An encoder works them into its table at no cost."""


def float_type(dtypes: Sequence[np.dtype[Any]]) -> np.dtype[Any]:
    """The type in which scikit-learn computes with columns of these types."""
    single = bool(dtypes) and np.result_type(*set(dtypes)) == np.float32
    return np.dtype(np.float32 if single else np.float64)


def settle(builder: Conversion, column: Column, words: bool) -> None:
    """Gives an input its type when a step first uses it."""
    block = column.block
    if not block.stored:
        block.stored = WORDS if words else float_type([block.dtype]).name
    if (block.stored == WORDS) == words:
        return
    if block.width is not None and block.tensor.node == "features":
        builder.refuse("a matrix cannot hold both words and numbers; fit on a DataFrame")
    wanted, held = ("words", "numbers") if words else ("numbers", "words")
    builder.refuse(f"it needs {wanted} in the column {column.name!r}, which holds {held}")


def raw_vector(builder: Conversion, column: Column) -> Output:
    block = column.block
    if block.width is None:
        return block.tensor
    return builder.ops.GatherV2(block.tensor, column.index, 1)


def cast(builder: Conversion, tensor: Output, stored: str, dtype: str) -> Output:
    return tensor if stored == dtype else builder.ops.Cast(tensor, DstT=dtype)


def vector(builder: Conversion, column: Column, dtype: str) -> Output:
    settle(builder, column, words=dtype == WORDS)
    block, ops = column.block, builder.ops
    given = result = raw_vector(builder, column)
    if dtype != WORDS:
        return cast(builder, given, block.stored, dtype)
    if not column.replacements:
        block.takes_marks = False
        return given
    changes = dict.fromkeys(MARKS, "") | dict(column.replacements)
    for old, new in (changes | {"": changes[block.gap]}).items():
        result = ops.SelectV2(ops.Equal(given, old), "" if new in MARKS else new, result)
    return result


def matrix(builder: Conversion, columns: Sequence[Column], dtype: str) -> Output:
    def source(column: Column) -> Block | None:
        return None if column.block.width is None or dtype == WORDS else column.block

    parts = []
    for block, group in groupby(columns, source):
        run = list(group)
        if block is None:
            parts.append(builder.ops.Pack([vector(builder, each, dtype) for each in run], axis=1))
            continue
        settle(builder, run[0], words=False)
        part, indices = block.tensor, [each.index for each in run]
        if indices != list(range(block.width or 0)):
            part = builder.ops.GatherV2(part, indices, 1)
        parts.append(cast(builder, part, block.stored, dtype))
    if not parts:
        builder.refuse(
            "there are no columns: none is kept, or no step records them for want of a `sample`"
        )
    return parts[0] if len(parts) == 1 else builder.ops.ConcatV2(parts, 1)
