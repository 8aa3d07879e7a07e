"""The second face embedder, dlib's ResNet, which shows that nothing is fitted to the first.

To use the fixture `dlib_folder`, import `dlib_fixture`.
"""

import numpy as np
import pytest

from castlist.core.arrays import unit


@pytest.fixture(scope="session", name="dlib_folder")
def dlib_fixture(model_folder):
    """The test models with that embedder. The vectors in the news data are its own."""
    return model_folder / "dlib"


def apart(first, second, calibration):
    """The distance between two vectors, where 1 is the makers' line between one person and two."""
    if calibration.metric == "euclidean":
        return np.linalg.norm(first - second) / calibration.threshold
    return np.linalg.norm(unit(first) - unit(second)) / np.sqrt(2 - 2 * calibration.threshold)
