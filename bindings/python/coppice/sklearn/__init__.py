"""Turns scikit-learn's estimators into graphs. `coppice.convert` is the way in.

These names are for writing the converter of a class of your own.
"""

from coppice.sklearn import (  # noqa: F401 (each registers its converters)
    _bayes,
    _boosters,
    _calibration,
    _distributions,
    _encoders,
    _ensembles,
    _features,
    _functions,
    _imputers,
    _linear,
    _scalers,
    _structure,
    _svm,
    _trees,
)
from coppice.sklearn._columns import Columns, join
from coppice.sklearn._registry import converter, predict, transform
from coppice.sklearn._scores import Scores

__all__ = ["Columns", "Scores", "converter", "join", "predict", "transform"]
