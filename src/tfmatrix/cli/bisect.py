"""`tfmatrix bisect -e ENV --package NAME --good V --bad V TEST`."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from tfmatrix.bisection.cache import OutcomeCache
from tfmatrix.bisection.package_index import files_in_folder, files_in_indexes
from tfmatrix.bisection.releases import npm_releases_between, releases_between
from tfmatrix.bisection.runner import Bisection
from tfmatrix.bisection.trials import Trials
from tfmatrix.cli.options import add_matrix_file_option, chosen_matrix, requirements_of_with
from tfmatrix.core.errors import UserError
from tfmatrix.core.npm import NPM_NAME, is_npm
from tfmatrix.core.plan import ISOLATIONS, Row
from tfmatrix.envs.creation import check_platform
from tfmatrix.matrix.expectations import check_expectations
from tfmatrix.matrix.reading import Matrix
from tfmatrix.matrix.requirements import local_wheels, with_candidates
from tfmatrix.system.tool_packages import index_environ

_DEVICES_HELP = "use real GPUs or emulated ones; auto takes real GPUs if their driver is installed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("test", metavar="TEST", help="a test id, such as topic/test_file.py::test_name")
    add("-e", "--env", required=True, help="the environment in which the package is varied")
    add("--package", required=True, type=_package, metavar="NAME")
    add("--good", required=True, type=_version, metavar="V", help="a release before the change")
    add("--bad", required=True, type=_version, metavar="V", help="a release that has the change")
    add("--wheels", type=Path, metavar="DIR", help="take releases from this folder, not the index")
    add("--pre", action="store_true", help="try pre-releases too")
    add(
        "--with",
        dest="extras",
        action="append",
        default=[],
        metavar="REQUIREMENT",
        help="install this beside every release, such as 'numpy<2'; may be repeated",
    )
    add("--status-only", action="store_true", help="ignore changed messages and observations")
    add("--fresh", action="store_true", help="ignore the cached outcomes of earlier bisections")
    add("--devices", choices=("auto", "hardware", "emulated"), help=_DEVICES_HELP)
    add("--isolation", choices=ISOLATIONS, help="how each test's process is started")
    add_matrix_file_option(parser)
    parser.epilog = "Exits 0 if it finds the release, and 1 if skipped releases leave several."


def run(arguments: argparse.Namespace) -> int:
    matrix = chosen_matrix(arguments)
    row, package = matrix.row(arguments.env), arguments.package
    if arguments.good == arguments.bad:
        raise UserError("--good and --bad are the same release")
    extras = requirements_of_with(arguments.extras)
    # Report mistakes that would fail every release before installing the first.
    check_platform(row)
    local_wheels(with_candidates(row, [package, *extras], matrix.backends).packages)
    _check_test(matrix, row, arguments.test)
    check_expectations(matrix, [row.backend])

    variables = {}
    wanted = package, arguments.good, arguments.bad, row.python, arguments.pre
    if is_npm(package):
        releases = npm_releases_between(arguments.wheels, *wanted)
    elif arguments.wheels:
        releases = releases_between(files_in_folder(arguments.wheels), *wanted)
        # A release may need others of the folder's wheels.
        places = [arguments.wheels.resolve().as_uri(), index_environ().get("UV_FIND_LINKS", "")]
        variables["UV_FIND_LINKS"] = ",".join(filter(None, places))
    else:
        releases = releases_between(
            files_in_indexes(package, matrix.indexes.get(row.name)), *wanted
        )
    chosen = {name: getattr(arguments, name) for name in ("devices", "isolation")}
    for_pytest = [*(f"--{name}={it}" for name, it in chosen.items() if it), arguments.test]
    cache = OutcomeCache(matrix, row, arguments.fresh)
    trials = Trials(matrix, row, package, extras, for_pytest, variables, cache)
    finding, is_single = Bisection(trials, releases, arguments.status_only).run()
    print(finding)
    return int(not is_single)


def _check_test(matrix: Matrix, row: Row, test: str) -> None:
    file = test.partition("::")[0]
    within = [
        folder / file[len(prefix) :].lstrip("/")
        for prefix, folder in matrix.suites_of(matrix.backends[row.backend], row).items()
        if file.startswith(prefix)
    ]
    if not file or not any(path.exists() for path in (Path(file), *within)):
        raise UserError(
            f"no suite has {file!r} for {row.name}; give an id like topic/test_file.py::test_name"
        )


def _package(text: str) -> str:
    if re.fullmatch(NPM_NAME, text):
        return text
    try:
        return canonicalize_name(text, validate=True)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a package's name") from None


def _version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise argparse.ArgumentTypeError(f"{text!r} is not a version such as 2.17.1") from None
