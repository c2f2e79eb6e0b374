"""Bisection of a sequence in which some members cannot be judged."""

from __future__ import annotations

from typing import Callable


def first_change(count: int, has_changed: Callable[[int, int], bool | None]) -> tuple[int, int]:
    """The last position found like the first, and the next that is not. The last one is not.

    `has_changed` gets a position and the number still in doubt, and gives None to step over it.
    All that lie between the two results were stepped over.
    """
    same, changed = 0, count - 1
    stepped_over: set[int] = set()
    while True:
        in_doubt = [at for at in range(same + 1, changed) if at not in stepped_over]
        if not in_doubt:
            return same, changed
        middle = in_doubt[len(in_doubt) // 2]
        verdict = has_changed(middle, len(in_doubt))
        if verdict is None:
            stepped_over.add(middle)
        elif verdict:
            changed = middle
        else:
            same = middle
