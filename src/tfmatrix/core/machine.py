"""GPUs and emulated machines, and the text that describes a machine to an emulated driver."""

from __future__ import annotations

import hashlib
import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Mapping
from uuid import UUID

from tfmatrix.core.compat import TypedDict
from tfmatrix.core.errors import UserError

MACHINE_VARIABLE = "TFMATRIX_MACHINE"
# `Result.machine` of a case that ran on the GPU of Backend.discover_software.
SOFTWARE_RENDERER = "software renderer"
MIB = 1 << 20
VENDOR_IDS = {"nvidia": 0x10DE, "amd": 0x1002, "intel": 0x8086, "microsoft": 0x1414}


@dataclass(frozen=True)
class Card:
    """One physical GPU, real or emulated. Fields that its driver does not report are empty."""

    name: str
    memory: int = 0
    uuid: str = ""
    bus_id: str = ""
    luid: str = ""
    vendor: int = 0
    capability: str = ""
    multiprocessors: int = 0
    # The properties that only an emulator reads. docs/formats.md lists the keys.
    traits: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        physical = self.bus_id or self.luid
        return f"{self.name} [{physical}]" if physical else self.name

    @classmethod
    def from_matrix(cls, entry: Mapping[str, Any], position: int) -> Card:
        """Reads a GPU of matrix.yaml. A missing UUID or bus id is derived from its position."""
        traits = dict(entry)
        name = traits.pop("name")
        vendor = _vendor_id(traits.pop("vendor", "nvidia"))
        digest = hashlib.sha256(f"{position} {name}".encode()).digest()
        return cls(
            name=name,
            memory=traits.pop("memory_bytes", None) or traits.pop("memory_mib") * MIB,
            uuid=traits.pop("uuid", f"GPU-{UUID(bytes=digest[:16])}"),
            bus_id=traits.pop("bus_id", f"0000:{position + 1:02x}:00.0").lower(),
            luid=f"{position + 1:016x}",
            vendor=vendor,
            capability=traits.pop("capability", "8.6" if vendor == VENDOR_IDS["nvidia"] else ""),
            multiprocessors=traits.pop("multiprocessors", 68),
            traits=traits,
        )


def _vendor_id(vendor: str) -> int:
    """The PCI id of a vendor, or 0 for a name that our emulators do not know."""
    is_id = re.fullmatch(r"0x[0-9a-f]{1,4}", vendor.lower())
    return int(vendor, 16) if is_id else VENDOR_IDS.get(vendor.lower(), 0)


# tfmatrix.api.HOST: where an op ran if no GPU ran it. A CPU-only build has it in place of each GPU.
CPU_CARD = Card("host")


class DriverEntry(TypedDict, total=False):
    version: str
    # As cuDriverGetVersion gives it.
    cuda: int
    nvml: bool


class Fault(TypedDict, total=False):
    kind: str
    # The position of the GPU that fails. Without it, all do.
    card: int


class MachineEntry(TypedDict, total=False):
    """A machine as matrix.yaml gives it."""

    cards: list[dict[str, Any]]
    driver: DriverEntry
    faults: list[Fault]


@dataclass(frozen=True)
class Machine:
    """A named list of emulated GPUs, their driver, and the faults that the driver starts with."""

    name: str
    cards: tuple[Card, ...]
    driver: DriverEntry = field(default_factory=lambda: DriverEntry())
    faults: tuple[Fault, ...] = ()

    @classmethod
    def from_matrix(cls, name: str, entry: MachineEntry) -> Machine:
        cards = tuple(Card.from_matrix(card, at) for at, card in enumerate(entry["cards"]))
        return cls(name, cards, entry.get("driver", {}), tuple(entry.get("faults", ())))

    def first(self, count: int) -> Machine:
        """The same machine with only its first `count` GPUs."""
        faults = tuple(fault for fault in self.faults if fault.get("card", -1) < count)
        return replace(self, cards=self.cards[:count], faults=faults)

    def describe(self) -> str:
        """The value of TFMATRIX_MACHINE, which native/machine.h reads."""
        lines = [description_line("driver", self.driver)]
        for card in self.cards:
            fields = asdict(card)
            lines.append(description_line("card", {**fields.pop("traits"), **fields}))
        lines += [description_line("fault", fault) for fault in self.faults]
        return "\n".join(lines)


def description_line(kind: str, fields: Mapping[str, object]) -> str:
    parts = [f"{key}={_text(value)}" for key, value in fields.items()]
    for part in parts:
        if set(part) & set("\t\n\0"):
            raise UserError(f"a {kind} cannot have a tab, a line break or a NUL in {part!r}")
    return "\t".join([kind, *parts])


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{key}:{item}" for key, item in value.items())
    return str(int(value) if isinstance(value, bool) else value)


@dataclass(frozen=True)
class Discovery:
    """The GPUs that the real driver lists, after the user's CUDA_VISIBLE_DEVICES or its like."""

    driver_present: bool
    cards: tuple[Card, ...] = ()
    # For each GPU, the entry of the visibility variable that selects it.
    selectors: tuple[str, ...] = ()
    driver_version: str = ""
    # Why a driver that is present lists no GPU.
    problem: str = ""
    # Why the builds ignore a GPU by design, by its position in `cards`.
    ignored: Mapping[int, str] = field(default_factory=dict)

    def usable(self) -> Discovery:
        """Without the GPUs that the builds ignore."""
        if not self.ignored:
            return self
        kept = [at for at in range(len(self.cards)) if at not in self.ignored]
        return replace(
            self,
            cards=tuple(self.cards[at] for at in kept),
            selectors=tuple(self.selectors[at] for at in kept),
            problem="" if kept else "TensorFlow ignores every GPU that it lists",
            ignored={},
        )
