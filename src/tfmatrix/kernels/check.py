"""Checks a user's model against environments."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from tfmatrix.backends.conversion import Conversion
from tfmatrix.backends.environment import Environment
from tfmatrix.kernels.check_run import call_signatures
from tfmatrix.kernels.conversion import convert
from tfmatrix.kernels.environments import probe_each
from tfmatrix.probes.model_check.verdicts import (
    FALLBACK,
    UNKNOWN_OP,
    VERDICTS,
    ModelPlacement,
    NodeGroup,
)
from tfmatrix.probes.model_run.calls import Call, Request
from tfmatrix.probes.query import run_probe
from tfmatrix.system.storage import progress

SCHEMA = 1
_WORKING_FIELDS = ("step", "begun")


@dataclass
class ModelCheck(ModelPlacement):
    # Empty without --run.
    calls: list[Call]
    # Only for an environment that needs the model converted.
    conversion: Conversion | None = None

    @property
    def is_limited(self) -> bool:
        """Whether --strict has something against it."""
        conversion = self.conversion
        lacks = conversion and any(map(conversion.lacks, conversion.backends))
        return bool(self.count(FALLBACK) or self.strict_failures or lacks)

    @property
    def passed(self) -> bool:
        return self.runs and all(call.passed for call in self.calls)

    @property
    def not_called(self) -> list[str]:
        called = {call.signature for call in self.calls}
        return [name for name in self.entry_points if name not in called]


def check_model(
    model: Path,
    environments: Sequence[Environment],
    request: Request | None = None,
    signatures: Sequence[str] = (),
    freezers: Mapping[str, Environment] | None = None,
) -> list[ModelCheck]:
    """Places the model, and with a request also calls it.

    `signatures` are to be converted. `freezers` has the environments that converters name.
    """
    doing = "placing and running" if request else "placing"
    progress(f"{doing} the model in {', '.join(each.name for each in environments)}")

    def check_in(environment: Environment) -> ModelCheck:
        converter = environment.converter()
        if converter is None:
            return _check_in(model, request, environment)
        freezer = (freezers or {})[converter.frozen_in]
        placement, conversion = convert(model, signatures, environment, converter, freezer)
        return ModelCheck(**vars(placement), calls=[], conversion=conversion)

    return probe_each(environments, check_in)


def as_json(model: Path, checks: Sequence[ModelCheck]) -> str:
    environments = [
        {
            "runs": check.passed,
            "counts": {verdict: check.count(verdict) for verdict in VERDICTS},
            **asdict(check),
            "conversion": _conversion_json(check),
            "placeable": check.runs,
            "calls": [
                {name: value for name, value in asdict(call).items() if name not in _WORKING_FIELDS}
                for call in check.calls
            ],
            "not_called": check.not_called,
        }
        for check in checks
    ]
    document = {"schema": SCHEMA, "model": str(model), "environments": environments}
    return json.dumps(document, indent=1) + "\n"


def _conversion_json(check: ModelCheck) -> dict[str, object] | None:
    conversion = check.conversion
    if conversion is None:
        return None
    backends = {
        name: {"runs": check.runs and not conversion.lacks(name), "lacks": conversion.lacks(name)}
        for name in conversion.backends
    }
    return {
        "converter": conversion.converter,
        "accepted": not check.count(UNKNOWN_OP),
        "backends": backends,
        "ops": list(map(asdict, conversion.ops)),
        "narrowed": list(map(asdict, conversion.narrowed)),
    }


def _check_in(model: Path, request: Request | None, environment: Environment) -> ModelCheck:
    fields = run_probe(environment, "model_check", str(model))
    groups = [NodeGroup(**group) for group in fields.pop("groups")]
    calls = call_signatures(request, environment) if request else []
    return ModelCheck(**{**fields, "env": environment.name, "groups": groups, "calls": calls})
