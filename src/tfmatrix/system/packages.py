"""Lists and hashes an environment's packages. Python 3.7 has no importlib.metadata."""

from __future__ import annotations

import csv
import hashlib
import json
import os
import re
import subprocess
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Callable, Iterable, Sequence

from tfmatrix.core.errors import UserError
from tfmatrix.core.npm import NPM_FOLDER
from tfmatrix.system.storage import cache_folder, file_hash, write_whole

_LARGE_FILE_BYTES = 1 << 20
_PRINT_PATH = "import json, sys; print(json.dumps([entry for entry in sys.path if entry]))"


@lru_cache(maxsize=None)
def site_folders(python: Path) -> tuple[Path, ...]:
    try:
        done = subprocess.run([str(python), "-E", "-c", _PRINT_PATH], capture_output=True)
        return tuple(map(Path, json.loads(done.stdout.splitlines()[-1])))
    except (OSError, ValueError, IndexError):
        raise UserError(f"{python} does not start, or is not a Python interpreter") from None


def installed_packages(folders: Sequence[Path]) -> dict[str, str]:
    """The version of each package in these folders, by its canonical name."""
    return {name: version for name, (version, _) in sorted(_distributions(folders).items())}


def build_hashes(folders: Sequence[Path], names: Iterable[str]) -> dict[str, str]:
    """A hash of each package's files as they are on disk: a rebuilt wheel keeps its version."""
    distributions = _distributions(folders)
    return {name: _hash(distributions[name][1]) for name in names}


def packages_with(folders: Sequence[Path], subfolder: str) -> list[str]:
    """The packages that have installed a file in this subfolder of theirs."""
    return [
        name
        for name, (_, info) in sorted(_distributions(folders).items())
        if (info.parent / subfolder).is_dir() and (info / "RECORD").is_file()
        if any(file.startswith(f"{subfolder}/") for file, _ in _files(info))
    ]


def _distributions(folders: Sequence[Path]) -> dict[str, tuple[str, Path]]:
    found: dict[str, tuple[str, Path]] = {}
    for folder in folders:
        for info in sorted(folder.glob("*.dist-info")):
            name, _, version = info.stem.partition("-")
            found.setdefault(re.sub(r"[-_.]+", "-", name).lower(), (version, info))
        for manifest in sorted(folder.glob(f"{NPM_FOLDER}/@*/*/package.json")):
            name, version = (
                "/".join(manifest.parts[-3:-1]),
                json.loads(manifest.read_bytes())["version"],
            )
            found.setdefault(re.sub(r"[-_.]+", "-", name).lower(), (version, manifest))
    return found


def _hash(info: Path) -> str:
    files = _npm_files(info.parent) if info.name == "package.json" else _files(info)
    # Reading a gigabyte takes seconds, so the hash is cached by the files' sizes and times.
    return _memoised([(name, _state(path)) for name, path in files], lambda: _hash_files(files))


def _hash_files(files: Sequence[tuple[str, str]]) -> str:
    digest = hashlib.sha256()
    for name, path in files:
        digest.update(name.encode("utf-8", "replace") + b"\0")
        with suppress(FileNotFoundError):
            # A large library is not read again because a file beside it has changed.
            large = os.path.getsize(path) >= _LARGE_FILE_BYTES
            read = partial(file_hash, path)
            digest.update((_memoised(_state(path), read) if large else read()).encode())
    return f"sha256:{digest.hexdigest()}"


def _memoised(state: object, compute: Callable[[], str]) -> str:
    memo = cache_folder("hashes") / f"{hashlib.sha256(repr(state).encode()).hexdigest()}.txt"
    with suppress(OSError):
        return memo.read_text("ascii")
    text = compute()
    write_whole(memo, text)
    return text


def _files(info: Path) -> list[tuple[str, str]]:
    """The package's installed files, without metadata, scripts, bytecode and C++ headers."""
    try:
        rows = csv.reader((info / "RECORD").read_text("utf-8").splitlines())
    except OSError as error:
        raise UserError(f"cannot list the files of {info.stem}: {error.strerror}") from None
    left_out = re.compile(r"^\.\./|\.dist-info/|\.pyc$|^[^/]+/include/")
    names = sorted(row[0] for row in rows if row and not left_out.search(row[0]))
    return [(name, os.path.join(info.parent, name)) for name in names]


def _npm_files(folder: Path) -> list[tuple[str, str]]:
    files = filter(Path.is_file, folder.rglob("*"))
    return sorted((path.relative_to(folder).as_posix(), str(path)) for path in files)


def _state(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
