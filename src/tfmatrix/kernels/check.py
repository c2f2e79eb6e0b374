"""Checks a user's model against environments."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Sequence

from tfmatrix.envs.environment import Environment
from tfmatrix.kernels.asking import AT_ONCE, ask
from tfmatrix.kernels.verdicts import VERDICTS, Group, Outcome
from tfmatrix.storage import progress

SCHEMA = 1


def check_model(model: Path, environments: Sequence[Environment]) -> list[Outcome]:
    progress(f"placing the model in {', '.join(each.name for each in environments)}")
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(partial(_check_in, model), environments))


def as_json(model: Path, outcomes: Sequence[Outcome]) -> str:
    environments = [
        {
            "runs": outcome.runs,
            "counts": {verdict: outcome.count(verdict) for verdict in VERDICTS},
            **asdict(outcome),
        }
        for outcome in outcomes
    ]
    document = {"schema": SCHEMA, "model": str(model), "environments": environments}
    return json.dumps(document, indent=1) + "\n"


def _check_in(model: Path, environment: Environment) -> Outcome:
    fields = ask(environment, "check_model", str(model))
    groups = [Group(**group) for group in fields.pop("groups")]
    return Outcome(environment.name, groups=groups, **fields)
