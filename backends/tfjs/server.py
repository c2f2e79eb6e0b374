"""Serves a folder on loopback. From a file: address, the wasm backend cannot fetch its binary."""

from __future__ import annotations

import threading
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Iterator

_POLL_SECONDS = 0.05
_EMPTY_PAGE = b'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.partition("?")[0] != "/":
            super().do_GET()
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(_EMPTY_PAGE)

    def guess_type(self, path: Any) -> str:
        return "application/wasm" if str(path).endswith(".wasm") else super().guess_type(path)

    def end_headers(self) -> None:
        # A page may fetch from another of its browser's servers.
        origin = self.headers.get("Origin", "")
        if origin.rpartition(":")[0] == "http://127.0.0.1":
            self.send_header("Access-Control-Allow-Origin", origin)
        super().end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Gives the folder's URL, at which there is an empty page."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=[_POLL_SECONDS], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
