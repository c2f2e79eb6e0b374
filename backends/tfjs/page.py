"""A page: runs JavaScript in it, and tells where an op ran."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tfmatrix.core.compat import Literal

# The renderers of the WebGL contexts and WebGPU adapters that pages got in this process.
RENDERERS_USED: set[str] = set()


class PageError(Exception):
    """JavaScript threw an error, or a promise was rejected. It has the error's message."""


@dataclass(frozen=True)
class Ran:
    """Where an op ran, and what it gave. The counts leave out the fetching of its result."""

    device: Literal["webgl", "webgpu", "wasm", "cpu"]
    draws: int
    dispatches: int
    # How often data was read back from the GPU.
    reads: int
    value: Any = field(repr=False)


class Page:
    # So that a rule need not import it.
    Error = PageError

    def __init__(self, raw: Any) -> None:
        """`raw` is playwright's page."""
        self._raw = raw
        # What the page has written to its console. It is in the case's log too.
        self.console: list[str] = []
        raw.on("console", lambda message: self._log(message.text))
        raw.on("pageerror", lambda error: self._log(f"Uncaught {error.message}"))

    def __repr__(self) -> str:
        return "page"

    def evaluate(self, code: str, argument: Any = None) -> Any:
        """The value of an expression, or of a function of `argument`. A promise is awaited."""
        reply = self._raw.evaluate("it => tfmatrix.answer(...it)", [code, argument])
        RENDERERS_USED.update(reply["renderers"])
        if "error" in reply:
            raise PageError(reply["error"])
        return reply["value"]

    def execute(self, statements: str) -> None:
        """Runs statements, which may await. A name that is assigned without `const` stays."""
        self.evaluate(f"async () => {{ {statements}\n}}")

    def run(self, expression: str) -> Ran:
        """Evaluates an op, such as "tf.add(a, b)", and fetches its tensor as nested lists."""
        return Ran(**self.evaluate(f"tfmatrix.run(() => ({expression}))"))

    def add_script(self, path: Path) -> None:
        self._raw.add_script_tag(path=path)

    def close(self) -> None:
        self._raw.context.close()

    def _log(self, text: str) -> None:
        self.console.append(text)
        print(f"console: {text}", file=sys.stderr)
