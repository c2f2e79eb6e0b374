"""A headless Chromium, which opens fresh pages that have loaded the installed TensorFlow.js."""

from __future__ import annotations

import importlib
import json
import sysconfig
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Iterable, Mapping

from tfmatrix.core.errors import UserError
from tfmatrix.core.npm import NPM_FOLDER
from tfmatrix.harness.common.job import BrokenInstall, NotApplicable, Undecidable
from tfmatrix.harness.common.run_context import REAL_DRIVER, Driver

from .chromium import chromium_flags, chromium_path, is_software
from .page import Page
from .server import serving

# The bundle that a page loads of each package. The first has the cpu and webgl backends.
SCRIPTS = {
    "@tensorflow/tfjs": "dist/tf.min.js",
    "@tensorflow/tfjs-backend-wasm": "dist/tf-backend-wasm.min.js",
    "@tensorflow/tfjs-backend-webgpu": "dist/tf-backend-webgpu.min.js",
}
_PACKAGE_OF = {name.rpartition("-")[2]: name for name in list(SCRIPTS)[1:]}
_WITHOUT = ("webgl", "webgl2", "fast-webgl", "webgpu", "wasm")
_PACKAGES = Path(sysconfig.get_paths()["purelib"], NPM_FOLDER)
_HERE = Path(__file__).parent


class Browser:
    """The type of the `browser` fixture. Elsewhere, use it in a `with` statement."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._until_closed = ExitStack()
        self._pages: list[Page] = []

    def __repr__(self) -> str:
        return "browser"

    def __enter__(self) -> Browser:
        # Not at the top: the tool's Python loads every backend, and has no playwright.
        api = importlib.import_module("playwright.sync_api")
        path = chromium_path()
        with ExitStack() as stack:
            playwright = stack.enter_context(api.sync_playwright())
            try:
                self._chromium = playwright.chromium.launch(
                    executable_path=path, args=chromium_flags(self._driver)
                )
            except api.Error as error:
                said = [line for line in error.message.splitlines() if "[err]" in line]
                cause = (said or error.message.splitlines())[0].rpartition("[err]")[2].strip()
                raise UserError(f"{path} does not start: {cause}") from None
            stack.callback(self._chromium.close)
            self._url = stack.enter_context(serving(_PACKAGES))
            self._until_closed = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._until_closed.close()

    def serve(self, folder: Path) -> str:
        """Lets pages fetch the files of a folder. Gives its URL, which ends in a slash."""
        return self._until_closed.enter_context(serving(folder))

    def renderer(self) -> str:
        """The name of what WebGL renders with. Empty if there is no WebGL."""
        return str(self._empty_page().evaluate("tfmatrix.useWebgl()"))

    def has(self, backend: str) -> bool:
        """Whether the row installs the package of one of TensorFlow.js's backends."""
        return (_PACKAGES / _PACKAGE_OF.get(backend, "")).is_dir()

    def require_installed(self, backend: str) -> None:
        if not self.has(backend):
            raise NotApplicable(f"the row does not install {_PACKAGE_OF[backend]}")

    def open(
        self,
        backend: str | None = None,
        flags: Mapping[str, Any] | None = None,
        without: Iterable[str] = (),
        texture_limit: int = 0,
        needs: Iterable[str] = (),
        keep: bool = False,
        url_flags: Mapping[str, Any] | None = None,
    ) -> Page:
        """A fresh page on that backend. With None, TensorFlow.js has yet to choose one.

        `flags` are for tf.env(). `without` and `texture_limit` make the browser look like a lesser
        one. `needs` names further backends that must be able to start. With `keep`, the page
        outlasts `close_pages`. `url_flags` are in the page's address, as ?tfjsflags=NAME:VALUE.
        """
        lacking = list(without)
        if set(lacking) - set(_WITHOUT):
            raise ValueError(f"`without` takes a list of {', '.join(_WITHOUT)}, not {without!r}")
        page = self._empty_page({"without": lacking, "textureLimit": texture_limit}, url_flags)
        self._pages += [] if keep else [page]
        for name in filter(None, (backend, *needs)):
            self._require(page, name)
        for package, script in SCRIPTS.items():
            if (_PACKAGES / package).is_dir():
                problem = page.evaluate("tfmatrix.load", f"{package}/{script}")
                if problem:
                    raise BrokenInstall(f"{package}/{script} cannot be loaded: {problem}")
        if not page.evaluate("typeof globalThis.tf?.setBackend === 'function'"):
            raise BrokenInstall(f"{next(iter(SCRIPTS))} is missing, or does not define `tf`")
        for flag in (flags or {}).items():
            page.evaluate("([name, value]) => tf.env().set(name, value)", list(flag))
        if backend:
            started = page.evaluate("name => tf.setBackend(name)", backend)
            assert started, f"tf.setBackend('{backend}') failed, although the browser can run it"
        return page

    def close_pages(self) -> None:
        while self._pages:
            self._pages.pop().close()

    def _empty_page(
        self, limits: Mapping[str, Any] | None = None, flags: Mapping[str, Any] | None = None
    ) -> Page:
        raw = self._chromium.new_context().new_page()
        # The harness limits the time of a whole case.
        raw.set_default_timeout(0)
        scripts = [(_HERE / name).read_text("utf-8") for name in ("limits.js", "watch.js")]
        raw.add_init_script("\n".join([f"const limits = {json.dumps(limits or {})};", *scripts]))
        query = ",".join(f"{name}:{json.dumps(value)}" for name, value in (flags or {}).items())
        raw.goto(f"{self._url}?tfjsflags={query}" if query else self._url)
        return Page(raw)

    def _require(self, page: Page, backend: str) -> None:
        """What the browser cannot run is no fault of TensorFlow.js."""
        self.require_installed(backend)
        if backend in ("webgl", "webgpu"):
            renderer = page.evaluate(f"tfmatrix.{backend}Renderer()")
            if not renderer or (self._driver == REAL_DRIVER and is_software(renderer)):
                raise Undecidable(f"a GPU on which Chromium offers {backend}")
