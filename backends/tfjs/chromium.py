"""Finds the user's Chromium, and chooses what it renders with."""

from __future__ import annotations

import os
import re
import shutil

from tfmatrix.core.errors import UserError
from tfmatrix.harness.common.run_context import EMULATOR, NO_DRIVER, REAL_DRIVER, Driver
from tfmatrix.system.run_module import run_child

CHROMIUM_VARIABLE = "TFMATRIX_CHROMIUM"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_ADVICE = (
    "Install Chromium or Google Chrome (on Debian: apt install chromium), "
    f"or set {CHROMIUM_VARIABLE} to the path of one"
)
_VERSION_SECONDS = 60
# Chromium's renderers on the CPU, Mesa's and Windows', and a WebGPU adapter that says it is one.
# A renderer that hides its name cannot show that it is hardware.
_SOFTWARE = re.compile(
    r"swiftshader|llvmpipe|lavapipe|softpipe|basic render|software|fallback|unnamed", re.IGNORECASE
)

# No name but the loopback address resolves, so neither Chromium nor a page reaches the network.
_OFFLINE = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
# Pages of Chromium's own interface, which take a third of a case's time, and services that
# playwright turns off with the same flag. Only the last such flag counts.
_UNUSED_FEATURES = (
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
    "DialMediaRouteProvider",
    "HttpsUpgrades",
    "MediaRouter",
    "OptimizationHints",
    "Translate",
)
_RENDERING = {
    # Headless Chromium uses a GPU only if it is told to. Vulkan needs no display.
    REAL_DRIVER: (
        "--enable-gpu",
        "--ignore-gpu-blocklist",
        "--use-angle=vulkan",
        "--enable-features=Vulkan",
        "--disable-vulkan-surface",
        "--enable-unsafe-webgpu",
    ),
    EMULATOR: (
        "--use-angle=swiftshader",
        "--enable-unsafe-swiftshader",
        "--enable-unsafe-webgpu",
        "--use-webgpu-adapter=swiftshader",
        # Without these a canvas cannot show WebGPU's work, and dataSync(), which reads through
        # one, gives zeros.
        "--enable-features=Vulkan",
        "--use-vulkan=swiftshader",
    ),
    # With --disable-3d-apis an OffscreenCanvas would still have WebGL.
    NO_DRIVER: ("--disable-gpu", "--disable-software-rasterizer"),
}


def chromium_path() -> str:
    given = os.environ.get(CHROMIUM_VARIABLE)
    found = next(filter(None, map(shutil.which, [given] if given else _NAMES)), None)
    if found:
        return found
    if given:
        raise UserError(f"{CHROMIUM_VARIABLE} is {given}, which is not a program. {_ADVICE}")
    raise UserError(f"TensorFlow.js runs in Chromium, and there is none on PATH. {_ADVICE}")


def chromium_version() -> str:
    path = chromium_path()
    ended = run_child([path, "--version"], os.environ, _VERSION_SECONDS)
    version = re.search(r"Chrom.* (\d+(?:\.\d+){3})", ended.log)
    if not version:
        said = ended.last_line or "nothing"
        raise UserError(f"`{path} --version` gave no version of Chromium, but {said}. {_ADVICE}")
    return version[1]


def chromium_flags(driver: Driver) -> list[str]:
    return [*_OFFLINE, f"--disable-features={','.join(_UNUSED_FEATURES)}", *_RENDERING[driver]]


def is_software(renderer: str) -> bool:
    return bool(_SOFTWARE.search(renderer))
