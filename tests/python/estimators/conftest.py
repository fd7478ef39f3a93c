import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    """The tables are so small that the libraries' threads would only wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def seeded():
    """An estimator with no `random_state` draws from NumPy's global generator."""
    np.random.seed(0)
