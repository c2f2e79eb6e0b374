import os

import pytest
from support.command_line import Shell


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    if "TFMATRIX_TEST_CHROMIUM" in os.environ:
        shell.environ["TFMATRIX_CHROMIUM"] = os.environ["TFMATRIX_TEST_CHROMIUM"]
    yield shell
    shell.remove_environments()


@pytest.fixture
def python(shell, env_python):
    """The interpreter of the pinned row, whose environment the shell then uses."""
    shell.environ["TFMATRIX_ENVS"] = str(env_python("tfjs").parents[2])
    return env_python("tfjs")
