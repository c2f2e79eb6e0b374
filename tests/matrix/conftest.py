import textwrap

import pytest

from tfmatrix.cli import main


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TFMATRIX_RUNNER", raising=False)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
        return path

    return write


@pytest.fixture
def refusal(capsys):
    """The one line with which a command turns its input down."""

    def refusal(*words):
        assert main(words or ["matrix", "--check"]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refusal
