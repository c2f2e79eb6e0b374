import sys

import pytest
from support import cuda
from support.dml import SOURCES, Build

from tfmatrix.emulation.build import build_emulator


@pytest.fixture(scope="session")
def dml_builds(env_python, tmp_path_factory):
    emulator = build_emulator(SOURCES)
    with (
        Build("dml", env_python("dml"), tmp_path_factory.mktemp("dml"), emulator) as plugin,
        Build("dml1", env_python("dml1"), tmp_path_factory.mktemp("dml1"), emulator) as fork,
    ):
        yield {"dml": plugin, "dml1": fork}


@pytest.fixture(params=["dml", "dml1"])
def dml_build(dml_builds, request):
    return dml_builds[request.param]


@pytest.fixture(scope="session")
def cuda_driver(tmp_path_factory):
    emulator = build_emulator(cuda.SOURCES)
    with cuda.Driver("", sys.executable, tmp_path_factory.mktemp("driver"), emulator) as driver:
        yield driver


@pytest.fixture(scope="session")
def cuda_build(env_python, tmp_path_factory):
    emulator = build_emulator(cuda.SOURCES)
    with cuda.Build("cuda", env_python("cuda"), tmp_path_factory.mktemp("cuda"), emulator) as build:
        yield build
