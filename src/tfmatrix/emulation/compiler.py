"""Finds a C++ compiler: the user's, the system's, or the one in the `ziglang` wheel."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess

from tfmatrix.errors import UserError
from tfmatrix.helpers import helper_packages

_PROBE = b"#include <charconv>\n#include <optional>\nint main() {}\n"


def find_compiler() -> list[str]:
    chosen = shlex.split(os.environ.get("CXX", ""))
    if chosen:
        if not _compiles_cxx17(chosen):
            raise UserError(f"CXX is {os.environ['CXX']!r}, which cannot compile C++17")
        return chosen
    for name in ("c++", "g++", "clang++"):
        if _compiles_cxx17([name]):
            return [name]
    zig = helper_packages("zig", ["ziglang>=0.15,<0.18"]) / "ziglang" / "zig"
    # Zig's own C++ headers warn about themselves.
    return [str(zig), "c++", "-Wno-nullability-completeness"]


def _compiles_cxx17(compiler: list[str]) -> bool:
    if shutil.which(compiler[0]) is None:
        return False
    command = [*compiler, "-std=c++17", "-x", "c++", "-E", "-"]
    return subprocess.run(command, input=_PROBE, capture_output=True).returncode == 0
