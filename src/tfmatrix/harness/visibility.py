"""Rewrites a rule's visibility list for real cards, so that it never reaches a hidden one."""

from __future__ import annotations

import re
from typing import Sequence

from tfmatrix.harness.job import Undecidable

_ON_NO_MACHINE = "999"
_INDEX = re.compile(r"(\s*\+?0*)(\d+)(.*)", re.DOTALL)


def for_real_cards(text: str, selectors: Sequence[str], others_exist: bool) -> str:
    """Index n in `text` becomes `selectors[n]`, spelt as the rule spelt it."""
    if not text.strip() and others_exist:
        raise Undecidable("a machine with no other card, which an empty list could uncover")
    return ",".join(_entry(entry, selectors) for entry in text.split(","))


def _entry(entry: str, selectors: Sequence[str]) -> str:
    match = _INDEX.fullmatch(entry)
    if not match:
        if entry.startswith("GPU-") and any(each.startswith("MIG-") for each in selectors):
            raise Undecidable("whole cards: a card's UUID could uncover a slice that is hidden")
        return entry
    before, index, after = match.groups()
    selector = selectors[int(index)] if int(index) < len(selectors) else _ON_NO_MACHINE
    if (before or after) and not selector.isdigit():
        raise Undecidable("cards that were given by index")
    return before + selector + after
