"""Caches each release's record, under a hash of everything that could change it."""

from __future__ import annotations

import hashlib
import inspect
import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from fnmatch import fnmatch
from pathlib import Path

from tfmatrix import __version__
from tfmatrix.backends.loading import device_variables
from tfmatrix.core.errors import UserError
from tfmatrix.core.npm import is_npm
from tfmatrix.core.plan import Row
from tfmatrix.core.record import BROKEN, HARDWARE, NOT_APPLICABLE, PASSED, Record
from tfmatrix.envs.npm_registry import NpmRegistry
from tfmatrix.matrix.reading import Matrix
from tfmatrix.matrix.requirements import local_file
from tfmatrix.results.decode import read_record
from tfmatrix.system.storage import BUILT_IN, PACKAGE, cache_folder, file_hash, write_whole

_RUN_BESIDE_TENSORFLOW = ("harness", "ops", "probes", "emulation", "backends", "core")
_SOURCES = (".py", ".yaml", ".cc", ".c", ".h", ".js")


class OutcomeCache:
    def __init__(self, matrix: Matrix, row: Row, fresh: bool) -> None:
        self._fresh = fresh
        backend = matrix.backends[row.backend]
        folders = [*(PACKAGE / name for name in _RUN_BESIDE_TENSORFLOW), BUILT_IN / "backends"]
        folders += [Path(inspect.getfile(type(backend))).parent, *matrix.suites.values()]
        sources = [it for folder in folders for it in folder.rglob("*") if it.suffix in _SOURCES]
        passed_on = [*device_variables(backend), *row.pass_env]
        index = matrix.indexes.get(row.name)
        self._shared_key = [
            __version__,
            _hashes([*sorted(sources), *matrix.expectation_files]),
            matrix.machine_entries,
            index and index.url,
            backend.driver_present(),
            backend.outside_programs(),
            [NpmRegistry(Path.cwd()).address(it) for it in filter(is_npm, row.packages)],
            sorted(it for it in os.environ.items() if any(fnmatch(it[0], n) for n in passed_on)),
        ]

    def path_of(self, row: Row, arguments: Sequence[str]) -> Path:
        # A wheel is identified by its content, since a rebuilt one keeps its name.
        wheels = _hashes(filter(None, map(local_file, row.packages)))
        key = json.dumps([self._shared_key, asdict(row), wheels, arguments]).encode()
        return cache_folder("bisect") / f"{hashlib.sha256(key).hexdigest()[:16]}.json"

    def load(self, cache_file: Path) -> Record | None:
        with suppress(UserError):
            return None if self._fresh else read_record(cache_file)
        return None

    def store(self, cache_file: Path, record: Record) -> None:
        """Caches a trial, unless it had an error, was flaky, or ran on a real driver."""
        lasting = (PASSED, NOT_APPLICABLE, *BROKEN)
        if all(test.status in lasting and test.evidence != HARDWARE for test in record.tests):
            write_whole(cache_file, json.dumps(asdict(record)))
        else:
            cache_file.unlink(missing_ok=True)


def _hashes(files: Iterable[Path]) -> list[tuple[str, str]]:
    return [(path.name, file_hash(path)) for path in files if path.is_file()]
