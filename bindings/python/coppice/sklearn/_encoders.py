"""Each encoder is asked what it makes of every category, which covers all of its options."""

import copy
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, OrdinalEncoder, TargetEncoder

from coppice._builder import Output
from coppice.sklearn._blocks import Block, Column, float_type
from coppice.sklearn._columns import Columns, join
from coppice.sklearn._lookup import holds_words, look_up
from coppice.sklearn._registry import converter


def _takes_unknown(encoder: Any) -> bool:
    return getattr(encoder, "handle_unknown", "") != "error"


def _probe(encoder: Any, x: Columns) -> Any:
    """Row i is the encoding of each column's category i, and the last that of an unknown one."""
    rows = np.empty((max(map(len, encoder.categories_)) + 1, len(x)), dtype=object)
    for cells, column, categories in zip(rows.T, x, encoder.categories_, strict=True):
        cells[:] = categories[0]
        cells[: len(categories)] = categories
        words = holds_words(column, categories)
        if _takes_unknown(encoder):
            cells[-1] = "\x1aunknown" if words else np.inf
    plain = copy.deepcopy(encoder)
    plain._sklearn_output_config = {"transform": "default"}
    plain.sparse_output = True
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of the unknown categories, and of the columns' names
        return plain.transform(rows)


def _encode(encoder: Any, x: Columns, index: int, probed: NDArray[Any]) -> Output:
    categories = encoder.categories_[index]
    unknown = probed[-1] if _takes_unknown(encoder) else None
    return look_up(x[index], categories, probed[: len(categories)], unknown)


def one_hot(column: Columns, codes: Output, width: int, dtype: Any) -> Columns:
    """The code `width` gives a row of zeros."""
    stored = float_type([np.dtype(dtype)])
    tensor = column.builder.ops.OneHot(codes, width, stored.type(1), stored.type(0))
    block = Block(tensor, width, stored.name, np.dtype(dtype), codes)
    return Columns(column.builder, [Column(block, i, column.names[0]) for i in range(width)])


@converter(OneHotEncoder)
def one_hot_encoder(encoder: Any, x: Columns) -> Columns:
    probed, start, parts = _probe(encoder, x).tocsc(), 0, []
    for index, width in enumerate(encoder._n_features_outs):
        rows, positions = probed[:, start : start + width].nonzero()
        codes = np.full(probed.shape[0], width, np.int64)
        codes[rows] = positions
        parts.append(one_hot(x[index], _encode(encoder, x, index, codes), width, encoder.dtype))
        start += width
    return join(parts).as_sparse(encoder.sparse_output)


@converter(OrdinalEncoder, TargetEncoder)
def number_encoder(encoder: Any, x: Columns) -> Columns:
    probed = _probe(encoder, x)
    stored = float_type([probed.dtype])
    items = []
    for position, values in enumerate(probed.T.astype(stored)):
        index = position * len(x) // probed.shape[1]
        block = Block(_encode(encoder, x, index, values), None, stored.name, probed.dtype)
        items.append(Column(block, 0, x.items[index].name))
    return Columns(x.builder, items)


@converter(KBinsDiscretizer)
def bins(model: Any, x: Columns) -> Columns:
    x = x.finite().astype(model.dtype or x.dtype)
    bounds = np.full((len(x), max(model.n_bins_)), np.inf)
    for row, edges in zip(bounds, model.bin_edges_, strict=True):
        row[: len(edges) - 2] = edges[1:-1]
    codes = x.wrap(x.builder.ops.AssignBuckets(x.tensor(np.float64), bounds), dtype=np.int64)
    if model.encode == "ordinal":
        return codes.astype(x.dtype)
    parts = (
        one_hot(column, column.vector(np.int64), int(width), x.dtype)
        for column, width in zip(codes, model.n_bins_, strict=True)
    )
    return join(parts).as_sparse(model.encode == "onehot")
