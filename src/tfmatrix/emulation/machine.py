"""Cards and machines, and the text in which an emulated driver is told about them."""

from __future__ import annotations

import hashlib
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Mapping
from uuid import UUID

from tfmatrix.errors import UserError

MACHINE_VARIABLE = "TFMATRIX_MACHINE"
MIB = 1 << 20
VENDOR_IDS = {"nvidia": 0x10DE, "amd": 0x1002, "intel": 0x8086, "microsoft": 0x1414}


@dataclass(frozen=True)
class Card:
    """One physical card, real or emulated. Fields that its driver does not report are empty."""

    name: str
    memory: int = 0
    uuid: str = ""
    bus_id: str = ""
    luid: str = ""
    vendor: int = 0
    capability: str = ""
    multiprocessors: int = 0
    # What only an emulator reads; docs/formats.md lists the keys.
    traits: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        physical = self.bus_id or self.luid
        return f"{self.name} [{physical}]" if physical else self.name

    @classmethod
    def from_matrix(cls, entry: Mapping[str, Any], position: int) -> Card:
        """Reads a card of matrix.yaml, and gives it whatever identity it leaves out."""
        traits = dict(entry)
        name = traits.pop("name")
        vendor = traits.pop("vendor", "nvidia")
        digest = hashlib.sha256(f"{position} {name}".encode()).digest()
        return cls(
            name=name,
            memory=traits.pop("memory_bytes", None) or traits.pop("memory_mib") * MIB,
            uuid=traits.pop("uuid", f"GPU-{UUID(bytes=digest[:16])}"),
            bus_id=traits.pop("bus_id", f"0000:{position + 1:02x}:00.0").lower(),
            luid=f"{position + 1:016x}",
            vendor=VENDOR_IDS[vendor],
            capability=traits.pop("capability", "8.6" if vendor == "nvidia" else ""),
            multiprocessors=traits.pop("multiprocessors", 68),
            traits=traits,
        )


# Where work ran when no card did it. It also stands in for the cards of a build that has none.
THE_HOST = Card("host")


@dataclass(frozen=True)
class Machine:
    """A named list of emulated cards, their driver, and the faults it starts with."""

    name: str
    cards: tuple[Card, ...]
    driver: Mapping[str, Any] = field(default_factory=dict)
    faults: tuple[Mapping[str, Any], ...] = ()

    @classmethod
    def from_matrix(cls, name: str, entry: Mapping[str, Any]) -> Machine:
        cards = tuple(Card.from_matrix(card, at) for at, card in enumerate(entry["cards"]))
        return cls(name, cards, entry.get("driver", {}), tuple(entry.get("faults", ())))

    def first(self, count: int) -> Machine:
        """The same machine with its later cards taken out."""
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


def description_line(kind: str, fields: Mapping[str, Any]) -> str:
    parts = [f"{key}={_text(value)}" for key, value in fields.items()]
    for part in parts:
        if set(part) & set("\t\n\0"):
            raise UserError(f"a {kind} cannot have a tab, a line break or a NUL in {part!r}")
    return "\t".join([kind, *parts])


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{key}:{item}" for key, item in value.items())
    return str(int(value) if isinstance(value, bool) else value)


@dataclass(frozen=True)
class Discovery:
    """What the system's own driver says, under the user's visibility variable."""

    driver_present: bool
    cards: tuple[Card, ...] = ()
    # For each card, the entry of the visibility variable that selects it.
    selectors: tuple[str, ...] = ()
    driver_version: str = ""
    # Why a driver that is present gave no card.
    problem: str = ""
