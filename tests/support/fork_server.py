"""Runs beside a build, on Python 3.7 too: reads jobs, and forks for each."""

import importlib
import json
import os
import resource
import signal
import sys
import traceback
from pathlib import Path

from tfmatrix.backends import load_backends

LIMIT_SECONDS = 180


def do(job, arguments, environ, folder):
    signal.alarm(LIMIT_SECONDS)
    os.environ.update(environ)
    with Path(folder, "log").open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    try:
        finish_import()
        function = getattr(importlib.import_module(jobs), job)
        Path(folder, "value").write_text(json.dumps(function(*arguments)))
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
backend, jobs = sys.argv[1:]
finish_import = load_backends()[backend].import_before_fork() if backend else lambda: None
for line in sys.stdin:
    if os.fork() == 0:
        do(*json.loads(line))
    status = os.wait()[1]
    print(-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status), flush=True)
