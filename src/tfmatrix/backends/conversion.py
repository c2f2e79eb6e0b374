"""What `tfmatrix check` tells and asks a backend that runs a model only after converting it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Sequence


@dataclass(frozen=True)
class Converter:
    # The converter's wheel. It is unpacked without its dependencies, and never imported.
    requirement: str
    # Each of its runs of Grappler, as the names of the optimisers.
    passes: Sequence[Sequence[str]]
    # Ops that it assigns to the CPU before the last run, so that Grappler fuses them.
    fused_on_cpu: Sequence[str] = ()
    # The environment whose TensorFlow freezes the model, in the place of the converter's own.
    frozen_in: str = "cpu"


@dataclass(frozen=True)
class FrozenNode:
    name: str
    op: str
    # Of its outputs.
    dtypes: Sequence[str] = ()
    # The ops of its control inputs.
    waits_for: Sequence[str] = ()


@dataclass
class FrozenModel:
    """A model with its functions inlined, its variables as constants, and no unused node."""

    entry_points: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    frozen: list[FrozenNode] = field(default_factory=list)
    # The same after Grappler.
    optimized: list[FrozenNode] = field(default_factory=list)
    # The nodes that make and fill its lookup tables. They run once, when the model is loaded.
    initializers: list[FrozenNode] = field(default_factory=list)
    # The constants that hold an integer which does not fit in 32 bits.
    beyond_int32: list[str] = field(default_factory=list)
    # Why it could not be frozen. `frozen` then has the nodes that are to blame, if any are known.
    error: str = ""


@dataclass
class OpSupport:
    op: str
    nodes: list[str]
    # The kernels that it runs as, and the backends that have all of them.
    kernels: list[str]
    backends: list[str]


@dataclass
class DtypeChange:
    dtype: str
    becomes: str
    nodes: list[str]


@dataclass
class Obstacle:
    """Nodes for which the converter refuses the model, or the converted model fails everywhere."""

    op: str
    reason: str
    nodes: list[str]


@dataclass
class Conversion:
    # Its name and version.
    converter: str
    backends: list[str]
    refused: list[Obstacle]
    cannot_run: list[Obstacle]
    ops: list[OpSupport]
    narrowed: list[DtypeChange]
    notes: list[str]

    def lacks(self, backend: str) -> list[str]:
        """The ops for which the backend has no kernel."""
        return [each.op for each in self.ops if backend not in each.backends]
