"""The CUDA builds."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Callable, Sequence

from tfmatrix.api import Backend, Card, Discovery

_CREATED = re.compile(r"Created device \S*GPU:(\d+) with .*pci bus id: ([0-9a-fA-F:.]+)")


class Cuda(Backend):
    name = "cuda"
    vendor = "TensorFlow"
    device_type = "GPU"
    visibility_variable = "CUDA_VISIBLE_DEVICES"
    distributions = ("tensorflow", "tf-nightly")
    driver_libraries = ("libcuda.so.1",)
    features = Backend.features | {"cuda", "memory-gauge"}
    driver_parses_visibility = True
    emulator = Path(__file__).with_name("emulator")

    def wrong_build(self, tf: Any) -> str:
        return "" if tf.test.is_built_with_cuda() else "it was built without CUDA"

    def driver_present(self) -> bool:
        from .discovery import driver_present

        return driver_present()

    def discover(self) -> Discovery:
        from .discovery import discover

        return discover()

    def cards_in_log(self, log: str, offered: Sequence[Card]) -> dict[int, Card]:
        found = {}
        for index, bus_id in _CREATED.findall(log):
            # The slices of a MIG card share its bus id.
            cards = [card for card in offered if card.bus_id == bus_id.lower()]
            if len(cards) == 1:
                found[int(index)] = cards[0]
        return found

    def memory_gauge(self, card: Card) -> Callable[[], int]:
        from .gauge import memory_gauge

        return memory_gauge(card)
