"""tox-uv's runner, extended so that an environment holds exactly what the matrix says, or fails.

It overrides only public members, and `check_tox` refuses a tox or tox-uv that lacks one of them.
"""

from __future__ import annotations

import copy
import glob
import json
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import tox_uv.plugin
from tox.config.loader.memory import MemoryLoader
from tox.execute.api import ExecuteInstance, ExecuteOptions
from tox.execute.local_sub_process import LocalSubProcessExecutor
from tox.execute.request import ExecuteRequest, StdinSource
from tox.execute.stream import SyncWrite
from tox.report import HandledError
from tox.tox_env.api import ToxEnvCreateArgs
from tox.tox_env.errors import Fail, Recreate
from tox.tox_env.python.pip.req_file import PythonDeps
from tox.tox_env.register import ToxEnvRegister
from tox.util.path import ensure_empty_dir

from tfmatrix.backends import Backend
from tfmatrix.core.errors import UserError
from tfmatrix.core.machine import MACHINE_VARIABLE
from tfmatrix.core.npm import is_npm
from tfmatrix.envs import locks
from tfmatrix.envs.creation import TOX_RECORD, check_platform, env_folder_in, is_ready_made
from tfmatrix.envs.early_records import record_install_failure, record_start
from tfmatrix.envs.npm_install import npm_tarballs, unpack
from tfmatrix.matrix.index import without_credentials
from tfmatrix.matrix.reading import Matrix, load_matrix
from tfmatrix.matrix.requirements import default_bounds, local_wheels, read_requirement
from tfmatrix.system.interpreters import find_python
from tfmatrix.system.storage import file_hash, progress
from tfmatrix.system.tool_packages import index_environ

if TYPE_CHECKING:
    from tox_uv._run import UvVenvRunner
else:
    # The class is in a private module, but its id in tox's register is documented.
    _register = ToxEnvRegister()
    tox_uv.plugin.tox_register_tox_env(_register)
    UvVenvRunner = _register.runner("uv-venv-runner")

# 1 installs hardware_packages even without a real driver, and 0 leaves them out even with one.
HARDWARE_VARIABLE = "TFMATRIX_HARDWARE_PACKAGES"
# The key of tox's core configuration that holds the arguments after `--`.
PYTEST_ARGUMENTS = "tfmatrix_pytest_arguments"
# The section of TOX_RECORD that holds an environment's `Contents`.
_SECTION = "tfmatrix"
_COMMANDS_WITHOUT_TESTS = ("exec", "e", "devenv", "d")

_load_once = lru_cache(maxsize=None)(load_matrix)


class Contents(TypedDict):
    """All that decides what is installed. An environment is reinstalled if any of it changes."""

    python: list[str]
    requirements: list[str]
    hardware: list[str]
    # The hash of each local wheel or tarball, by package.
    wheels: dict[str, str]
    index: str | None
    # Today's date for an unpinned build, such as a nightly.
    day: str


# tox stores the class's name in each environment, and reinstalls those that have another.
class MatrixRunner(UvVenvRunner):
    def __init__(self, create_args: ToxEnvCreateArgs) -> None:
        self._until_teardown = ExitStack()
        self._installer_variables: dict[str, str] = {}
        self._tarballs: dict[str, Path] | None = None
        self._is_set_up = False
        self._is_ready_made = False
        super().__init__(create_args)

    @staticmethod
    def id() -> str:
        return "tfmatrix"

    @classmethod
    def extract_base_python(cls, env_name: str) -> None:
        """Stops tox from reading the 2.15 of a name like cuda-2.15 as a version of Python."""

    def register_config(self) -> None:
        about = "install into a separate folder, so that the pinned environment stays"
        self.conf.add_config("candidate", bool, False, about)
        work_dir, name = self.core["work_dir"], self.conf.name
        folders = MemoryLoader(
            env_dir=env_folder_in(work_dir, name, self.conf["candidate"]),
            # Outside env_dir, since an environment that the user made is never written to.
            env_log_dir=work_dir / ".logs" / name,
            env_tmp_dir=work_dir / ".temporary" / name,
        )
        self.conf.loaders.append(folders)
        super().register_config()
        about = "added to deps on a computer that has the backend's real driver"
        self.conf.add_config("hardware_deps", list[str], [], about)
        self.conf.add_config("npm_deps", list[str], [], "npm packages, or their tarballs")

    def mark_active(self) -> None:
        """tox calls this for every selected environment before it sets up the first."""
        super().mark_active()
        self._record(record_start)

    def setup(self) -> None:
        if self._is_set_up:
            return
        try:
            self._set_up()
        except (UserError, OSError, Fail, HandledError) as error:
            self._record(record_install_failure, str(error))
            raise Fail(str(error)) from None
        except SystemExit:
            self._record(record_install_failure, "uv failed or was interrupted; see tox's output")
            raise
        self._is_set_up = True

    def teardown(self) -> None:
        self._until_teardown.close()
        super().teardown()

    def ensure_python_env(self) -> None:
        try:
            super().ensure_python_env()
        except Recreate:
            # tox is about to empty the folder, for a reason of its own.
            locks.wait_until_unused(self.env_dir)
            raise

    def env_version_spec(self) -> str:
        return str(self._interpreter)

    @property
    def installer(self) -> Any:
        return _Installer(super().installer, self._install_contents)

    @property
    def executor(self) -> LocalSubProcessExecutor:
        return _Executor(self.options.is_colored, self._request_to_run)

    @property
    def environment_variables(self) -> dict[str, str]:
        """The environment variables as tox logs them, with credentials masked.

        Only `_request_to_run` has the real values. If tox ever bypassed it, a login would fail
        rather than leak.
        """
        return {name: _masked(name, value) for name, value in self._real_variables().items()}

    def _real_variables(self) -> dict[str, str]:
        variables = {**super().environment_variables, **self._installer_variables}
        if self._is_ready_made:
            variables["PATH"] = os.pathsep.join([str(self.env_bin_dir()), variables["PATH"]])
        return variables

    def _request_to_run(self, logged: ExecuteRequest) -> ExecuteRequest:
        request = copy.copy(logged)
        request.env = {**logged.env, **self._real_variables()}
        if self._is_ready_made and request.allow is not None:
            programs = os.path.join(glob.escape(str(self.env_bin_dir())), "*")
            request.allow = [*request.allow, programs]
        return request

    def _record(self, write: Callable[..., None], *details: str) -> None:
        """Writes to the results folder, unless this command of tox runs no tests."""
        only_installs = getattr(self.options, "no_test", False)
        if only_installs or self.options.command in _COMMANDS_WITHOUT_TESTS:
            return
        # `setup` reports a bad matrix, and the harness a results folder that it cannot write.
        with suppress(UserError, OSError):
            row = self._matrix.row(self.name)
            write(row, *details, self.core[PYTEST_ARGUMENTS], self.conf["change_dir"])

    def _set_up(self) -> None:
        check_platform(self._matrix.row(self.name))
        self._is_ready_made = is_ready_made(self.env_dir)
        if self._is_ready_made:
            return
        with locks.setting_up(self.env_dir):
            self._remove_if_outdated()
            super().setup()
            skipped = getattr(self.options, "skip_env_install", False)
            if not skipped and self._installed() != self._wanted:
                raise _unsupported("did not let tfmatrix install the packages")
            locks.start_using(self.env_dir, self._until_teardown)

    def _remove_if_outdated(self) -> None:
        # Any change starts afresh, so that no file or dependency of another build is left.
        is_current = self._installed() == self._wanted and self.env_python().exists()
        is_moved = self._tox_record().get("ToxEnv", {}).get("name") != self.name
        if is_current and not is_moved and not self.conf["recreate"]:
            return
        made_by_tox = (self.env_dir / TOX_RECORD).exists()
        if not made_by_tox and any(self.env_dir.glob("*")):
            raise UserError(f"{self.env_dir} is not an environment that tox made; move it away")
        # A missing login, package or Python is reported before a working environment is removed.
        self._index_variables()
        self._npm_tarballs()
        progress(f"installing {self.name} with {self._interpreter}")
        if made_by_tox:
            locks.wait_until_unused(self.env_dir)
            ensure_empty_dir(self.env_dir)

    def _install_contents(self) -> None:
        wanted = self._wanted
        with self.cache.compare(wanted, _SECTION) as (is_installed, _):
            if is_installed:
                return
            # uv would otherwise reuse its cached copy of a rebuilt wheel with the same mtime.
            refresh = [f"--refresh-package={it}" for it in wanted["wheels"] if not is_npm(it)]
            lines = [it for it in (*wanted["requirements"], *wanted["hardware"]) if not is_npm(it)]
            lines += default_bounds(lines, self._backend)
            arguments = PythonDeps("\n".join(lines), self.core["tox_root"]).as_root_args
            command = self.installer.build_install_cmd([*refresh, *arguments])
            self._installer_variables = self._index_variables()
            try:
                self.execute(command, StdinSource.OFF, run_id="install_deps").assert_success()
            finally:
                self._installer_variables = {}
            for name, tarball in self._npm_tarballs().items():
                unpack(name, tarball, self.env_site_package_dir())

    def _npm_tarballs(self) -> dict[str, Path]:
        if self._tarballs is None:
            packages = filter(is_npm, self._wanted["requirements"])
            self._tarballs = npm_tarballs(packages, self.core["tox_root"])
        return self._tarballs

    @property
    def _matrix(self) -> Matrix:
        return _load_once(self.core["tox_root"] / self.core["matrix_file"])

    @property
    def _backend(self) -> Backend:
        return self._matrix.backends[self._matrix.row(self.name).backend]

    @cached_property
    def _interpreter(self) -> Path:
        base = self.conf["base_python"][0]
        return Path(base) if os.path.isabs(base) else find_python(base, self.uv)

    def _tox_record(self) -> Any:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.env_dir / TOX_RECORD).read_bytes()))
        return {}

    def _installed(self) -> Contents | None:
        installed: Contents | None = self._tox_record().get(_SECTION)
        return installed

    @cached_property
    def _wanted(self) -> Contents:
        lines = [*self.conf["deps"].lines(), *self._backend.harness_packages]
        requirements = self._requirements([*lines, *self.conf["npm_deps"]])
        hardware = self._requirements(self.conf["hardware_deps"])
        hardware = hardware if hardware and self._wants_hardware_packages() else []
        wheels = local_wheels(line for line in [*requirements, *hardware] if line[0] != "-")
        index = self._matrix.indexes.get(self.name)
        return {
            "python": self.conf["base_python"],
            "requirements": requirements,
            "hardware": hardware,
            "wheels": {name: file_hash(path) for name, path in wheels.items()},
            "index": index.url if index else None,
            "day": str(date.today()) if self._matrix.row(self.name).floating else "",
        }

    def _requirements(self, lines: Sequence[str]) -> list[str]:
        root = self.core["tox_root"]
        try:
            return [line if line[0] == "-" else read_requirement(line, root) for line in lines]
        except ValueError as error:
            raise UserError(str(error)) from None

    def _wants_hardware_packages(self) -> bool:
        asked = os.environ.get(HARDWARE_VARIABLE, "")
        if asked not in ("", "0", "1"):
            raise UserError(f"{HARDWARE_VARIABLE} is {asked!r}; set it to 1 or 0")
        if asked:
            return asked == "1"
        # Once installed they stay, since the next run may be offline.
        installed = self._installed()
        if installed and installed.get("hardware"):
            return True
        return MACHINE_VARIABLE not in os.environ and self._backend.driver_present()

    def _index_variables(self) -> dict[str, str]:
        for_uv = {name: value for name, value in index_environ().items() if name not in os.environ}
        index = self._matrix.indexes.get(self.name)
        return {**for_uv, **(index.variables() if index else {})}


class _Installer:
    """tox-uv's installer, except that `install_deps` installs what tox.ini lists under deps."""

    def __init__(self, installer: Any, install_deps: Callable[[], None]) -> None:
        self._installer = installer
        self._install_deps = install_deps

    def install(self, arguments: object, section: str, of_type: str) -> None:
        if isinstance(arguments, PythonDeps):
            self._install_deps()
        else:
            self._installer.install(arguments, section, of_type)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._installer, name)


class _Executor(LocalSubProcessExecutor):
    """Runs each command with the real credentials, while tox logs the masked ones."""

    def __init__(self, colored: bool, to_run: Callable[[ExecuteRequest], ExecuteRequest]) -> None:
        super().__init__(colored)
        self._to_run = to_run

    def build_instance(
        self, request: ExecuteRequest, options: ExecuteOptions, out: SyncWrite, err: SyncWrite
    ) -> ExecuteInstance:
        return super().build_instance(self._to_run(request), options, out, err)


def check_tox() -> None:
    """Raises if tox or tox-uv has renamed a member, since tox would then skip our override."""
    overrides = [name for name in vars(MatrixRunner) if not name.startswith("_")]
    missing = [name for name in overrides if not hasattr(UvVenvRunner, name)]
    if missing:
        raise _unsupported(f"has no {', '.join(missing)}, which tfmatrix overrides")


def _unsupported(what: str) -> HandledError:
    return HandledError(f"this release of tox or tox-uv {what}; upgrade tfmatrix or downgrade tox")


def _masked(name: str, value: str) -> str:
    return "***" if name.endswith(("_USERNAME", "_PASSWORD")) else without_credentials(value)
