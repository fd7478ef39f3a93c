"""The release of scikit-learn in use, for the few answers that have changed with it."""

import re

import sklearn

RELEASE = tuple(int(number) for number in re.findall(r"\d+", sklearn.__version__)[:2])
