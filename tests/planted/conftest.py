import shutil
from functools import cache

import pytest
from support.clones import Clone
from support.command_line import Shell


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture(scope="session")
def clone(env_python, tmp_path_factory):
    """A clone of a row's environment, by name."""
    folder = tmp_path_factory.mktemp("clones")
    yield cache(lambda env: Clone(env_python(env), folder / env))
    shutil.rmtree(folder)
