"""Calls each converted model on each backend, and writes its output or error to outputs.json."""

import json
import sys
from pathlib import Path

from tfmatrix.backends import load_backends
from tfmatrix.harness.common.run_context import EMULATOR

load_backends()
from tfmatrix_backends.tfjs.browser import Browser  # noqa: E402
from tfmatrix_backends.tfjs.kernels import BACKENDS  # noqa: E402
from tfmatrix_backends.tfjs.page import PageError  # noqa: E402

MODELS, CONVERTED = map(Path, sys.argv[1:])
CALL = """async ([url, {input, dtype}]) => {
  const model = await tf.loadGraphModel(url);
  return [...await (await model.executeAsync(tf.tensor(input, undefined, dtype))).data()];
}"""

outputs = {}
with Browser(EMULATOR) as browser:
    url = browser.serve(CONVERTED)
    for backend in BACKENDS:
        page = browser.open(backend)
        for name in (it.parent.name for it in CONVERTED.glob("*/model.json")):
            example = json.loads((MODELS / f"{name}.json").read_text())
            try:
                output = page.evaluate(CALL, [f"{url}{name}/model.json", example])
            except PageError as error:
                output = str(error)
            outputs.setdefault(name, {})[backend] = output
        browser.close_pages()
(CONVERTED / "outputs.json").write_text(json.dumps(outputs))
