"""Asks the op cases' questions of one op on one browser backend. The reference is `cpu`."""

from __future__ import annotations

import base64
import json
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterator, Mapping

import numpy

from tfmatrix.backends import Backend
from tfmatrix.core.comparison import Mismatch
from tfmatrix.core.op_cases import CPU_ERROR, DEVICE_ERROR
from tfmatrix.core.op_names import base_op
from tfmatrix.core.record import EMULATED
from tfmatrix.core.text import one_line
from tfmatrix.harness.common.job import Job, NotApplicable, Undecidable
from tfmatrix.harness.rule.backend_fixture import BackendFixture
from tfmatrix.ops.catalogue import Entry, Sample
from tfmatrix.ops.findings import Findings
from tfmatrix.ops.numpy_reference import Reference, from_numpy
from tfmatrix.ops.tolerances import first_mismatch

from .browser import Browser
from .kernels import GPU_BACKENDS, REFERENCE
from .op_program import NO_FORWARDING, RUN, Inexpressible, OtherDtype, Program, write_program
from .op_signatures import dtypes_of
from .op_software import is_too_slow, with_leeway, without_undefined
from .page import Page, PageError

# These start anew for each case, and after a sample has gone wrong. What webgpu gives depends on
# the shaders that it has cached and on commands that failed, and a kernel can damage wasm's heap.
_RESTARTED = ("webgpu", "wasm")
# A limit that the GPU backends state, such as "GPU for rank 7 is not yet supported".
_RANK_LIMIT = re.compile(r"(rank.\d|\d-D ).* not (yet )?supported")


@dataclass(frozen=True)
class BrowserCase:
    op: str
    backend: str
    entry: Entry
    # Whether the op has a kernel, which a GPU backend is then to run on the GPU.
    has_kernel: bool
    bad_input: str = ""


@dataclass(frozen=True)
class Trial:
    """One sample in one dtype. Its name has the dtype too, unless that is the op's first."""

    name: str
    dtype: str
    sample: Sample
    program: Program


@dataclass(frozen=True)
class Run:
    outputs: list[Any]
    # Where it was computed, by the draws and dispatches.
    device: str


class OpRunner:
    def __init__(
        self,
        case: BrowserCase,
        browser: Browser,
        fixture: BackendFixture,
        job: Job,
        backend: Backend,
    ) -> None:
        self.op, self._case, self._fixture = case.op, case, fixture
        self._page = _page_for(browser, case.backend)
        self._findings = Findings(self, job, backend)
        self._restart()
        self._is_on_software = job.route.evidence == EMULATED
        # Samples that were not judged, each with the reason.
        self._left_open: dict[str, str] = {}
        self._unsupported: dict[str, str] = {}
        self._refused: dict[str, str] = {}

    def check_placement(self) -> None:
        devices = []
        for trial in self._trials(self._case.entry.ordinary):
            run = self._run(trial, self._case.backend)
            devices += [run.device] if isinstance(run, Run) else []
            if self._case.backend in devices:
                break
        self._findings.conclude()
        if not devices:
            raise NotApplicable("it raises an error, which the values case judges")
        placed = self._fixture.observe("placed", devices[-1])
        wanted = self._fixture.answer(self._case.backend)
        if placed != wanted:
            kind = f"ran on {placed}"
            description = f"the op {kind}, not on {wanted}, although no tensor is forwarded"
            self._findings.fail(trial, kind, description, f"{base_op(self.op)} {kind}")
        self._findings.conclude()

    def check_values(self) -> None:
        self._compare(self._case.entry.ordinary, are_edges=False)

    def check_edge_values(self) -> None:
        self._compare(self._case.entry.edges, are_edges=True)

    def check_bad_input(self) -> None:
        name = self._case.bad_input
        trial = next(self._trials({name: self._case.entry.bad[name]}), None)
        if trial is None:
            raise NotApplicable("TensorFlow.js cannot be given such an input")
        expected = self._run(trial, REFERENCE)
        if isinstance(expected, Run):
            raise NotApplicable("the cpu backend accepts the input")
        self._fixture.observe(CPU_ERROR, _error_text(expected))
        run = self._run(trial, self._case.backend)
        self._fixture.observe(DEVICE_ERROR, "none" if isinstance(run, Run) else _error_text(run))
        is_excused = trial.sample.may_be_silent and self._case.backend in GPU_BACKENDS
        if isinstance(run, Run) and not is_excused:
            description = f"it raises no error, where cpu raises {_error_text(expected)}"
            self._findings.fail(
                trial, "no error", description, f"{base_op(self.op)} accepts a bad input"
            )
        self._findings.conclude()

    def title(self, trial: Trial) -> str:
        shapes = [str(list(array.shape)) for array in trial.program.arrays.values()]
        inputs = f" with inputs {one_line(', '.join(shapes))}" if shapes else ""
        return f"{self.op} ({trial.dtype}) on {self._case.backend}, sample {trial.name}{inputs}"

    def script(self, trial: Trial) -> str:
        return trial.program.script(list(dict.fromkeys([REFERENCE, self._case.backend])))

    def _trials(self, samples: Mapping[str, Sample]) -> Iterator[Trial]:
        for number, dtype in enumerate(dtypes_of(self.op)):
            for name, sample in samples.items():
                name = f"{name}_{dtype}" if number else name
                if sample.tensor_float or (
                    sample.dtypes is not None and dtype not in sample.dtypes
                ):
                    continue
                try:
                    yield Trial(name, dtype, sample, write_program(sample.result, self.op, dtype))
                except Inexpressible as reason:
                    self._unsupported[name] = str(reason)
                except OtherDtype:
                    pass

    def _compare(self, samples: Mapping[str, Sample], are_edges: bool) -> None:
        backend, trials = self._case.backend, list(self._trials(samples))
        devices = {trial.name: self._judge(trial) for trial in trials}
        if backend == REFERENCE and not are_edges and trials and len(self._refused) == len(trials):
            self._fail_with_error(trials[0], self._refused[trials[0].name])
        others = [name for name, device in devices.items() if device not in ("", backend)]
        elsewhere = others if backend in GPU_BACKENDS and self._case.has_kernel else []
        for title, names in {
            "samples that TensorFlow.js does not support": self._unsupported,
            "samples that the CPU refuses": self._refused,
            "samples that the GPU did not compute": elsewhere,
        }.items():
            if names:
                self._fixture.observe(title, list(names))
        for name, function in self._left_open.items():
            self._fixture.note(
                f"The sample {name} was not judged: it differs only by what {function} may give, "
                "so only a real GPU can decide."
            )
        self._findings.conclude()
        if any(device for name, device in devices.items() if name not in elsewhere):
            return
        if self._left_open:
            raise Undecidable(f"a real GPU's {next(iter(self._left_open.values()))}")
        raise NotApplicable(self._why_undecided(bool(elsewhere)))

    def _why_undecided(self, ran_elsewhere: bool) -> str:
        if ran_elsewhere:
            return "the results are right, but the GPU computed none of them"
        if self._refused:
            return "the cpu backend refuses the samples"
        if self._case.backend == REFERENCE:
            return "there is no reference for the cpu backend, such as a function of NumPy"
        return next(iter(self._unsupported.values()), "no sample has a dtype of TensorFlow.js")

    def _judge(self, trial: Trial) -> str:
        """Where the sample was computed, or "" if it could not be judged."""
        if self._is_on_software and is_too_slow(self._case.backend, trial.name):
            self._fixture.note(f"The sample {trial.name} is run only on a real GPU, for its time.")
            return ""
        on_cpu = self._run(trial, REFERENCE)
        if isinstance(on_cpu, PageError):
            self._refused[trial.name] = _error_text(on_cpu)
        else:
            trial.program.output_size = on_cpu.outputs[0].size
        is_cpu = self._case.backend == REFERENCE
        run = on_cpu if is_cpu else self._run(trial, self._case.backend)
        if isinstance(run, PageError):
            if _RANK_LIMIT.search(str(run)):
                self._unsupported[trial.name] = "the backend does not support so high a rank"
            elif isinstance(on_cpu, Run):
                self._fail_with_error(trial, _error_text(run))
            return ""
        references = self._references(trial, None if is_cpu else on_cpu)
        first = next(references, None)
        if first is None:
            return ""
        outputs = self._viewed(trial, run.outputs)
        wrong = self._mismatch(trial, outputs, first)
        if wrong and all(self._mismatch(trial, outputs, other) for other in references):
            if self._is_left_open(trial, outputs, first):
                return ""
            cause = f"{wrong.kind} from {base_op(self.op)}"
            self._findings.fail(trial, wrong.kind, f"{wrong}. The reference is {first.name}", cause)
            self._restart()
        return run.device

    def _mismatch(self, trial: Trial, outputs: Any, reference: Reference) -> Mismatch | None:
        entry = self._case.entry
        dtypes = [entry.precision, trial.dtype]
        return first_mismatch(outputs, reference.outputs, trial.sample, entry.slack, dtypes)

    def _is_left_open(self, trial: Trial, outputs: Any, reference: Reference) -> bool:
        if self._case.backend not in GPU_BACKENDS or not self._is_on_software:
            return False
        coarse = with_leeway(self._case.backend, self.op, trial.sample)
        finite = without_undefined(self._case.backend, self.op, outputs, reference.outputs)
        is_edge = any(trial.sample is each for each in self._case.entry.edges.values())
        if coarse and not self._mismatch(replace(trial, sample=coarse[1]), outputs, reference):
            self._left_open[trial.name] = coarse[0]
        elif finite and is_edge and not self._mismatch(trial, finite, reference):
            self._left_open[trial.name] = "a built-in function, beyond the finite numbers,"
        return trial.name in self._left_open

    def _references(self, trial: Trial, on_cpu: Run | PageError | None) -> Iterator[Reference]:
        """Matching any is enough. Where `cpu` is wrong, its own case says so."""
        sample, program = trial.sample, trial.program
        if sample.gives is not None:
            yield Reference("the op's definition", sample.gives)
            return
        if isinstance(on_cpu, Run):
            yield Reference("the cpu backend", self._viewed(trial, on_cpu.outputs))
        if sample.like is None:
            outputs = from_numpy(self._case.entry, program.inputs, program.attributes)
            yield from [Reference("NumPy", self._viewed(trial, outputs))] if outputs else []
            return
        try:
            like = self._execute(write_program(sample.like, self.op, trial.dtype), REFERENCE)
        except (Inexpressible, PageError):
            return
        yield Reference("other ops on the cpu backend", self._viewed(trial, like.outputs))

    def _viewed(self, trial: Trial, outputs: Any) -> Any:
        view = trial.sample.view or self._case.entry.view
        return view(*outputs) if view else outputs

    def _run(self, trial: Trial, backend: str) -> Run | PageError:
        self._findings.begin(trial, is_reference=backend != self._case.backend)
        try:
            return self._execute(trial.program, backend)
        except PageError as error:
            if backend == self._case.backend:
                self._restart()
            return error

    def _restart(self) -> None:
        if self._case.backend in _RESTARTED:
            self._page.evaluate("tfmatrix.restart", self._case.backend)

    def _execute(self, program: Program, backend: str) -> Run:
        watched = f"return tfmatrix.watch(async () => {program.result});"
        body = [RUN, *program.preparation(backend), watched]
        lines = [f"async ({', '.join(program.arrays)}) => {{", *body, "}"]
        arrays = [
            [array.dtype.name, array.shape, base64.b64encode(array.tobytes()).decode()]
            for array in program.arrays.values()
        ]
        request = {"backend": backend, "arrays": arrays, "source": "\n".join(lines)}
        reply = json.loads(self._page.evaluate("tfmatrix.trial", json.dumps(request)))
        return Run([_array(*each) for each in reply["outputs"]], reply["device"])

    def _fail_with_error(self, trial: Trial, text: str) -> None:
        self._findings.fail(trial, "error", text, one_line(re.sub(r"\[.*?\]|\d+", "", text), 100))


@lru_cache(maxsize=None)
def _page_for(browser: Browser, backend: str) -> Page:
    """A process keeps one page for each backend. The harness reruns alone a case that fails."""
    page = browser.open(backend, NO_FORWARDING.get(backend), keep=True)
    page.add_script(Path(__file__).with_name("op_trial.js"))
    return page


def _array(dtype: str, shape: list[int], width: int, text: str) -> Any:
    kind = f"c{2 * width}" if dtype == "complex64" else f"f{width}"
    values = numpy.frombuffer(base64.b64decode(text), kind)
    # A faulty kernel gives a size of NaN, which arrives as None, or too few values for its shape.
    if None not in shape and values.size == numpy.prod(shape):
        values = values.reshape(shape)
    with numpy.errstate(all="ignore"):
        typed = values.astype(dtype)
    return typed if typed.dtype.kind in "fc" or numpy.array_equal(typed, values) else values


def _error_text(error: PageError) -> str:
    return f"Error: {one_line(str(error), 400)}"
