"""Asks the questions for which the catalogue has samples."""

from __future__ import annotations

import re
from typing import Any, Iterator, Mapping, Sequence

import numpy
import tensorflow as tf

from tfmatrix.backends import Backend
from tfmatrix.core.comparison import mismatch
from tfmatrix.core.normalise import normalise
from tfmatrix.core.op_cases import REFUSED
from tfmatrix.core.op_names import base_op
from tfmatrix.core.text import one_line
from tfmatrix.harness.common.job import Job, NotApplicable, Undecidable
from tfmatrix.harness.rule import modes
from tfmatrix.harness.rule.backend_fixture import BackendFixture
from tfmatrix.ops.cases import OpCase
from tfmatrix.ops.catalogue import Sample
from tfmatrix.ops.execution import CPU_DEVICE, Run
from tfmatrix.ops.findings import Findings, NewLines
from tfmatrix.ops.numpy_reference import Reference
from tfmatrix.ops.references import references
from tfmatrix.ops.tolerances import first_mismatch
from tfmatrix.ops.trials import KernelUnderTest, Trial

# What TensorFlow adds to every eager error. It names the device, and hides the kernel's own words.
_EAGER_WRAPPING = re.compile(
    r"\{\{function_node \S+\}\} ?|\s*\[\[\{\{node \S+\}\}\]\]| ?\[Op:\S+\]( name: \S*)?"
)
_BAD_COPY = "a copy to the GPU and back changes the data"


class OpRunner:
    def __init__(
        self, case: OpCase, fixture: BackendFixture, job: Job, backend: Backend, index: int = 0
    ) -> None:
        """`index` is that of the device under test."""
        self._case, self._fixture, self._backend = case, fixture, backend
        self._kernel = KernelUnderTest(case, backend.device_type, index)
        self._findings = Findings(self._kernel, job, backend)
        self._new_log = NewLines(job.stderr)
        # For each sample that the CPU refused, its error.
        self._cpu_errors: dict[str, str] = {}
        tf.config.set_soft_device_placement(True)

    def check_placement(self) -> None:
        trial = next(self._kernel.trials(self._case.entry.ordinary), None)
        if trial is None:
            raise Undecidable("a sample in the op catalogue that this kernel takes")
        run = self._run(trial)
        if isinstance(run, Exception):
            self._conclude(after_an_error=True)
            raise NotApplicable(
                f"it raises an error, which the values case judges: {error_text(run)}"
            )
        self._fixture.observe("placed", self._placed(run))
        self._check_placed(trial, run)
        self._conclude()

    def check_values(self) -> None:
        if self._compare(self._case.entry.ordinary, are_edges=False):
            return
        if self._kernel.is_on_cpu:
            raise NotApplicable("there is no reference for the CPU's kernel")
        why = "".join(f": the CPU raises {it}" for it in list(self._cpu_errors.values())[:1])
        raise Undecidable(f"a sample that this kernel takes, and a reference{why}")

    def check_edge_values(self) -> None:
        if not self._compare(self._case.entry.edges, are_edges=True):
            raise NotApplicable("no edge case has a reference in this dtype")

    def check_bad_input(self) -> None:
        name = self._case.id.variant
        trial = next(self._kernel.trials({name: self._case.entry.bad[name]}, True), None)
        if trial is None:
            raise NotApplicable("this build's kernel cannot be given such an input")
        self._expect_refusal(trial, "error")
        self._conclude(after_an_error=True)

    def _compare(self, samples: Mapping[str, Sample], are_edges: bool) -> bool:
        """Returns whether any sample could be judged."""
        judged = {it.name: self._judge(it, are_edges) for it in self._kernel.trials(samples)}
        refused = [name for name in self._cpu_errors if not judged[name]]
        if refused:
            # So that `diff` shows when a build's CPU begins to refuse a sample.
            self._fixture.observe("samples that the CPU refuses", refused)
        self._conclude()
        return any(judged.values())

    def _judge(self, trial: Trial, is_edge: bool) -> bool:
        candidates = references(self._kernel, trial, is_edge, self._outputs_on_cpu)
        first = next(candidates, None)
        if first is None:
            must_refuse = self._kernel.may_refuse and not is_edge and not self._kernel.is_on_cpu
            if must_refuse:
                self._expect_refusal(trial, REFUSED)
            return must_refuse
        run = self._run(trial)
        if isinstance(run, Exception):
            self._fail_with_error(trial, run, error_text(run))
        elif self._findings.is_left_open(trial):
            return False
        elif self._check_placed(trial, run):
            self._check_outputs(trial, run, first, candidates)
        return True

    def _check_outputs(
        self, trial: Trial, run: Run, first: Reference, others: Iterator[Reference]
    ) -> None:
        entry, outputs = self._case.entry, self._kernel.viewed(trial, run.outputs)
        options = trial.sample, entry.slack, [entry.precision, *trial.program.types.values()]
        wrong = first_mismatch(outputs, first.outputs, *options)
        if wrong and all(first_mismatch(outputs, other.outputs, *options) for other in others):
            cause = f"{wrong.kind} from {base_op(self._kernel.op)}"
            description = f"{wrong}. The reference is {first.name}"
            if not self._kernel.is_on_cpu and self._copies_go_wrong(trial, run):
                cause, description = _BAD_COPY, f"{_BAD_COPY}, so {description}"
            self._findings.fail(trial, wrong.kind, description, cause)

    def _check_placed(self, trial: Trial, run: Run) -> bool:
        placed, wanted = self._placed(run), self._kernel.placed_as
        if self._kernel.is_on_cpu or wanted in placed:
            return True
        if self._case.entry.is_implicit:
            raise NotApplicable("TensorFlow makes this op itself, and makes none in this dtype")
        where = f"ran on {' and '.join(placed)}" if placed else "never ran"
        description = f"the op {where}, although {wanted} has a kernel for it"
        self._findings.fail(trial, where, description, f"{base_op(self._kernel.op)} {where}")
        return False

    def _expect_refusal(self, trial: Trial, observation: str) -> None:
        expected = self._cpus_refusal(trial, observation)
        run = self._run(trial)
        self._fixture.observe(
            observation, error_text(run) if isinstance(run, Exception) else "none"
        )
        beside = f", where the CPU raises {error_text(expected)}" if expected else ""
        if isinstance(run, Exception):
            if expected and type(run) is not type(expected):
                self._fail_with_error(trial, run, f"it raises {error_text(run)}{beside}")
        elif not trial.sample.may_be_silent or self._kernel.is_on_cpu:
            cause = f"{base_op(self._kernel.op)} accepts a bad input"
            self._findings.fail(trial, "no error", f"it raises no error{beside}", cause)
        elif trial.sample.gives is not None and not self._findings.is_left_open(trial):
            documented = Reference("the op's documentation", trial.sample.gives)
            self._check_outputs(trial, run, documented, iter(()))

    def _cpus_refusal(self, trial: Trial, observation: str) -> Exception | None:
        if self._kernel.is_on_cpu or not self._kernel.cpu_has_kernel(trial):
            return None
        run = self._run(trial, is_reference=True)
        if not isinstance(run, Exception):
            raise NotApplicable("this build's CPU kernel accepts the input")
        self._fixture.observe(f"{observation} on the CPU", error_text(run))
        return run

    def _outputs_on_cpu(self, trial: Trial) -> Sequence[Any] | None:
        run = self._run(trial, is_reference=True)
        if isinstance(run, Exception):
            self._cpu_errors.setdefault(trial.name, error_text(run))
            return None
        return run.outputs

    def _run(self, trial: Trial, is_reference: bool = False) -> Run | Exception:
        self._findings.begin(trial, is_reference and not self._kernel.is_on_cpu)
        if not is_reference:
            self._backend.log_ops_again(tf)
        try:
            device = CPU_DEVICE if is_reference else self._kernel.device
            return trial.executable.run(device, self._new_log)
        # Any other error is Python's, so the sample never reached a kernel.
        except (tf.errors.OpError, ValueError) as error:
            return error
        except TypeError as error:
            if "not supported in TensorProto" in str(error):
                raise NotApplicable("this build cannot put this dtype into a graph") from error
            raise

    def _placed(self, run: Run) -> list[str]:
        return modes.by_type(run.ran, self._backend.op_prefixes).get(self._kernel.op, [])

    def _copies_go_wrong(self, trial: Trial, run: Run) -> bool:
        arrays = [*map(trial.executable.array, trial.program.arrays), *run.outputs]
        data = numpy.arange(max(numpy.asarray(each).nbytes for each in arrays) // 4 + 1, dtype="f")
        return bool(mismatch(self._copied(data), data))

    def _copied(self, array: Any) -> Any:
        with tf.device(self._kernel.device):
            return tf.identity(array).numpy()

    def _conclude(self, after_an_error: bool = False) -> None:
        if self._findings or after_an_error:
            # An error that leaves the GPU unusable must end this case's process, not the next's.
            self._copied(numpy.ones(1, "f"))
        self._findings.conclude()

    def _fail_with_error(self, trial: Trial, error: Exception, description: str) -> None:
        words = re.sub(rf"\[.*?\]|\d+|\b{self._kernel.op}\b", "", error_text(error))
        self._findings.fail(trial, type(error).__name__, description, one_line(words, 100))


def error_text(error: Exception) -> str:
    message = _EAGER_WRAPPING.sub("", normalise(str(getattr(error, "message", error))))
    return f"{type(error).__name__}: {one_line(message, 400)}"
