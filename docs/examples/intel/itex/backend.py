"""Intel's extension for TensorFlow on the CPU: kernels of its own, and no device."""

from tfmatrix.api import Backend


class Itex(Backend):
    name = "itex"
    vendor = "Intel"
    distributions = ("intel-extension-for-tensorflow-lib", "intel-extension-for-tensorflow")
    op_prefixes = (*Backend.op_prefixes, "_ITEX")
    # The TensorFlow beneath it is the CUDA build, from which a real driver must be kept.
    driver_libraries = ("libcuda.so.1",)
