import pytest
from support.command_line import Shell


@pytest.fixture
def shell(tmp_path):
    """In a folder whose name tox.ini and a command line must both take care with."""
    shell = Shell(tmp_path, "my work #1 {é}")
    yield shell
    shell.remove_environments()


@pytest.fixture
def use(shell, env_python):
    """Makes the shell use a row's existing environment."""

    def use(name):
        shell.environ["TFMATRIX_ENVS"] = str(env_python(name).parents[2])

    return use
