import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def env_python():
    """The interpreter of a row of matrix.yaml, by name. The environment is made if need be."""
    return lambda name: Path(os.environ["TFMATRIX_TEST_ENVS"], name, "bin", "python")
