"""Writes a run's record without ever destroying an earlier one."""

from __future__ import annotations

import json
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path

from tfmatrix.errors import UserError
from tfmatrix.report.junit import junit_xml
from tfmatrix.results.record import Record
from tfmatrix.storage import cache_folder, exclusive, write_whole

_RESERVED_BYTES = 8 << 20


class RecordWriter:
    """Made before the run, which so learns at once of a folder that it cannot write to."""

    def __init__(self, results: Path, env: str) -> None:
        self._folder = results / env
        self._history = results / "history" / env
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            # A nameless file holds room for the record, in case the disk fills meanwhile.
            self._room = tempfile.TemporaryFile(dir=self._folder, buffering=0)  # noqa: SIM115
        except OSError as error:
            raise UserError(f"cannot write to {self._folder}: {error.strerror}") from None
        with suppress(OSError):
            self._room.write(bytes(_RESERVED_BYTES))

    def write(self, record: Record) -> Path:
        self._room.close()
        target = self._folder / "run.json"
        fresh = self._folder / f".run.{os.getpid()}.json"
        try:
            with exclusive(cache_folder("locks") / "records"):
                write_whole(fresh, json.dumps(asdict(record), indent=1) + "\n")
                if target.exists():
                    self._history.mkdir(parents=True, exist_ok=True)
                    target.rename(self._name_in_history(target))
                fresh.rename(target)
                # The earlier run's would be taken for this one's, if this cannot be written.
                with suppress(FileNotFoundError):
                    (self._folder / "junit.xml").unlink()
                write_whole(self._folder / "junit.xml", junit_xml([record]))
        except OSError as error:
            raise UserError(f"cannot write {target}: {error.strerror}") from None
        finally:
            with suppress(OSError):
                fresh.unlink()
        return target

    def _name_in_history(self, earlier: Path) -> Path:
        started = "unreadable"
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            started = re.sub(r"[^\w.-]", "", json.loads(earlier.read_bytes())["started"])[:40]
        names = (f"{started}{f'-{number}' if number else ''}.json" for number in count())
        return next(self._history / name for name in names if not (self._history / name).exists())
