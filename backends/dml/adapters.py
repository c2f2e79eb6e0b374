"""What the DirectML plugin and tensorflow-directml 1.15 have in common."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Sequence

from tfmatrix.api import Backend, Card, Discovery

_CREATED = re.compile(r"DirectML: creating device on adapter (\d+) \((.*)\)\s*$", re.MULTILINE)


class DirectML(Backend):
    vendor = "Microsoft"
    visibility_variable = "DML_VISIBLE_DEVICES"
    driver_libraries: tuple[str, ...] = ("libdxcore.so", "libd3d12.so")
    features = Backend.features | {"directml"}
    emulator = Path(__file__).with_name("emulator")
    machine = "faq"

    def driver_present(self) -> bool:
        from .discovery import driver_present

        return driver_present()

    def discover(self) -> Discovery:
        from .discovery import discover

        return discover()

    def cards_in_log(self, log: str, offered: Sequence[Card]) -> dict[int, Card]:
        # Devices are created in order, and each adapter is announced once.
        names = [name for _, name in dict.fromkeys(_CREATED.findall(log))]
        named = [[card for card in offered if card.name.strip() == name.strip()] for name in names]
        return {index: cards[0] for index, cards in enumerate(named) if len(cards) == 1}
