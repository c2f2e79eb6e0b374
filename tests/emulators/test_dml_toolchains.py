"""The DirectML emulator under the other ways of building it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.dml import SOURCES

from tfmatrix.emulation.build import FLAGS_VARIABLE, build_emulator
from tfmatrix.emulation.compiler import find_compiler

pytestmark = pytest.mark.slow
TESTS = [
    Path(__file__).with_name(f"test_dml_{each}.py") for each in ("numbers", "driver", "discovery")
]


def passes_its_tests():
    return subprocess.run([sys.executable, "-m", "pytest", "-q", *TESTS]).returncode == 0


def test_zig_stands_in_for_a_missing_compiler(env_python, monkeypatch, tmp_path):
    """With nothing on PATH that compiles, the ziglang wheel builds an emulator that is as good."""
    env_python("dml"), env_python("dml1")
    monkeypatch.setenv("TFMATRIX_CACHE", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    for name in ("c++", "g++", "clang++"):
        (tmp_path / name).symlink_to("/bin/false")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    assert Path(find_compiler()[0]).name == "zig"
    assert passes_its_tests()


def test_the_sanitizers_find_nothing(monkeypatch):
    """AddressSanitizer and UBSan end the process at their first finding."""
    monkeypatch.setenv(FLAGS_VARIABLE, "-fsanitize=address,undefined -fno-sanitize-recover=all")
    library = (build_emulator(SOURCES).folder / "libd3d12.so").read_bytes()

    assert b"__asan_report" in library
    assert b"__ubsan_handle" in library
    assert passes_its_tests()
