"""Checks a model for an environment that runs it only after a converter has rewritten it."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tfmatrix.backends.conversion import Conversion, Converter, FrozenModel, FrozenNode
from tfmatrix.backends.environment import Environment
from tfmatrix.core.record import HOST, NO_DTYPE
from tfmatrix.core.text import one_line, plural
from tfmatrix.probes.backend_call import call_backend
from tfmatrix.probes.model_check.verdicts import CANNOT_RUN, UNKNOWN_OP, ModelPlacement, NodeGroup
from tfmatrix.probes.query import run_probe
from tfmatrix.system.tool_packages import wheel_files

_WHOLE_MODEL = "the model"


def convert(
    model: Path,
    signatures: Sequence[str],
    environment: Environment,
    converter: Converter,
    freezer: Environment,
) -> tuple[ModelPlacement, Conversion]:
    """The placement has only the nodes that stop the model."""
    wheel = wheel_files(converter.requirement, sys.executable)
    settings = json.dumps(asdict(converter))
    fields = run_probe(freezer, "model_freeze", str(model), settings, *signatures)
    for name in ("frozen", "optimized", "initializers"):
        fields[name] = [FrozenNode(**node) for node in fields[name]]
    frozen = FrozenModel(**fields)
    conversion: Conversion = call_backend(environment, "judge_conversion", frozen, wheel)
    groups = [
        NodeGroup(verdict, each.op, NO_DTYPE, each.reason, each.nodes)
        for verdict, found in (
            (UNKNOWN_OP, conversion.refused),
            (CANNOT_RUN, conversion.cannot_run),
        )
        for each in found
    ]
    if frozen.error and not conversion.refused:
        reason = "TensorFlow cannot freeze it, as the converter must"
        groups.append(
            NodeGroup(UNKNOWN_OP, _WHOLE_MODEL, NO_DTYPE, reason, [str(model)], error=frozen.error)
        )
    packages = freezer.packages()
    builds = ", ".join(f"{name} {packages[name]}" for name in freezer.backend.builds(packages))
    notes = [
        f"The list of ops is that of {conversion.converter}. The model was frozen by {builds}.",
        *frozen.notes,
        *conversion.notes,
    ]
    if frozen.beyond_int32:
        names = one_line(", ".join(frozen.beyond_int32))
        count = plural(len(frozen.beyond_int32), "constant")
        notes.append(f"Narrowing to int32 changes the values of {count}: {names}")
    placement = ModelPlacement(environment.name, "", HOST, frozen.entry_points, notes, groups)
    return placement, conversion
