"""What `backend.run()` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable

from tfmatrix.core.machine import Card


@dataclass(frozen=True)
class OpResult:
    """Where an op ran, and what it gave."""

    # Such as "GPU:0", from the partition graphs or the eager log.
    device: str
    # For each op type in the program, the devices that ran one.
    placed: dict[str, list[str]] = field(repr=False)
    _value: Callable[[], Any] = field(repr=False)
    _card: Callable[[], Card] = field(repr=False)

    @property
    def value(self) -> Any:
        return self._value()

    @property
    def card(self) -> Card:
        """The physical GPU that ran the op, or HOST."""
        return self._card()
