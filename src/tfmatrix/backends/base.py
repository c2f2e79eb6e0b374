"""The Backend class: all that differs between families of builds."""

from __future__ import annotations

import importlib
import inspect
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

from tfmatrix.emulation.machine import Card, Discovery


class Backend:
    """A family of builds with one way of naming, hiding and logging devices.

    A folder's backend.py defines one subclass. The defaults describe a build with no accelerator.
    """

    name = ""
    # Whom a known issue is reported to.
    vendor = ""
    # As in "/device:GPU:0". Empty for a build with no accelerator.
    device_type = ""
    visibility_variable = ""
    # The packages under test, which are hashed into a record. The first installed one names the
    # backend, and `core_distributions` provide `tensorflow` itself.
    distributions: tuple[str, ...] = ()
    core_distributions: tuple[str, ...] = ("tensorflow", "tensorflow-cpu", "tf-nightly")
    # The libraries through which the build reaches cards. Evidence is read from them.
    driver_libraries: tuple[str, ...] = ()
    # What rules may ask for with needs(feature=...); docs/rules.md lists ours.
    features: frozenset[str] = frozenset(
        {"build-info", "device-details", "jit-compile", "memory-info"}
    )
    # With these the build names the ops that it swaps in, as oneDNN does with _MklMatMul.
    op_prefixes: tuple[str, ...] = ("_MklNative", "_Mkl")
    # Then, on the emulator, its parsing is our model of the vendor's, and results say so.
    driver_parses_visibility = False
    # The folder with its emulator's build.json, and the machine that it emulates by default.
    emulator: Path | None = None
    machine = "two-gpus"

    @classmethod
    def expectation_files(cls) -> list[Path]:
        """The files beside this class and those it extends, the most specific last."""
        classes = reversed(cls.__mro__[: cls.__mro__.index(Backend)])
        folders = dict.fromkeys(Path(inspect.getfile(each)).parent for each in classes)
        return [folder / "expectations.yaml" for folder in folders]

    def builds(self, packages: Mapping[str, str]) -> list[str]:
        """Those of the installed packages that are under test."""
        names = dict.fromkeys([*self.distributions, *self.core_distributions])
        return [name for name in names if name in packages]

    def wrong_build(self, tf: Any) -> str:
        """Why the imported TensorFlow is not of this family, or nothing. Touches no device."""
        return ""

    def import_before_fork(self) -> Callable[[], None]:
        """Imports TensorFlow without touching a device, and returns what is left to do."""
        importlib.import_module("tensorflow")
        return lambda: None

    def prepare(self, tf: Any) -> None:
        """Readies the imported TensorFlow for a rule: eager mode. Touches no device."""

    def log_ops_again(self, tf: Any) -> None:
        """For a build that logs an eager op only once: makes it log the next one again."""

    def driver_present(self) -> bool:
        return False

    def discover(self) -> Discovery:
        """Asks the system's driver for its cards. Runs in a process of its own."""
        return Discovery(driver_present=False)

    def cards_in_log(self, log: str, offered: Sequence[Card]) -> dict[int, Card]:
        """The real card behind each device index, from what the build logged on creating them.

        A card that the log does not tell apart from the other `offered` ones is left out.
        """
        return {}

    def memory_gauge(self, card: Card) -> Callable[[], int]:
        """Reads the bytes in use on a real card. For a backend with the feature memory-gauge."""
        raise NotImplementedError
