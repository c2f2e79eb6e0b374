"""The --format and -o options, and the writing of a report to its destination."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from tfmatrix.core.errors import UserError
from tfmatrix.report.terminal import coloured
from tfmatrix.results.decode import read_record
from tfmatrix.system.storage import write_whole

# GitHub drops a step summary of more than 1 MiB. The rest is room for what a job adds.
MARKDOWN_BYTES = 1_000_000
_FEWEST_MARKDOWN_BYTES = 2_000
_BY_SUFFIX = {
    **dict.fromkeys((".txt", ".text", ".log", ".out", ".diff"), "terminal"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".xml": "junit",
    ".json": "json",
}


def add_format_arguments(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument(
        "--format", choices=formats, help="by default the suffix of -o decides, or else terminal"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help="write to this file")


def add_envs_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-e",
        "--envs",
        type=lambda names: [name.strip() for name in names.split(",") if name.strip()],
        action="extend",
        metavar="ENVS",
        help="only these environments, with commas between them",
    )


def add_output_arguments(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    add_envs_argument(parser)
    add_format_arguments(parser, formats)
    parser.add_argument(
        "--max-bytes",
        type=_byte_limit,
        default=MARKDOWN_BYTES,
        metavar="N",
        help="cut Markdown to this size (default: %(default)s; a comment on GitHub holds 65536)",
    )


def _byte_limit(text: str) -> int:
    if not text.isdecimal() or int(text) < _FEWEST_MARKDOWN_BYTES:
        raise argparse.ArgumentTypeError(f"give a number of at least {_FEWEST_MARKDOWN_BYTES}")
    return int(text)


def chosen_format(arguments: argparse.Namespace, formats: Sequence[str]) -> str:
    suffix = arguments.output.suffix.lower() if arguments.output else ""
    # A date or a version at the end of a name, as in report-2.22, names no format.
    by_name = suffix[1:] if suffix[1:2].isalpha() else "terminal"
    chosen: str = arguments.format or _BY_SUFFIX.get(suffix, by_name)
    if chosen not in formats:
        raise UserError(f"this command cannot write {chosen}; use --format {'|'.join(formats)}")
    return chosen


def emit(text: str, chosen: str, output: Path | None) -> None:
    if output is None or str(output) == "-":
        _print(text, chosen)
    elif output.is_dir():
        raise UserError(f"{output} is a folder; -o takes the name of a file")
    elif output.is_char_device() or output.is_fifo():
        # Such as /dev/stdout, which must be written to and not replaced.
        output.write_text(text, encoding="utf-8")
    elif _is_record(output):
        raise UserError(f"{output} is the record of a run; choose another name for -o")
    else:
        write_whole(output, text)


def _print(text: str, chosen: str) -> None:
    if chosen != "terminal" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM", "dumb") == "dumb"
    sys.stdout.write(
        coloured(text) if chosen == "terminal" and sys.stdout.isatty() and not plain else text
    )


def _is_record(path: Path) -> bool:
    try:
        return path.suffix.lower() == ".json" and bool(read_record(path))
    except UserError:
        return False
