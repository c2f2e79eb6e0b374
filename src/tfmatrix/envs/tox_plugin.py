"""The hooks that toxfile.py hands to tox."""

from __future__ import annotations

import signal
import sys
from pathlib import Path

from tox.config.sets import ConfigSet
from tox.plugin import impl
from tox.tox_env.register import ToxEnvRegister

from tfmatrix.envs.tox_runner import MatrixRunner
from tfmatrix.storage import PACKAGE

__all__ = ["tox_add_core_config", "tox_register_tox_env"]


@impl
def tox_register_tox_env(register: ToxEnvRegister) -> None:
    register.add_run_env(MatrixRunner)


@impl
def tox_add_core_config(core_conf: ConfigSet) -> None:
    # The last tox for Python 3.10 would die of it, and leave the suite running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    core_conf.add_config("matrix_file", Path, Path("matrix.yaml"), "what tox.ini is derived from")
    core_conf.add_constant("tfmatrix_package", "the folder of the tfmatrix package", PACKAGE)
    core_conf.add_constant("tfmatrix_python", "the Python that reads the matrix", sys.executable)
