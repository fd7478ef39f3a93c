"""None, NaN and "" in a column of words."""

import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

import coppice

from .support import assert_same

GAPS = [None, np.nan, ""]
FITTED_WITH = [list(each) for count in range(4) for each in itertools.combinations(GAPS, count)]
ENCODER = OneHotEncoder(handle_unknown="ignore")


def words(cells, dtype=object):
    return pd.DataFrame({"word": pd.Series(cells, dtype=dtype)})


def filling(missing, **options):
    imputer = SimpleImputer(missing_values=missing, strategy="constant", fill_value="b", **options)
    return make_pipeline(imputer, ENCODER)


@pytest.mark.filterwarnings("ignore:the column")
@pytest.mark.parametrize("gaps", FITTED_WITH, ids=repr)
@pytest.mark.parametrize(
    "model",
    [
        ENCODER,
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        filling(np.nan),
        filling(np.nan, add_indicator=True),
        filling(pd.NA),
    ],
)
def test_each_kind_means_what_it_does_to_scikit_learn(model, gaps):
    model.fit(words(["a", "b", *gaps]))
    new = words(["a", "new", *GAPS])
    graph = assert_same(model, new, 0)
    assert new["word"][2] is None, "the caller's table is left as it was"
    assert_same(model, words(["a", "", None], "str"), 0)
    session = coppice.Session(graph)
    np.testing.assert_array_equal(
        session.run({"word": new["word"].tolist()})["transformed"], session.run(new)["transformed"]
    )


@pytest.mark.parametrize("missing", [None, "", "?"])
def test_imputers_of_other_gaps(missing):
    model = filling(missing).fit(words(["a", "b", missing]))
    assert_same(model, words(["a", "?", None, ""]), 0)


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("model", [ENCODER, filling(np.nan)])
def test_elsewhere_a_gap_is_of_the_kind_that_was_fitted(model, gap):
    model.fit(words(["a", "b", gap]))
    got = coppice.Session(coppice.convert(model)).run(pa.table({"word": ["a", None]}))
    np.testing.assert_array_equal(got["transformed"], model.transform(words(["a", gap])).toarray())


def test_kinds_that_only_python_can_tell_apart_get_a_warning():
    with pytest.warns(UserWarning, match="'word' was fitted with more than one.*all mean NaN"):
        coppice.convert(ENCODER.fit(words(["a", None, np.nan])))
