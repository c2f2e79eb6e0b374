"""TensorFlow.js in headless Chromium, on its webgl, webgpu, wasm and cpu backends."""

from __future__ import annotations

from pathlib import Path
from typing import Mapping

from tfmatrix.api import Backend, Card, Discovery
from tfmatrix.backends.conversion import Conversion, Converter, FrozenModel
from tfmatrix.core.record import EMULATED, HARDWARE, HOST, Evidence, KernelInventory
from tfmatrix.harness.common.run_context import EMULATOR, REAL_DRIVER, Driver

from .browser import SCRIPTS, Browser
from .chromium import chromium_version, is_software
from .converter import converter_for, judge
from .kernels import take_inventory
from .page import RENDERERS_USED

# What Linux has for a GPU that can render: with Mesa, with NVIDIA's driver, and under WSL.
_DEVICE_FILES = ("dri/renderD*", "nvidia[0-9]*", "dxg")


class TensorFlowJs(Backend):
    name = "tfjs"
    vendor = "TensorFlow.js"
    device_type = "GPU"
    distributions = tuple(SCRIPTS)
    core_distributions = distributions[:1]
    code_distributions = ()
    features = frozenset()
    imports_tensorflow = False
    suite = Path(__file__).with_name("suite")
    fixtures = f"{__package__}.fixtures"
    harness_packages = ("playwright>=1.49,<2", "numpy")

    def outside_programs(self) -> str:
        return f"Chromium {chromium_version()}"

    def list_kernels(self) -> KernelInventory:
        return take_inventory()

    def converter(self, packages: Mapping[str, str]) -> Converter:
        return converter_for(packages.get(self.distributions[0], ""))

    def judge_conversion(self, model: FrozenModel, wheel: Path) -> Conversion:
        return judge(model, wheel)

    def driver_present(self) -> bool:
        return any(any(Path("/dev").glob(pattern)) for pattern in _DEVICE_FILES)

    def discover(self) -> Discovery:
        renderer = _renderer(REAL_DRIVER)
        if not renderer or is_software(renderer):
            problem = "Chromium finds no GPU with a Vulkan driver"
            problem += f", and renders with {renderer}" if renderer else ""
            return Discovery(self.driver_present(), problem=problem)
        return Discovery(True, (Card(renderer),), driver_version=chromium_version())

    def discover_software(self) -> Discovery:
        renderer = _renderer(EMULATOR)
        cards = (Card(renderer),) if renderer else ()
        problem = "" if renderer else "Chromium has no WebGL on SwiftShader"
        return Discovery(True, cards, driver_version=chromium_version(), problem=problem)

    def evidence(self, loaded: Evidence) -> Evidence:
        if any(map(is_software, RENDERERS_USED)):
            return EMULATED
        return HARDWARE if RENDERERS_USED else HOST


def _renderer(driver: Driver) -> str:
    with Browser(driver) as browser:
        return browser.renderer()
