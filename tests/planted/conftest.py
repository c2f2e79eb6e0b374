import shutil
from functools import cache

import pytest
from support.clones import Clone


@pytest.fixture(scope="session")
def clone(env_python, tmp_path_factory):
    """A clone of a row's environment, by name."""
    folder = tmp_path_factory.mktemp("clones")
    yield cache(lambda env: Clone(env_python(env), folder / env))
    shutil.rmtree(folder)
