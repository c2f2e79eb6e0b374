"""Which releases are tried, on which Python, in which order."""

import base64
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from packaging.version import Version
from support.records import record, result

from tfmatrix.bisection.listing import File, files_in_indexes
from tfmatrix.bisection.memory import Memory
from tfmatrix.bisection.outcomes import Trial, changes, why_undecided
from tfmatrix.bisection.releases import Release, releases_between
from tfmatrix.bisection.search import first_change
from tfmatrix.errors import UserError
from tfmatrix.matrix.index import Index
from tfmatrix.matrix.reading import load_matrix

LINUX = "manylinux2014_x86_64"
FILES = [
    File(f"acme-1.0-cp37-cp37m-{LINUX}.whl"),
    File(f"acme-1.9-cp39-cp39-{LINUX}.whl"),
    File(f"acme-1.9-cp310-cp310-{LINUX}.whl"),
    File("acme-1.10-cp312-cp312-win_amd64.whl"),
    File("acme-1.11rc1-py3-none-any.whl"),
    File("acme-1.11-py3-none-any.whl", yanked=True),
    File(f"acme-1.12-cp38-abi3-{LINUX}.whl"),
    File("acme-1.13.tar.gz", "<3.12"),
    File("acme_other-1.14-py3-none-any.whl"),
    File("README"),
    File("acme-2.0-py3-none-any.whl", ">=3.13.1"),
]


def between(good, bad, pre=False):
    found = releases_between(FILES, "acme", Version(good), Version(bad), "3.12", pre)
    return [(str(release.version), release.python) for release in found]


def test_each_release_gets_the_nearest_python_that_it_supports():
    """Yanked releases and pre-releases are left out; one for another platform has no Python."""
    expected = [("1.0", "3.7"), ("1.9", "3.10"), ("1.10", ""), ("1.12", "3.12"), ("1.13", "3.11")]

    assert between("1.0", "2.0") == [*expected, ("2.0", "3.13")]
    assert between("1.13", "1.0") == expected[::-1]
    assert ("1.11rc1", "3.12") in between("1.0", "2.0", pre=True)


@seed(1)
@settings(database=None, deadline=None)
@given(st.integers(2, 60), st.data())
def test_the_search_brackets_the_change_as_tightly_as_can_be(count, data):
    """Whichever releases must be stepped over, and in a logarithmic number of other steps."""
    first = data.draw(st.integers(1, count - 1))
    broken = data.draw(st.sets(st.integers(1, count))) - {count - 1}
    asked = []

    def has_changed(at, _):
        asked.append(at)
        return None if at in broken else at >= first

    usable = set(range(count)) - broken
    tightest = max(it for it in usable if it < first), min(it for it in usable if it >= first)
    assert first_change(count, has_changed) == tightest
    assert len(asked) == len(set(asked))
    assert len(set(asked) - broken) <= count.bit_length() + len(set(asked) & broken)


def trial(*tests):
    return Trial(Release(Version("1")), record(*tests))


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        (result("failed", message="a"), result("crashed", message="a"), ["status"]),
        (result("failed", message="a"), result("failed", message="b"), ["message"]),
        (result(observed={"card": "A"}), result(observed={"card": "B"}), ["card"]),
        (result(duration=1), result(duration=2, stderr="a log"), []),
    ],
)
def test_a_change_is_of_status_message_or_observation(old, new, what):
    """--status-only keeps the first kind."""
    for status_only, expected in ((False, what), (True, [it for it in what if it == "status"])):
        found = changes(trial(old), trial(new), status_only)
        assert [each.name for differences in found.values() for each in differences] == expected


@pytest.mark.parametrize("status", ["error", "flaky", "not-run", "not-applicable"])
def test_an_undecided_case_is_no_change(status):
    """The release is stepped over."""
    assert f"is {status}" in why_undecided(trial(result(status)), trial(result()))


def test_an_outcome_is_remembered_only_while_it_must_still_hold(tmp_path, monkeypatch):
    """Not after the wheel is rebuilt, and never one from real cards or an accident."""
    monkeypatch.setenv("TFMATRIX_CACHE", str(tmp_path))
    matrix, wheel = load_matrix(), tmp_path / "acme-1.0-py3-none-any.whl"
    row = matrix.row("cpu")
    row.packages = [f"acme @ {wheel.as_uri()}"]
    memory = Memory(matrix, row, fresh=False)
    wheel.write_text("first")
    place = memory.place(row, [])
    memory.keep(place, record(result()))

    assert memory.recall(place).tests == [result()]
    assert Memory(matrix, row, fresh=True).recall(place) is None
    wheel.write_text("second")
    assert memory.place(row, []) != place
    for passing in (result(evidence="hardware"), result("flaky")):
        memory.keep(place, record(passing))
        assert memory.recall(place) is None


@pytest.fixture
def private_index(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            known = self.headers["Authorization"] == f"Basic {base64.b64encode(b'ci:s3').decode()}"
            self.send_response(401 if not known else 200 if self.path == "/simple/acme/" else 404)
            self.end_headers()
            link = '<a href="../acme-1.0%2Bx.tar.gz#sha256=0" data-requires-python="&gt;=3.9"></a>'
            self.wfile.write(link.encode())

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for name in [it for it in os.environ if it.startswith(("UV_", "PIP_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{server.server_port}/default")
    yield f"127.0.0.1:{server.server_port}/simple"
    server.shutdown()
    server.server_close()


def test_releases_are_listed_where_uv_would_install_from(private_index, tmp_path, monkeypatch):
    """The row's index, or one in uv.toml, with its credentials, which no error shows."""
    listed = [File("acme-1.0+x.tar.gz", ">=3.9")]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOKEN", "s3")
    own = Index.parse(f"http://ci:${{TOKEN}}@{private_index}", tmp_path)
    assert files_in_indexes("acme", own) == listed

    (tmp_path / "uv.toml").write_text(f'[[index]]\nurl = "http://ci:s3@{private_index}"')
    assert files_in_indexes("acme", None) == listed

    (tmp_path / "uv.toml").write_text(f'[[index]]\nurl = "http://ci:wrong@{private_index}"')
    with pytest.raises(UserError, match="401") as refusal:
        files_in_indexes("acme", None)
    assert "wrong" not in str(refusal.value)
