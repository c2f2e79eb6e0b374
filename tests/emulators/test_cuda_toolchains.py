"""The CUDA emulator under other compilers, and beneath other releases of TensorFlow."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.cuda import SOURCES, Build, gaps
from support.cuda_cases import CASES
from uv import find_uv_bin

from tfmatrix.emulation.build import FLAGS_VARIABLE, build_emulator
from tfmatrix.emulation.compiler import find_compiler

pytestmark = pytest.mark.slow
TESTS = [
    Path(__file__).with_name(f"test_cuda_{each}.py")
    for each in ("driver", "visibility", "ptx", "numbers")
]
ROWS = ["cuda-tf215", "cuda-tf217", "cuda-tf220", "cuda-tf221", "cuda-nightly"]
# It calls the recurrent API that cuDNN 9 removed.
LACKING = {"cuda-tf215": ["recurrent layers"]}


def passes_its_tests():
    command = [sys.executable, "-m", "pytest", "-q", "-m", "not slow", *TESTS]
    return subprocess.run(command).returncode == 0


def test_zig_stands_in_for_a_missing_compiler(env_python, monkeypatch, tmp_path):
    """With nothing on PATH that compiles, the ziglang wheel builds an emulator that is as good."""
    env_python("cuda")
    monkeypatch.setenv("TFMATRIX_CACHE", str(tmp_path / "a cache"))
    monkeypatch.delenv("CXX", raising=False)
    for name in ("c++", "g++", "clang++"):
        (tmp_path / name).symlink_to("/bin/false")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    assert Path(find_compiler()[0]).name == "zig"
    assert passes_its_tests()


def test_the_sanitizers_find_nothing(monkeypatch):
    """AddressSanitizer and UBSan end the process at their first finding."""
    monkeypatch.setenv(FLAGS_VARIABLE, "-fsanitize=address,undefined -fno-sanitize-recover=all")
    library = (build_emulator(SOURCES).folder / "libcuda.so.1").read_bytes()

    assert b"__asan_report" in library
    assert b"__ubsan_handle" in library
    assert passes_its_tests()


@pytest.mark.parametrize("row", ROWS)
def test_one_build_serves_every_release(env_python, tmp_path, row):
    """Each gets the CPU's numbers from its own kernels, and from Keras on two cards."""
    with Build("cuda", env_python(row), tmp_path, build_emulator(SOURCES)) as build:
        outcomes = {name: build.run("compare", name) for name in CASES}
        on_cpu = build.run("train", None, CUDA_VISIBLE_DEVICES="-1")
        on_cards = build.run("train", "ReductionToOneDevice")

    lacking = [name for name, outcome in outcomes.items() if gaps(outcome)]
    assert lacking == LACKING.get(row, [])
    assert [name for name, each in outcomes.items() if each.status and name not in lacking] == []
    assert gaps(on_cards) == []
    assert on_cards.value == pytest.approx(on_cpu.value, abs=1e-5)


def test_nvidias_own_libraries_do_not_get_in_the_way(env_python, tmp_path):
    """With the and-cuda extra installed, ours are still the ones that are loaded and run."""
    (installed,) = env_python("cuda").parent.parent.glob("lib/*/*/tensorflow-*.dist-info")
    wanted = f"tensorflow[and-cuda]=={installed.stem.partition('-')[2]}"
    folder = tmp_path / "and-cuda"
    subprocess.run([find_uv_bin(), "venv", "-p", env_python("cuda"), folder], check=True)
    subprocess.run([find_uv_bin(), "pip", "install", "-p", folder, wanted], check=True)
    assert list(folder.glob("lib/*/site-packages/nvidia/cublas/lib/libcublas.so.*"))

    with Build("cuda", folder / "bin" / "python", tmp_path, build_emulator(SOURCES)) as build:
        loaded = build.run("libraries_of_nvidia")
        outcomes = [build.run("compare", name) for name in CASES]
        outcomes.append(build.run("train", "NcclAllReduce"))

    assert loaded.value == []
    assert [(each.status, gaps(each)) for each in outcomes] == [(0, [])] * len(outcomes)
