"""Runs the real converter on each model of a folder, and writes what it said to verdicts.json."""

import json
import sys
from pathlib import Path

from tensorflowjs.converters import converter

MODELS, OUTPUT = map(Path, sys.argv[1:])
verdicts = {}
for model in sorted([*MODELS.glob("*/saved_model.pb"), *MODELS.glob("*.pb")]):
    is_graph = model.parent == MODELS
    model = model if is_graph else model.parent
    options = ["--input_format=tf_frozen_model", "--output_node_names=y"] if is_graph else []
    try:
        converter.convert([*options, str(model), str(OUTPUT / model.name)])
        verdicts[model.name] = ""
    except Exception as error:
        verdicts[model.name] = f"{type(error).__name__}: {error}"
(OUTPUT / "verdicts.json").write_text(json.dumps(verdicts))
