"""The script that the doctor runs in the environment under examination.

It stands alone and works on Python 3.6. Each step is written down before it begins, so the last
line of the file names the one that crashed or hung.
"""

import sys

# Neither the doctor's modules nor the user's scripts may stand in for a library.
if __name__ == "__main__" and not getattr(sys.flags, "safe_path", False):
    del sys.path[0]

import ctypes
import faulthandler
import json
import os
import platform
import re
import traceback
from typing import Any, Dict, List

_DRIVER_LIBRARY = re.compile(
    r"/lib(?:cu(?:da|blas|dnn|fft|solver|sparse)|nvidia-ml|dxcore|d3d12|directml)[^/]*\.so[.\d]*$"
)
_FIRST_FUNCTIONS = {
    "libcudart": "cudaGetDevice",
    "libcublas": "cublasCreate_v2",
    "libcublasLt": "cublasLtCreate",
    "libcudnn": "cudnnGetVersion",
    "libcufft": "cufftCreate",
    "libcusolver": "cusolverDnCreate",
    "libcusparse": "cusparseCreate",
}
_EMULATOR_MARKER = "tfmatrix_emulated_driver"


def tell(**facts: Any) -> None:
    with open(sys.argv[1], "a", encoding="utf-8") as file:
        file.write(json.dumps(facts) + "\n")


def loaded_libraries() -> List[str]:
    if not os.path.exists("/proc/self/maps"):
        return []
    with open("/proc/self/maps", errors="replace") as maps:
        paths = {line.rstrip("\n").split(None, 5)[-1] for line in maps}
    return sorted(path for path in paths if _DRIVER_LIBRARY.search(path))


def tell_driver() -> None:
    libraries = {}
    for path in loaded_libraries():
        try:
            libraries[path] = ctypes.CDLL(path)
        except OSError:
            continue
    real = [each for each in libraries.values() if not hasattr(each, _EMULATOR_MARKER)]
    tell(libraries=list(libraries), emulated=len(real) < len(libraries))
    hollow = []
    for path, library in libraries.items():
        function = _FIRST_FUNCTIONS.get(os.path.basename(path).partition(".")[0])
        if function and not hasattr(library, function):
            hollow.append(f"{path} has no {function}")
    tell(hollow=hollow)
    for library in real:
        if hasattr(library, "cudnnGetVersion"):
            library.cudnnGetVersion.restype = ctypes.c_size_t
            tell(cudnn=library.cudnnGetVersion())


def nvml_problem() -> str:
    try:
        status = ctypes.CDLL("libnvidia-ml.so.1").nvmlInit_v2()
    except (OSError, AttributeError) as error:
        return str(error)
    return f"nvmlInit returns {status}" if status else ""


def registered_twice() -> List[str]:
    """The ops with two accelerator kernels for the same constraints."""
    from tensorflow.python.framework import kernels

    seen, twice = set(), set()
    for kernel in kernels.get_all_registered_kernels().kernel:
        if kernel.device_type in ("GPU", "DML"):
            constraints = frozenset(each.SerializeToString() for each in kernel.constraint)
            key = kernel.op, kernel.device_type, kernel.label, kernel.priority, constraints
            if key in seen:
                twice.add(kernel.op)
            seen.add(key)
    return sorted(twice)


def accelerators(devices: List[Any]) -> List[Any]:
    return [each for each in devices if not re.match("CPU|XLA_", each.device_type)]


def describe(config: Any, device: Any) -> Dict[str, str]:
    details: Any = getattr(config, "get_device_details", lambda _: {})(device)
    return {"name": device.name.partition(":")[2], "card": details.get("device_name", "")}


def multiply_on(tf: Any, device: str) -> None:
    with tf.device(device):
        square = tf.constant([[1.0, 2.0], [3.0, 4.0]])
        product = tf.matmul(square, square).numpy().tolist()
    if product != [[7, 10], [15, 22]]:
        raise ArithmeticError(f"[[1, 2], [3, 4]] squared came out as {product}")


def examine() -> None:
    tell(step="import")
    import tensorflow as tf

    tell(module=getattr(tf, "__file__", None) or "", version=getattr(tf, "__version__", ""))
    tell(built_with_cuda=tf.test.is_built_with_cuda(), registered_twice=registered_twice())
    tf.compat.v1.enable_eager_execution()
    config = tf.config.experimental

    tell(step="list")
    tell(physical=[describe(config, each) for each in accelerators(config.list_physical_devices())])
    tell_driver()
    if tf.test.is_built_with_cuda():
        tell(nvml=nvml_problem())

    tell(step="create")
    logical = [each.name for each in accelerators(config.list_logical_devices())]
    tell(logical=[name.partition("device:")[2] for name in logical])

    tf.config.set_soft_device_placement(False)
    for name in logical:
        tell(step="compute", device=name.partition("device:")[2])
        multiply_on(tf, name)


def main() -> None:
    faulthandler.enable()
    faulthandler.dump_traceback_later(float(sys.argv[2]), exit=True)
    tell(python=platform.python_version(), bits=8 * ctypes.sizeof(ctypes.c_void_p), path=sys.path)
    try:
        examine()
    except Exception as error:
        traceback.print_exc()
        tell(error=f"{type(error).__name__}: {error}")
    else:
        tell(step="done")
    sys.stdout.flush()
    sys.stderr.flush()
    # A broken driver can hang the interpreter's own exit.
    os._exit(0)


if __name__ == "__main__":
    main()
