"""The `backend` fixture, through which a rule runs ops and learns which GPU ran them."""

from __future__ import annotations

import importlib
import os
import re
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterable, Iterator, TypeVar

from tfmatrix.backends import Backend, load_backends
from tfmatrix.core.compat import Literal
from tfmatrix.core.machine import CPU_CARD, Card
from tfmatrix.core.real_gpus import A_WAY_TO_HIDE
from tfmatrix.core.record import EMULATED
from tfmatrix.harness.common.job import Job, NotApplicable, Undecidable
from tfmatrix.harness.common.markers import without_feature
from tfmatrix.harness.common.run_context import NO_DRIVER, REAL_DRIVER, RunContext
from tfmatrix.harness.rule import checks, modes
from tfmatrix.harness.rule.device_maps import DeviceMaps
from tfmatrix.harness.rule.driver_view import DriverView
from tfmatrix.harness.rule.needed_kernels import require_kernels
from tfmatrix.harness.rule.op_result import OpResult
from tfmatrix.harness.rule.ops import Op, matmul
from tfmatrix.harness.rule.processes import OtherProcess
from tfmatrix.harness.rule.visibility import for_real_gpus
from tfmatrix.harness.rule.watch import Watch

T = TypeVar("T")
NO_GPU_SEEN = "TensorFlow saw none of the GPUs"


class LazyTensorFlow:
    """Imports TensorFlow on first use, so that a rule may set environment variables before."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = load

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._load(), name)

    def __repr__(self) -> str:
        return "tf"


class BackendFixture:
    """The type of the `backend` fixture. docs/rules.md describes its methods."""

    def __init__(self, backend: Backend, job: Job, context: RunContext, load: Callable[[], Any]):
        self._backend = backend
        self._job = job
        self._context = context
        self._load = load
        self._module: Any = None
        self._log = job.stderr
        self.tf: Any = LazyTensorFlow(self.import_tensorflow)
        self.driver = DriverView(backend, job)
        self.cards = list(self.driver.cards)
        self.has_devices = job.route.driver != NO_DRIVER
        self._maps = DeviceMaps(backend, job, self.cards if self.has_devices else ())
        # Programs ask a CPU-only build for "GPU" too.
        self.device_type = backend.device_type or "GPU"

    def __repr__(self) -> str:
        return "backend"

    def import_tensorflow(self) -> Any:
        self._maps.look_for_settings()
        if self._module is None:
            self._module = self._load()
            self._maps.ignore_new_variables()
            self._maps.after = "import tensorflow"
            # Eager placement is read from this log, which cannot be switched on later.
            if not self._job.markers.quiet:
                self._module.debugging.set_log_device_placement(True)
            self._backend.prepare(self._module)
            self.require_kernels()
        return self._module

    def has(self, feature: str) -> bool:
        return self._backend.has(feature)

    def require_kernels(self, *more: str) -> None:
        """Makes the case not-run if its devices lack one of these kernels, or of its markers'."""
        if self.has_devices:
            if more:
                self.import_tensorflow()
            require_kernels([*self._job.markers.kernels, *more], self.device_type)

    def require_only_its_cards(self) -> None:
        """For a rule that counts devices: makes it not-run if TensorFlow sees others too."""
        if self._job.route.sees_others:
            raise Undecidable(A_WAY_TO_HIDE)

    def device(self, index: int | str) -> str:
        prefix = "/" if self.has("short-device-names") else "/device:"
        return f"{prefix}{self.device_type}:{index}"

    def device_options(self, config: Any) -> Any:
        """A ConfigProto's gpu_options, or its pluggable_device_options where those apply."""
        return self._backend.device_options(config)

    def placed_as(self, index: int) -> str:
        """The `device` that `run` gives for that device: GPU:n, or CPU:0 on a CPU-only build."""
        return f"{self.device_type}:{index}" if self.has_devices else "CPU:0"

    def present(self, *cards: Card) -> list[Card]:
        """These GPUs, or none on a CPU-only build, where each is HOST."""
        return [card for card in cards if card != CPU_CARD]

    def physical_devices(self) -> list[Any]:
        self.require_only_its_cards()
        devices = list(self.tf.config.experimental.list_physical_devices(self.device_type))
        self._maps.after = "list_physical_devices"
        return devices

    def logical_devices(self) -> list[Any]:
        self.require_only_its_cards()
        devices = list(self.tf.config.experimental.list_logical_devices(self.device_type))
        self._maps.use_config(None)
        self._maps.counted(len(devices))
        return devices

    def foreign_visibility_variables(self) -> list[str]:
        backends = load_backends(self._context.plan.backend_folders).values()
        names = {each.visibility_variable for each in backends}
        return sorted(names - {"", self._backend.visibility_variable})

    def set_visibility(self, text: str) -> None:
        """Sets CUDA_VISIBLE_DEVICES or the backend's equivalent, with indices into `cards`.

        For a CPU-only build it sets those of all the other backends. If a backend with devices
        has no such environment variable, the rule is not-applicable.
        """
        if not self.has("visibility-variable"):
            raise NotApplicable(without_feature("visibility-variable"))
        asked = self.observe("visibility", text)
        if self._job.route.driver == REAL_DRIVER:
            real = self._context.real
            others = real.given is not None or len(real.found.cards) > len(self.cards)
            text = for_real_gpus(text, real.found.selectors[: len(self.cards)], others)
        if self._backend.driver_parses_visibility and self._job.route.evidence == EMULATED:
            variable = self._backend.visibility_variable
            self.note(f"{variable} was parsed by our model of the vendor's driver.")
        own = self._backend.visibility_variable
        self._maps.look_for_settings()
        for name in [own] if own else self.foreign_visibility_variables():
            os.environ[name] = text
            self._maps.set_variable(name, asked)
        self._maps.ignore_new_variables()

    def run(
        self,
        op: Op,
        on: Any = (),
        mode: str = "eager",
        soft: bool | None = True,
        config: Any = None,
    ) -> OpResult:
        """Runs the op under a device scope, or a list of nested ones, and checks its value."""
        tf = self.import_tensorflow()
        self.require_kernels(*op.kernels)
        request = modes.OpRequest(op, on if type(on) in (list, tuple) else [on], soft, config)
        self._backend.log_ops_again(tf)
        self._maps.use_config(config)
        since = len(self.driver.events())
        value, ran = {
            "eager": lambda: modes.run_eagerly(tf, request, self.log),
            "function": lambda: modes.run_function(tf, request),
            "session": lambda: modes.run_session(tf, request),
        }[mode]()
        until = len(self.driver.events())
        placed = modes.by_type(ran, self._backend.op_prefixes)
        assert op.type in placed, f"no {op.type} ran, only {sorted(placed)}"
        device = self.observe("placed", " and ".join(placed[op.type]))
        if self._maps.is_on and not placed[op.type][1:]:
            self._maps.ran(device, self._card_if_known(device, since, until))
        if op.expected is not None and not self.driver.uncomputed():
            self.check_value(value, op.expected)

        def card() -> Card:
            found = self.driver.card_that_ran(device, since, until, self.log())
            self.observe("card", str(found))
            return found

        return OpResult(device, placed, lambda: self._trusted(value), card)

    def card_that_runs(self, op: Op, on: Any = (), mode: str = "eager", **options: Any) -> Card:
        return self.run(op, on, mode, **options).card

    def lineup(self, mode: str = "eager", config: Any = None) -> list[Card]:
        """The physical GPU behind each logical device, found by running a MatMul on each."""
        self.require_only_its_cards()
        if mode == "session":
            v1 = self.tf.compat.v1
            config = v1.ConfigProto() if config is None else config
            self._maps.use_config(config)
            with v1.Session(graph=self.tf.Graph(), config=config) as session:
                count = [each.device_type for each in session.list_devices()].count(
                    self.device_type
                )
            self._maps.counted(count)
        else:
            count = len(self.logical_devices())
        cards = [
            self.card_that_runs(matmul, self.device(index), mode, soft=False, config=config)
            for index in range(count)
        ]
        self.observe("devices", [str(card) for card in cards])
        return cards

    @contextmanager
    def watch(self) -> Iterator[Watch]:
        """After the block, tells where its eager ops and the ops of its tf.functions ran."""
        self._backend.log_ops_again(self.import_tensorflow())
        watch, start = Watch(self._backend), len(self.log())
        with modes.functions_run() as functions:
            yield watch
        watch.read(functions, self.log()[start:])

    def process(self, start: Literal["any", "fork", "spawn"] = "any") -> OtherProcess:
        """Starts another process on the rule's GPUs. "spawn" is a new interpreter.

        "any" is a fork, which is faster, if the rule itself is one and has not used TensorFlow yet.
        """
        if start == "fork" and not hasattr(os, "fork"):
            raise Undecidable("os.fork")
        is_forked = self._context.isolation == "fork" and not self._job.markers.spawn
        log = self._job.folder / f"stderr-{os.urandom(4).hex()}"
        if start == "fork" or (start == "any" and is_forked and self._module is None):
            return OtherProcess(self._with_log, log, fork=True)
        return OtherProcess(partial(_new_fixture, self._job, self._context), log, fork=False)

    def ops_in(self, partition_graphs: Iterable[Any]) -> dict[str, list[str]]:
        """For each op type, the devices that ran one."""
        return modes.by_type(modes.nodes_in(partition_graphs), self._backend.op_prefixes)

    def cards_in_log(self) -> dict[int, Card]:
        """The physical GPU that TensorFlow's log gives for each device index."""
        return self._backend.cards_in_log(self.log(), self.cards)

    def check_value(
        self,
        value: Any,
        expected: Any,
        tolerance: float | None = None,
        absolute: float = 0,
        name: str = "",
    ) -> None:
        """Compares numbers. `tolerance` is a fraction of each expected one, so 0 means exactly.

        `absolute` adds to what `tolerance` allows. `name` says which of a rule's values this is.
        """
        checks.check_value(self._trusted(value), expected, tolerance, absolute, name, self.observe)

    def log(self) -> str:
        """All that the process has written so far to stderr, native code included."""
        return self._log.read_bytes().decode("utf-8", "replace")

    def printed(self) -> str:
        """All that the process has written so far to stdout."""
        return self._job.stdout.read_bytes().decode("utf-8", "replace")

    def raises(self, kind: Any, *parts: str) -> ContextManager[None]:
        """The block must raise `kind`, with each part in its message. "..." is a gap in a part."""
        return checks.raises(kind, parts, self.observe)

    def log_lines(self, pattern: str) -> list[Any]:
        """Observes and returns what the regular expression finds in the log."""
        return self.observe("log", re.findall(pattern, self.log()))

    def answer(self, usual: T) -> T:
        """The `answer` of the expectation that applies to this build, or else `usual`."""
        self._job.write("answered", True)
        return self._job.answers[0] if self._job.answers else usual

    def observe(self, name: str, value: T) -> T:
        """Records a JSON value, which `diff` compares and a known issue can match."""
        self._job.write("observed", [name, value])
        return value

    def note(self, text: str) -> None:
        """Adds to the result a limit of its evidence, such as a check that could not be made."""
        self._job.write("note", text)

    def confirm_gpus_were_seen(self) -> None:
        """For the harness: fails a rule that needs GPUs, and held while TensorFlow listed none."""
        if self._must_see_gpus():
            assert self._sees_gpus(), f"the rule held, but {NO_GPU_SEEN}"

    def sees_none_of_its_gpus(self) -> bool:
        """For the harness: whether the rule needs GPUs and TensorFlow lists none."""
        with suppress(Exception):
            return self._must_see_gpus() and not self._sees_gpus()
        return False

    def finish_device_maps(self) -> None:
        """For the harness, once the rule is over."""
        if self._maps.is_on:
            self._maps.finish(self.log())

    def _card_if_known(self, device: str, since: int, until: int) -> Card | None:
        # The rule has not asked, so not knowing is no failure.
        with suppress(AssertionError, Undecidable):
            log = "" if self.driver.traced else self.log()
            return self.driver.card_that_ran(device, since, until, log)
        return None

    def _with_log(self, log: Path) -> BackendFixture:
        self._log = log
        self._maps.move_to_another_process(log.name)
        return self

    def _sees_gpus(self) -> bool:
        if self._module:
            return bool(self.tf.config.experimental.list_physical_devices(self.device_type))
        # A rule that imported TensorFlow itself may have begun in graph mode, which must stay on.
        return bool(self._load().config.experimental.list_physical_devices(self.device_type))

    def _must_see_gpus(self) -> bool:
        return self.has_devices and not self._job.markers.about_having_none

    def _trusted(self, value: T) -> T:
        gaps = self.driver.uncomputed()
        if gaps:
            raise Undecidable(", ".join(gaps))
        return value


def _new_fixture(job: Job, context: RunContext, log: Path) -> BackendFixture:
    load = partial(importlib.import_module, "tensorflow")
    backend = context.load_backend()
    if job.route.driver == NO_DRIVER:
        backend.hide_devices()
    return BackendFixture(backend, job, context, load)._with_log(log)
