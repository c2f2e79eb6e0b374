"""Lists a package's files where uv would look for them. uv has no command that does."""

from __future__ import annotations

import base64
import netrc
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from html.parser import HTMLParser
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import Request, url2pathname, urlopen

from tfmatrix.errors import UserError
from tfmatrix.helpers import index_environ
from tfmatrix.matrix.index import Index, without_credentials

_PATIENCE_SECONDS = 120
_NOT_FOUND = 404


@dataclass(frozen=True)
class File:
    name: str
    requires_python: str = ""
    yanked: bool = False
    # Only for a wheel in a folder.
    path: Path | None = None


def files_in_folder(folder: Path) -> list[File]:
    if not folder.is_dir():
        raise UserError(f"there is no folder {folder}")
    wheels = sorted(folder.resolve().rglob("*.whl"))
    return [File(wheel.name, _requires_python(wheel), path=wheel) for wheel in wheels]


def files_in_indexes(package: str, own: Index | None) -> list[File]:
    """Those of the first index that has the package, as uv takes them, and of find-links."""
    variables = own.variables() if own else {}
    options = _options_of_uv({**index_environ(), **variables})
    files = [file for place in options.get("--find-links", ()) for file in _files_at(place)]
    for url in (*options.get("--extra-index-url", ()), *options.get("--index-url", ())):
        login = ""
        if own and own.login and url.rstrip("/") == own.url.rstrip("/"):
            login = ":".join(
                variables[f"UV_INDEX_TFMATRIX_{it}"] for it in ("USERNAME", "PASSWORD")
            )
        found = _files_at(f"{url.rstrip('/')}/{package}/", login)
        if found:
            return files + found
    return files


def _options_of_uv(environ: dict[str, str]) -> dict[str, list[str]]:
    """uv's variables and configuration files, as the options of a requirements file."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--python", sys.executable]
    command += ["--no-header", "--emit-index-url", "--emit-find-links", "--color", "never"]
    done = subprocess.run(command, input="", capture_output=True, text=True, env=environ)
    if done.returncode:
        raise UserError(f"uv cannot name its indexes: {without_credentials(done.stderr.strip())}")
    options: dict[str, list[str]] = {}
    for line in done.stdout.splitlines():
        option, _, value = line.partition(" ")
        options.setdefault(option, []).append(value)
    return options


def _files_at(place: str, login: str = "") -> list[File]:
    url = urlsplit(place)
    if url.scheme in ("http", "https"):
        return _Links(_page(place, login)).files
    path = Path(url2pathname(url.path) if url.scheme == "file" else place)
    page = path / "index.html" if path.is_dir() else path
    if page.is_file():
        return _Links(page.read_text("utf-8", "replace")).files
    return files_in_folder(path) if path.is_dir() else []


def _page(address: str, login: str) -> str:
    url = urlsplit(address)
    written, _, host = url.netloc.rpartition("@")
    request = Request(url._replace(netloc=host).geturl(), headers={"Accept": "text/html"})
    login = login or unquote(written) or _from_netrc(url.hostname or "")
    if login:
        secret = base64.b64encode((login if ":" in login else f"{login}:").encode()).decode()
        # A redirect may lead to another host.
        request.add_unredirected_header("Authorization", f"Basic {secret}")
    try:
        with urlopen(request, timeout=_PATIENCE_SECONDS) as reply:
            return str(reply.read().decode("utf-8", "replace"))
    except (OSError, HTTPException) as error:
        if isinstance(error, HTTPError) and error.code == _NOT_FOUND:
            return ""
        raise UserError(f"cannot list the releases at {request.full_url}: {error}") from None


def _from_netrc(host: str) -> str:
    with suppress(OSError, netrc.NetrcParseError):
        found = netrc.netrc().authenticators(host)
        if found:
            return f"{found[0]}:{found[2]}"
    return ""


def _requires_python(wheel: Path) -> str:
    # A damaged wheel is still a release, to be stepped over when it fails to install.
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if name.count("/") == 1 and name.endswith(".dist-info/METADATA"):
                return BytesHeaderParser().parsebytes(archive.read(name))["Requires-Python"] or ""
    return ""


class _Links(HTMLParser):
    """A project's page in the simple repository API."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.files: list[File] = []
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "a":
            name = unquote(urlsplit(given.get("href") or "").path.rpartition("/")[2])
            requires_python = given.get("data-requires-python") or ""
            self.files.append(File(name, requires_python, "data-yanked" in given))
