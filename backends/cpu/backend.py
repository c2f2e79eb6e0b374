"""The CPU-only builds."""

from __future__ import annotations

from typing import Any

from tfmatrix.api import Backend


class Cpu(Backend):
    name = "cpu"
    vendor = "TensorFlow"
    distributions = ("tensorflow-cpu", "tf-nightly-cpu")

    def wrong_build(self, tf: Any) -> str:
        return "it was built with CUDA" if tf.test.is_built_with_cuda() else ""
