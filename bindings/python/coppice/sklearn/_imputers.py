"""Steps that find the gaps in their columns."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.impute import MissingIndicator, SimpleImputer

from coppice._gaps import MARKS, NAN, NONE, marked
from coppice.sklearn._blocks import Block, Column, settle
from coppice.sklearn._columns import Columns, join
from coppice.sklearn._lookup import holds_words, look_up
from coppice.sklearn._registry import converter


def _missing_words(missing: Any) -> list[Any]:
    return [NAN, NONE] if type(missing).__name__ == "NAType" else [marked(missing)]


def _is_missing(x: Columns, missing: Any) -> Columns:
    (value, *_) = _missing_words(missing)
    if value in (NAN, NONE):
        return x.op("IsNan")
    if isinstance(value, str):
        x.builder.refuse(f"missing_values={missing!r} cannot be among the numbers {x.names}")
    return x.finite().op("Equal", value)


def _indicate(x: Columns, missing: Any) -> Columns:
    if len(x) == 0:
        return x
    if not x.has_words and not isinstance(missing, str):
        return _is_missing(x, missing)
    if len(x) > 1:
        return join(_indicate(column, missing) for column in x)
    keys = _missing_words(missing)
    found = look_up(x, keys, np.ones(len(keys)), 0)
    block = Block(found, None, "float64", np.dtype(bool))
    return Columns(x.builder, [Column(block, 0, x.names[0])])


def _fill_words(column: Columns, missing: Any, word: str) -> Columns:
    """The column may yet turn out to hold numbers. To an encoder, the word is then unknown."""
    (item,) = column.items
    gaps = _missing_words(missing)
    if NAN not in gaps:
        item.block.gaps_fitted |= set(gaps) & set(MARKS)
    earlier = {old: marked(word) if new in gaps else new for old, new in item.replacements.items()}
    replacements = dict.fromkeys(gaps, marked(word)) | earlier
    return Columns(column.builder, [replace(item, replacements=replacements)])


@converter(SimpleImputer)
def simple_imputer(imputer: Any, x: Columns) -> Columns:
    fills, missing = imputer.statistics_, imputer.missing_values
    kept = [i for i, fill in enumerate(fills) if imputer.keep_empty_features or fill == fill]
    words = [i for i in kept if holds_words(x[i], [fills[i]])]
    numbers = [i for i in kept if i not in words]
    filled = {i: _fill_words(x[i], missing, fills[i]) for i in words}
    if numbers:
        dtype = np.float64 if imputer._fit_dtype.kind == "O" else x.dtype
        given = x[numbers].astype(dtype)
        values = fills[numbers].astype(getattr(imputer, "_fill_dtype", dtype)).astype(dtype)
        filled |= zip(numbers, _is_missing(given, missing).where(values, given), strict=True)
    parts = [filled[i] for i in kept]
    if imputer.add_indicator and len(imputer.indicator_.features_) > 0:
        for i in set(words) & set(imputer.indicator_.features_):
            settle(x.builder, x.items[i], words=True)
        indicators = _indicate(x[imputer.indicator_.features_], missing)
        parts.append(indicators.astype(x.dtype))
    return join(parts)


@converter(MissingIndicator)
def missing_indicator(model: Any, x: Columns) -> Columns:
    others = np.setdiff1d(np.arange(len(x)), model.features_)
    if model.error_on_new and len(others) > 0:
        present = _indicate(x[others], model.missing_values).op("Equal", 0)
        present.require("is missing, and had no gaps when MissingIndicator was fitted")
    sparse = x.sparse if model.sparse == "auto" else model.sparse
    return _indicate(x[model.features_], model.missing_values).as_sparse(sparse)
