"""What is wrong with the installed packages, up to the end of `import tensorflow`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator

from tfmatrix.envs.doctor import pip_commands as pip
from tfmatrix.envs.doctor.diagnosis import Finding
from tfmatrix.envs.doctor.examination import Examination
from tfmatrix.envs.doctor.failure import how_it_failed
from tfmatrix.envs.packages import installed_packages
from tfmatrix.report.text import counted

PLUGIN = "tensorflow-directml-plugin"
# Every release of the plugin was built against this one, the last with GPUs on native Windows.
_PLUGIN_CORE = "tensorflow-cpu==2.10.0"
_WITH_CUDA = ("tensorflow", "tensorflow-gpu", "tf-nightly")
# Each of these owns the folder `tensorflow`.
_CORES = (*_WITH_CUDA, "tensorflow-cpu", "tf-nightly-cpu", "tensorflow-directml", "tensorflow-rocm")
_DIRECTML_PYTHONS = {PLUGIN: ((3, 7), (3, 10)), "tensorflow-directml": ((3, 6), (3, 7))}


def install_findings(seen: Examination) -> list[Finding]:
    checks = (_absent, _shadowed, _overwritten, _gutted, _plugin, _numpy, _protobuf, _processor)
    findings = [finding for check in checks for finding in check(seen)]
    if seen.step == "import" and not any(finding.is_problem for finding in findings):
        findings.append(_unexplained(seen))
    return findings


def release(version: str) -> tuple[int, ...]:
    """The first two numbers."""
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def directml_advice(seen: Examination) -> str:
    """How this Python gets DirectML, or why it cannot."""
    python = release(seen.python)
    fitting = [name for name, (low, high) in _DIRECTML_PYTHONS.items() if low <= python <= high]
    wheels = ", ".join(
        f"{name} for Python {low[0]}.{low[1]} to {high[0]}.{high[1]}"
        for name, (low, high) in _DIRECTML_PYTHONS.items()
    )
    if not fitting:
        return f"DirectML has no wheel for Python {seen.python}. There is {wheels}."
    return f"For DirectML this Python can have {' or '.join(fitting)}. There is {wheels}."


def cores(seen: Examination) -> list[str]:
    return [name for name in _CORES if name in seen.packages]


def _pinned(seen: Examination, name: str) -> str:
    return f"{name}=={seen.packages[name]}"


def _absent(seen: Examination) -> Iterator[Finding]:
    if cores(seen) or not (seen.error.endswith("named 'tensorflow'") or seen.module == ""):
        return
    if seen.bits != 64:
        fix = "use a 64-bit Python: TensorFlow has no 32-bit wheel"
    elif PLUGIN in seen.packages:
        fix = pip.install(seen, _PLUGIN_CORE, "numpy<2")
    else:
        fix = f"{pip.install(seen, 'tensorflow[and-cuda]')}\n{directml_advice(seen)}"
    yield Finding("not-installed", "TensorFlow is not installed for this Python.", fix)


def _shadowed(seen: Examination) -> Iterator[Finding]:
    """A script or folder of the user's that is imported in TensorFlow's place."""
    for entry in [Path(), *map(Path, seen.path)]:
        if not cores(seen) or set(installed_packages([entry])) & set(_CORES):
            return
        for name in ("tensorflow.py", "tensorflow/__init__.py"):
            if (entry / name).is_file():
                who = "A script in this folder" if entry == Path() else "Python"
                yield Finding(
                    "shadowed",
                    f"{who} imports {(entry / name).absolute()} as `tensorflow`.",
                    "rename it, or take its folder off the module path",
                )


def _overwritten(seen: Examination) -> Iterator[Finding]:
    installed = cores(seen)
    if len(installed) > 1 and PLUGIN not in seen.packages:
        cause = f"{' and '.join(installed)} are installed together, and overwrite each other."
        if seen.version:
            cause += (
                f" What is left was built {'with' if seen.built_with_cuda else 'without'} CUDA."
            )
        fix = pip.replace(seen, installed, _pinned(seen, installed[0]))
        yield Finding("several-builds", cause, fix)


def _gutted(seen: Examination) -> Iterator[Finding]:
    installed = cores(seen)
    if installed and (seen.module == "" or seen.error.endswith("named 'tensorflow'")):
        yield Finding(
            "files-removed",
            f"{installed[0]} is listed as installed, but its files are gone. Uninstalling another "
            "TensorFlow wheel does that, since they share one folder.",
            pip.install(seen, "--force-reinstall", "--no-deps", _pinned(seen, installed[0])),
            seen.error,
        )


def _plugin(seen: Examination) -> Iterator[Finding]:
    twice = seen.logged("platform is already registered with name")
    if twice:
        copies = [str(path) for entry in seen.path for path in _plugin_files(Path(entry))]
        yield Finding(
            "plugin-twice",
            "A device plugin is loaded twice, which aborts the import. An update in place or a "
            "second site-packages folder leaves such a copy.",
            "keep one of these files, or make a new environment:\n" + "\n".join(copies),
            twice,
        )
    if PLUGIN not in seen.packages:
        return
    installed = cores(seen)
    fix = pip.replace(seen, installed, _PLUGIN_CORE, "numpy<2")
    with_cuda = [name for name in installed if name in _WITH_CUDA]
    other = [name for name in installed if release(seen.packages[name]) != release(_PLUGIN_CORE)]
    if other:
        yield Finding(
            "plugin-version",
            f"The DirectML plugin works with TensorFlow 2.10 only, and this is {other[0]} "
            f"{seen.packages[other[0]]}. The error may blame a plugin file that exists.",
            fix,
            seen.logged("Error: .*tfdml_plugin"),
        )
    elif seen.built_with_cuda or with_cuda:
        ops = seen.registered_twice
        yield Finding(
            "plugin-with-cuda",
            "The DirectML plugin is installed beside the CUDA build. Both register GPU kernels, "
            "so on an adapter ops fail with `Multiple OpKernel registrations match NodeDef`.",
            fix,
            f"{counted(len(ops), 'op')} registered twice: {', '.join(ops[:5])} ..." if ops else "",
        )


def _plugin_files(site: Path) -> list[Path]:
    return sorted(path for path in site.glob("tensorflow-plugins/*") if path.is_file())


def _numpy(seen: Examination) -> Iterator[Finding]:
    evidence = seen.logged(r"_ARRAY_API not found|compiled using NumPy 1\.x|in the NumPy 2\.0")
    if evidence:
        version = seen.packages.get("numpy", "2")
        cause = f"This TensorFlow, or a package it imports, needs NumPy 1, and has NumPy {version}."
        yield Finding("numpy-2", cause, pip.install(seen, "numpy<2"), evidence)


def _protobuf(seen: Examination) -> Iterator[Finding]:
    version = seen.packages.get("protobuf", "")
    too_new = seen.logged("Descriptors cannot (not )?be created directly")
    if too_new:
        cause = f"protobuf {version} is too new for this TensorFlow."
        yield Finding("protobuf-new", cause, pip.install(seen, "protobuf<3.20"), too_new)
    too_old = seen.logged(
        r"Error: .*(name '(runtime_version|builder)' from 'google|incompatible Protobuf Gencode)"
    )
    if too_old:
        cause = f"protobuf {version} is too old for this TensorFlow."
        fix = pip.install(seen, "--upgrade", "protobuf", *(_pinned(seen, n) for n in cores(seen)))
        yield Finding("protobuf-old", cause, fix, too_old)


def _processor(seen: Examination) -> Iterator[Finding]:
    evidence = seen.logged("Illegal instruction|compiled to use .* but these aren't available")
    if evidence:
        yield Finding(
            "processor",
            "This build uses instructions that the processor lacks, most likely AVX.",
            "in a virtual machine pass the host's CPU through; else build TensorFlow without them",
            evidence,
        )


def _unexplained(seen: Examination) -> Finding:
    what, evidence = how_it_failed(seen)
    missing = re.search(r"No module named '(\w+)", seen.error)
    builds = [_pinned(seen, name) for name in cores(seen)] or ["tensorflow"]
    if missing and missing.group(1) != "tensorflow":
        cause = f"`import tensorflow` needs the module {missing.group(1)}, which is not installed."
        return Finding("missing-dependency", cause, pip.install(seen, *builds), evidence)
    fix = pip.install(seen, "--force-reinstall", *builds)
    if seen.hung:
        fix = f"if the disk is only slow, allow more time with --timeout; else\n{fix}"
    return Finding("import-fails", f"`import tensorflow` {what}.", fix, evidence)
