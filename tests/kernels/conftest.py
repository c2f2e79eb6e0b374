import pytest


@pytest.fixture
def tfmatrix(shell, env_python):
    """Runs a command in these rows, and returns what it printed with single spaces."""

    def run(command, envs, *words, **options):
        folders = [env_python(name).parents[2] for name in envs.split(",")]
        printed = shell.tfmatrix(command, "-e", envs, *words, TFMATRIX_ENVS=folders[0], **options)
        return " ".join(printed.split())

    return run
