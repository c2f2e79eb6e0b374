"""The Backend class: everything that differs between families of TensorFlow builds."""

from __future__ import annotations

import importlib
import inspect
from pathlib import Path
from types import MappingProxyType
from typing import Any, Callable, Iterable, Mapping, Sequence

from tfmatrix.backends.conversion import Conversion, Converter, FrozenModel
from tfmatrix.backends.examination import Examination, Finding
from tfmatrix.core.errors import UserError
from tfmatrix.core.machine import Card, Discovery
from tfmatrix.core.plan import PluginEntry
from tfmatrix.core.record import EMULATED, Evidence, KernelInventory

# The features that TensorFlow gives only to devices of type GPU.
_OF_GPUS = frozenset({"gpu-api", "short-device-names", "virtual-devices"})


class Backend:
    """A family of builds with one way of naming, hiding and logging devices.

    Each backend.py defines one subclass. The defaults describe a build with no accelerator.
    """

    name = ""
    # Whom a known issue is reported to.
    vendor = ""
    # As in "/device:GPU:0". Empty for a build with no accelerator.
    device_type = ""
    # The environment variable that selects and orders devices, such as CUDA_VISIBLE_DEVICES.
    visibility_variable = ""
    # The values of that variable which hide every device, on any machine.
    hiding_values: tuple[str, ...] = ("-1",)
    # Other environment variables that select or order real devices. They are unset on an emulator.
    device_variables: tuple[str, ...] = ()
    # Environment variables that locate or configure the real driver's libraries. A name may end in
    # "*". Rules on real devices keep them, although most of TensorFlow's variables are unset.
    library_variables: tuple[str, ...] = ()
    # The packages under test, which are hashed into a record. An environment that has one of
    # `distributions` is of this backend, and `core_distributions` provide the module `tensorflow`.
    distributions: tuple[str, ...] = ()
    core_distributions: tuple[str, ...] = ("tensorflow", "tensorflow-cpu", "tf-nightly")
    # On some systems, Windows among them, a core distribution is an empty wheel that requires one
    # of these. They are hashed too.
    code_distributions: tuple[str, ...] = (
        "tensorflow-intel",
        "tf-nightly-intel",
        "tensorflow-cpu-aws",
        "tensorflow-macos",
    )
    # The libraries through which the build reaches its devices. A result's evidence is read from
    # those that are loaded.
    driver_libraries: tuple[str, ...] = ()
    # What rules may ask for with needs(feature=...); docs/rules.md lists ours.
    features: frozenset[str] = frozenset(
        {"build-info", "device-details", "jit-compile", "memory-info", "saved-devices"}
        | {"determinism", "dlpack", "mixed-precision", "multi-worker", "tensor-float-32"}
    )
    # Features that it does not have, although `has` would take them for granted.
    missing_features: frozenset[str] = frozenset()
    # True if TensorFlow treats its devices as GPUs, although `device_type` is another.
    acts_as_gpu = False
    # True if its devices are the vendor's own simulator. Their evidence is then "emulated".
    simulator = False
    # For a plugin: `--ops all` adds only its own kernels, since TensorFlow's faults are not its.
    own_kernels_only = False
    # The prefixes of the ops that the build swaps in, as oneDNN swaps _MklMatMul in for MatMul.
    op_prefixes: tuple[str, ...] = ("_MklNative", "_Mkl")
    # True if the driver, and not TensorFlow, parses `visibility_variable`. On the emulator the
    # parser is then tfmatrix's model of the vendor's, and results say so.
    driver_parses_visibility = False
    # A regular expression that finds, in the name of a launch on the emulator, the work that is
    # tfmatrix's model of a vendor's library and not the build's own code. Op cases say so.
    modelled_kernels = ".+"
    # For an edge sample of the op catalogue, such as "nan": a regular expression for the modelled
    # work whose specification leaves that edge open. On the emulator the sample is not judged.
    unspecified_edges: Mapping[str, str] = MappingProxyType({})
    # The folder with its emulator's build.json, and the machine that it emulates by default.
    emulator: Path | None = None
    machine = "two-gpus"
    # The machines for a rule that needs more GPUs than `machine` has, the smallest first.
    larger_machines: tuple[str, ...] = ("three-gpus", "eight-identical")
    # A script that `tfmatrix doctor` runs beside TensorFlow, on Python 3.6 or later. Its function
    # facts(tf, libraries) gets the loaded libraries by path, and fills Examination.facts.
    doctor_script: Path | None = None
    # The keys of the row that made this backend, if no backend.py did.
    declaration: PluginEntry | None = None
    # False for a build that is not a Python module, such as one that runs in a browser.
    imports_tensorflow = True
    # Its own folder of rules, which its rows run in place of the built-in suite.
    suite: Path | None = None
    # The module that has those rules' pytest fixtures, and the Python packages that they need.
    fixtures = ""
    harness_packages: tuple[str, ...] = ()

    @classmethod
    def expectation_files(cls) -> list[Path]:
        """The expectations.yaml of this class and of its base classes, the most specific last."""
        classes = [each for each in reversed(cls.__mro__) if issubclass(each, Backend)]
        folders = dict.fromkeys(Path(inspect.getfile(each)).parent for each in classes)
        del folders[Path(__file__).parent]
        return [folder / "expectations.yaml" for folder in folders]

    def builds(self, packages: Mapping[str, str]) -> list[str]:
        """The installed packages that are under test."""
        names = dict.fromkeys(
            [*self.distributions, *self.core_distributions, *self.code_distributions]
        )
        return [name for name in names if name in packages]

    def all_features(self) -> frozenset[str]:
        """`features`, and those that follow from the device type and the visibility variable."""
        implied = {"removable-driver", *(_OF_GPUS if self._is_like_gpus() else ())}
        if self.visibility_variable or not self.device_type:
            implied.add("visibility-variable")
        return frozenset({*self.features, *implied} - set(self.missing_features))

    def has(self, feature: str) -> bool:
        return feature in self.all_features()

    def device_options(self, config: Any) -> Any:
        """The part of a ConfigProto that TensorFlow reads for this backend's devices."""
        return config.gpu_options if self._is_like_gpus() else plugin_options(config)

    def evidence(self, loaded: Evidence) -> Evidence:
        """The evidence of work on its devices, given that of the loaded `driver_libraries`."""
        return EMULATED if self.simulator else loaded

    def loading_variables(self, python: Path) -> dict[str, str]:
        """The environment variables without which TensorFlow in `python` finds no device."""
        return {}

    def hide_devices(self) -> None:
        """For a rule that needs no device: hides any that the lack of `driver_libraries` leaves.

        TensorFlow is not imported yet, or only by `import_before_fork`.
        """

    def wrong_build(self, tf: Any) -> str:
        """Why the imported TensorFlow is not of this backend, or "". Touches no device."""
        return ""

    def import_before_fork(self) -> Callable[[], None]:
        """Imports TensorFlow without touching a device, and returns a function that each
        forked process calls to finish the import.
        """
        importlib.import_module("tensorflow")
        return lambda: None

    def prepare(self, tf: Any) -> None:
        """Prepares TensorFlow for a rule, as by turning eager mode on. Touches no device."""

    def log_ops_again(self, tf: Any) -> None:
        """For a build that logs an eager op only once: makes it log the next one again."""

    def driver_present(self) -> bool:
        return False

    def discover(self) -> Discovery:
        """Asks the system's driver for its GPUs. Runs in a process of its own."""
        return Discovery(driver_present=False)

    def discover_software(self) -> Discovery:
        """Like `discover`, for a GPU in software that stands in where there is no `emulator`."""
        return Discovery(driver_present=False)

    def outside_programs(self) -> str:
        """The programs outside the environment that rules run in, with their versions.

        If one is missing, raises UserError, which says what to install.
        """
        return ""

    def list_kernels(self) -> KernelInventory:
        """The kernel inventory, unless `imports_tensorflow`. Runs in the environment's Python."""
        raise UserError(f"the {self.name} backend does not list its kernels")

    def converter(self, packages: Mapping[str, str]) -> Converter | None:
        """What must convert a model before the build with these packages can run it."""
        return None

    def judge_conversion(self, model: FrozenModel, wheel: Path) -> Conversion:
        """For `tfmatrix check`, with the `converter`'s files. Runs in the environment's Python."""
        raise NotImplementedError

    def cards_in_log(self, log: str, offered: Sequence[Card]) -> dict[int, Card]:
        """The real GPU behind each device index, from the log of the devices' creation.

        A GPU that the log does not tell apart from the other `offered` ones is left out.
        """
        return {}

    def memory_gauge(self, card: Card) -> Callable[[], int]:
        """A function that reads the bytes in use on a real GPU. For the feature memory-gauge."""
        raise NotImplementedError

    def diagnose(self, seen: Examination) -> Iterable[Finding]:
        """This backend's findings for `tfmatrix doctor`.

        Every backend is asked about every environment, since a broken installation may be a
        mixture of several. `seen.backend` is the one that was detected.
        """
        return ()

    def install_advice(self, seen: Examination) -> str:
        """How the examined Python can get this backend, or why it cannot."""
        return ""

    def _is_like_gpus(self) -> bool:
        # Programs ask a CPU-only build for "GPU" too.
        return self.acts_as_gpu or self.device_type in ("", "GPU")


def plugin_options(config: Any) -> Any:
    """The part of a ConfigProto for a plugin's devices. Older releases have only gpu_options."""
    return getattr(config, "pluggable_device_options", config.gpu_options)
