"""What the DirectML plugin and tensorflow-directml 1.15 have in common."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator, Sequence

from tfmatrix.api import Backend, Card, Discovery, Examination, Finding

from . import diagnosis, discovery

_CREATED = re.compile(r"DirectML: creating device on adapter (\d+) \((.*)\)\s*$", re.MULTILINE)

# DirectML's reference does not say what these operators give for such inputs. Where it gives a
# formula, as for a sum or a softmax, IEEE 754 decides and the edge is judged.
_UNSPECIFIED_EDGES = {
    "nan": r"\b(?:ELEMENT_WISE_(?:MAX|MIN|CLIP|SIGN|POW)|ACTIVATION_RELU|REDUCE:(?:MAX|MIN)"
    r"|MAX_POOLING\w*)\b",
    "nan_to_bool": r"\bCAST\b",
    "zeros": r"\bELEMENT_WISE_(?:POW|ATAN_YX)\b",
    "infinities": r"\bELEMENT_WISE_(?:POW|ATAN_YX|MODULUS_\w+)\b",
    "index_out_of_range": r"\b(?:GATHER|SCATTER)\w*",
}


class DirectML(Backend):
    vendor = "Microsoft"
    visibility_variable = "DML_VISIBLE_DEVICES"
    library_variables: tuple[str, ...] = ("TF_DIRECTML_PATH",)
    driver_libraries: tuple[str, ...] = discovery.LIBRARIES
    features = Backend.features | {"directml"}
    modelled_kernels = r"[^+]+"
    unspecified_edges = _UNSPECIFIED_EDGES
    emulator = Path(__file__).with_name("emulator")
    machine = "faq"

    def driver_present(self) -> bool:
        return discovery.driver_present()

    def discover(self) -> Discovery:
        return discovery.discover()

    def cards_in_log(self, log: str, offered: Sequence[Card]) -> dict[int, Card]:
        # Devices are created in order, and each adapter is announced once.
        names = [name for _, name in dict.fromkeys(_CREATED.findall(log))]
        named = [[card for card in offered if card.name.strip() == name.strip()] for name in names]
        return {index: cards[0] for index, cards in enumerate(named) if len(cards) == 1}

    def diagnose(self, seen: Examination) -> Iterator[Finding]:
        if seen.backend is self and seen.imported:
            yield from diagnosis.driver_findings(seen)

    def install_advice(self, seen: Examination) -> str:
        return diagnosis.install_advice(seen)
