"""The script that asks a backend's driver for its cards, apart from TensorFlow."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from pathlib import Path

from tfmatrix.backends import load_backends

if __name__ == "__main__":
    name, folder, answer = sys.argv[1:]
    Path(answer).write_text(json.dumps(asdict(load_backends([folder])[name].discover())), "utf-8")
