"""Derives tox.ini from the matrix."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tfmatrix.backends import Backend, load_backends
from tfmatrix.core.npm import NpmPackage, is_npm
from tfmatrix.core.plan import Row
from tfmatrix.matrix.reading import BUILT_IN_MATRIX, Matrix
from tfmatrix.matrix.requirements import local_file
from tfmatrix.system.storage import BUILT_IN

HEADER = "# Derived by `tfmatrix matrix --write`."
# Written beside a vendor's tox.ini. The checkout's own toxfile.py needs no installed tfmatrix.
TOXFILE = '''\
"""Gives tox the runner that tox.ini names. tfmatrix must be installed beside tox."""

from tfmatrix.envs.tox_plugin import *  # noqa: F403
'''
# For a tox that has no tfmatrix installed. A test holds these to the pins in pyproject.toml.
TOX_REQUIRES = ("tox>=4.65", "tox-uv>=1.36", "jsonschema>=4.18", "ruamel.yaml>=0.18")
_PASSED_ON = (
    "CI",
    "CXX",
    "GITHUB_ACTIONS",
    "LD_LIBRARY_PATH",
    "LOCALAPPDATA",
    "PYTEST_XDIST_AUTO_NUM_WORKERS",
    "SSL_CERT_DIR",
    "TFMATRIX_*",
    "XDG_CACHE_HOME",
    "XLA_FLAGS",
)

_SHARED = """\
{header} Edit {source}, not this file.
[tox]
requires ={requires}
env_list = {main_rows}
no_package = true
venv_redirect = false
matrix_file = {matrix_file}

[testenv]
# toxfile.py adds this runner, its keys, and the two {{tfmatrix_...}} values.
runner = tfmatrix
deps =
    pytest>=7.4,<10
    pytest-xdist>=3.5,<4
pass_env ={passed_on}
set_env ={set_env}
parallel_show_output = true
# After Ctrl-C the harness needs time to write what it has.
suicide_timeout = 3
interrupt_timeout = 20
terminate_timeout = 5
commands =
    python -m pytest -p tfmatrix.harness.plugin --env={{env_name}}{options} -n auto {{posargs}}
"""


def tox_ini(matrix: Matrix, root: Path, candidates: Sequence[Row] = ()) -> str:
    """The text of tox.ini for `root`. A candidate replaces the row of its name."""
    source = _relative(matrix.vendor_file or BUILT_IN_MATRIX, root)
    visibility = {matrix.backends[row.backend].visibility_variable for row in matrix.rows.values()}
    of_backends = _variables_of(matrix.backends.values())
    set_env = [
        "PYTHONHASHSEED = 0",
        "PYTHONPATH = {tfmatrix_package}{/}harness{/}handin",
        "TFMATRIX_PYTHON = {tfmatrix_python}",
        "UV_COMPILE_BYTECODE = {env:UV_COMPILE_BYTECODE:1}",
    ]
    options = f' "--matrix={source}"' if matrix.vendor_file else ""
    if root != BUILT_IN:
        options += ' -c "{tfmatrix_package}{/}harness{/}pytest.ini" --rootdir=.'
        # Python would write bytecode into the installed package.
        set_env.insert(0, "PYTHONDONTWRITEBYTECODE = 1")
    else:
        # pytest would look for its configuration beside the folder of `--results DIR`.
        options += " -c pyproject.toml"
    shared = _SHARED.format(
        header=HEADER,
        source=(matrix.vendor_file or BUILT_IN_MATRIX).name,
        requires=_lines(TOX_REQUIRES),
        main_rows=", ".join(matrix.main_rows),
        matrix_file=source,
        passed_on=_lines(sorted({*_PASSED_ON, *visibility, *of_backends} - {""})),
        set_env=_lines(set_env),
        options=options,
    )
    tried = {row.name: row for row in candidates}
    sections = [
        _section(tried.get(name, row), root, name in tried) for name, row in matrix.rows.items()
    ]
    return "\n".join([shared, *sections])


def built_in_variables() -> set[str]:
    """The environment variables that every tox.ini passes on, whatever the matrix says."""
    return {*_PASSED_ON, *_variables_of(load_backends().values())}


def _variables_of(backends: Iterable[Backend]) -> set[str]:
    return {name for it in backends for name in (*it.device_variables, *it.library_variables)}


def _section(row: Row, root: Path, is_candidate: bool) -> str:
    packages = [_requirement(text, root) for text in row.packages if not is_npm(text)]
    of_npm = [_requirement(text, root) for text in row.packages if is_npm(text)]
    lines = [
        f"[testenv:{row.name}]",
        f"description = the suite on the {row.backend} backend, with Python {row.python}",
        f"base_python = {row.python}",
        f"deps ={_lines(['{[testenv]deps}', *packages])}",
    ]
    if of_npm:
        lines.append(f"npm_deps ={_lines(of_npm)}")
    if row.hardware_packages:
        extras = [_requirement(text, root) for text in row.hardware_packages]
        lines.append(f"hardware_deps ={_lines(extras)}")
    if row.pass_env:
        lines.append(f"pass_env ={_lines(['{[testenv]pass_env}', *row.pass_env])}")
    if is_candidate:
        lines.append("candidate = true")
    return "\n".join([*lines, ""])


def _requirement(text: str, root: Path) -> str:
    # A relative path keeps a committed tox.ini the same on every computer.
    wheel = local_file(text)
    if wheel and "[" not in text and re.fullmatch(r"[\w./+-]+", _relative(wheel, root)):
        name = f"{NpmPackage.parse(text).name}@" if is_npm(text) else ""
        return f"{name}./{_relative(wheel, root)}"
    return _escaped(text)


def _relative(path: Path, root: Path) -> str:
    same_drive = path.drive == root.drive
    return _escaped(Path(os.path.relpath(path, root) if same_drive else path).as_posix())


def _escaped(text: str) -> str:
    return re.sub(r"([{}#])", r"\\\1", text)


def _lines(values: Iterable[str]) -> str:
    return "".join(f"\n    {value}" for value in values)
