"""What a converter computes with: the X of a step, whose rows are not there yet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from coppice._builder import Output
from coppice.sklearn._blocks import WORDS, Block, Column, float_type, matrix, vector
from coppice.sklearn._conversion import Conversion

_TESTS = {"Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual", "IsNan", "IsFinite"}


class Columns:
    """A table in a graph. Its operators add nodes that give what NumPy's would, in the same type.

    `tensor` and `wrap` lead to the `Builder`'s own values and back.
    """

    __array_ufunc__ = None  # NumPy then leaves `array * columns` to this class.

    def __init__(self, builder: Conversion, items: Iterable[Column], sparse: bool = False) -> None:
        self.builder = builder
        self.items = tuple(items)
        self.sparse = sparse
        """Whether scikit-learn would hold it as a sparse matrix. The graph never does."""
        self._tensors: dict[str, Output] = {}

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator["Columns"]:
        return (Columns(self.builder, [item], self.sparse) for item in self.items)

    def __getitem__(self, which: Any) -> "Columns":
        """Picks columns by a name or a position, a list of either, a slice or a mask."""
        if not isinstance(which, slice):
            which = np.atleast_1d(which)
            if which.dtype.kind in "UO":
                which = [self._position(str(name)) for name in which]
        picked = np.arange(len(self))[which]
        return Columns(self.builder, [self.items[i] for i in picked], self.sparse)

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.items]

    @property
    def dtype(self) -> np.dtype[Any]:
        """float32 or float64, as scikit-learn would choose for these columns together."""
        return float_type([item.block.dtype for item in self.items])

    @property
    def has_words(self) -> bool:
        return any(
            item.block.stored == WORDS if item.block.stored else item.replacements
            for item in self.items
        )

    def tensor(self, dtype: DTypeLike | None = None) -> Output:
        """The matrix [rows, columns], of `dtype` or else of its own."""
        name = self._type_name(dtype)
        if name not in self._tensors:
            self._tensors[name] = matrix(self.builder, self.items, name)
        return self._tensors[name]

    def vector(self, dtype: DTypeLike | None = None) -> Output:
        """Its only column, in the shape [rows]. The type may be "string"."""
        (item,) = self.items
        return vector(self.builder, item, self._type_name(dtype))

    def wrap(
        self, tensor: Output, width: int | None = None, dtype: DTypeLike | None = None
    ) -> "Columns":
        """A matrix as columns: those of this table made anew, or else `width` others."""
        names = self.names if width is None else [f"feature {i}" for i in range(width)]
        stored = np.dtype(self._type_name(dtype))
        block = Block(tensor, len(names), stored.name, stored)
        items = [Column(block, index, name) for index, name in enumerate(names)]
        return Columns(self.builder, items, self.sparse and width is None)

    def as_sparse(self, sparse: bool) -> "Columns":
        return Columns(self.builder, self.items, sparse)

    def renamed(self, names: Iterable[str]) -> "Columns":
        items = [replace(item, name=name) for item, name in zip(self.items, names, strict=True)]
        return Columns(self.builder, items, self.sparse)

    def astype(self, dtype: DTypeLike) -> "Columns":
        same = all(item.block.dtype == dtype for item in self.items)
        return self if same else self.wrap(self.tensor(dtype), dtype=dtype)

    def op(self, name: str, *others: "Columns | ArrayLike") -> "Columns":
        """Applies an op that works on each element, such as "Log" or "Maximum"."""
        return self._apply(name, [self, *others])

    def where(self, if_true: "Columns | ArrayLike", if_false: "Columns | ArrayLike") -> "Columns":
        """Chooses by these columns of booleans."""
        return self._apply("SelectV2", [if_true, if_false], self.tensor(bool))

    def clip(self, low: ArrayLike, high: ArrayLike) -> "Columns":
        return self.op("Maximum", low).op("Minimum", high)

    def reduce(self, name: str) -> "Columns":
        """Makes one column of all, with an op such as "Sum" or "Max"."""
        return self.wrap(getattr(self.builder.ops, name)(self.tensor(), 1, keep_dims=True), 1)

    def argmax(self) -> "Columns":
        position = self.builder.ops.ArgMax(self.tensor(), 1)
        block = Block(position, None, "int64", np.dtype(np.int64))
        return Columns(self.builder, [Column(block, 0, "position")])

    def require(self, message: str) -> None:
        """Has a run fail, with the column's name and `message`, where these booleans are false."""
        self.builder.check(self.tensor(bool), np.array(self.names, dtype=object), message)

    def finite(self) -> "Columns":
        """The same columns. A run fails if one has a gap or an infinity."""
        unknown = [i for i, item in enumerate(self.items) if item.block.codes is None]
        if unknown:
            suspects = self if len(unknown) == len(self) else self[unknown]
            suspects.op("IsFinite").require(
                f"is missing or infinite, which {self.builder.kind} does not take"
            )
        return self

    def __matmul__(self, weights: ArrayLike) -> "Columns":
        """A one-hot block is never made: its code picks a row of the weights."""
        table = np.asarray(weights).reshape(len(self), -1)
        dtype = np.result_type(self.dtype, table.dtype)
        table, ops = table.astype(dtype), self.builder.ops
        terms, others = [], []
        for block, group in groupby(range(len(self)), lambda i: self.items[i].block):
            rows = list(group)
            indices = [self.items[i].index for i in rows]
            if block.codes is None:
                others += rows
                continue
            picked = np.zeros(((block.width or 0) + 1, table.shape[1]), dtype)
            np.add.at(picked, indices, table[rows])
            terms.append(ops.GatherV2(picked, block.codes, 0))
        if others:
            dense = self[others] if terms else self
            terms.append(ops.MatMul(dense.tensor(dtype), table[others]))
        return self.wrap(terms[0] if len(terms) == 1 else ops.AddN(terms), table.shape[1], dtype)

    def __add__(self, other: "Columns | ArrayLike") -> "Columns":
        return self.op("AddV2", other)

    def __sub__(self, other: "Columns | ArrayLike") -> "Columns":
        return self.op("Sub", other)

    def __mul__(self, other: "Columns | ArrayLike") -> "Columns":
        return self.op("Mul", other)

    def __truediv__(self, other: "Columns | ArrayLike") -> "Columns":
        return self.op("RealDiv", other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: ArrayLike) -> "Columns":
        return self._apply("Sub", [other, self])

    def __rtruediv__(self, other: ArrayLike) -> "Columns":
        return self._apply("RealDiv", [other, self])

    def __neg__(self) -> "Columns":
        return self.op("Neg")

    def __lt__(self, other: "Columns | ArrayLike") -> "Columns":
        return self.op("Less", other)

    def __le__(self, other: "Columns | ArrayLike") -> "Columns":
        return self.op("LessEqual", other)

    def __gt__(self, other: "Columns | ArrayLike") -> "Columns":
        return self.op("Greater", other)

    def __ge__(self, other: "Columns | ArrayLike") -> "Columns":
        return self.op("GreaterEqual", other)

    def _position(self, name: str) -> int:
        if name not in self.names:
            self.builder.refuse(
                f"there is no column {name!r} among {self.names}; if no step records the names, "
                "pass rows as `sample`",
                "invalid",
            )
        return self.names.index(name)

    def _type_name(self, dtype: DTypeLike | None) -> str:
        if isinstance(dtype, str) and dtype == WORDS:
            return WORDS
        return np.dtype(self.dtype if dtype is None else dtype).name

    def _apply(self, name: str, operands: Sequence[Any], *first: Output) -> "Columns":
        tables = [each for each in operands if isinstance(each, Columns)]
        # As in NumPy, a Python number takes the type of the others.
        dtype = float_type([each.dtype for each in operands if hasattr(each, "dtype")])
        inputs = [
            each.tensor(dtype) if isinstance(each, Columns) else np.asarray(each, dtype)
            for each in operands
        ]
        result = getattr(self.builder.ops, name)(*first, *inputs)
        widest = max([self, *tables], key=len)
        constants = [each.size for each in inputs if isinstance(each, np.ndarray)]
        width = max(constants) if max(constants, default=0) > len(widest) else None
        return widest.wrap(result, width, bool if name in _TESTS else dtype)


def join(parts: Iterable[Columns]) -> Columns:
    """Puts tables side by side."""
    tables = list(parts)
    items = [item for table in tables for item in table.items]
    return Columns(tables[0].builder, items, any(table.sparse for table in tables))
