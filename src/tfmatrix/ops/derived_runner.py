"""Asks the questions whose samples are derived from an op's ordinary ones."""

from __future__ import annotations

import gc
import time
from typing import Any, Iterator, Sequence

import numpy
import tensorflow as tf

from tfmatrix.core.op_names import base_op
from tfmatrix.harness.common.job import NotApplicable
from tfmatrix.ops import derived_samples
from tfmatrix.ops.numpy_reference import Reference
from tfmatrix.ops.runner import OpRunner, error_text
from tfmatrix.ops.trials import Trial

# A kernel may be stricter than the CPU's about a senseless input, such as an empty filter.
_REFUSALS = (tf.errors.InvalidArgumentError, tf.errors.UnimplementedError, ValueError)
_REPEATS = 3
# TensorFlow holds a tensor until it sees that the GPU has finished with it.
_RELEASE_SECONDS = 1.0


class DerivedRunner(OpRunner):
    def check_variations(self) -> None:
        trials = self._working_trials()
        first = next(trials)
        for trial in self._derived(derived_samples.with_other_output_dtypes(first)):
            if self._on_cpu(trial) is not None:
                self._judge(trial, is_edge=True)
        for working in (first, *trials):
            if "nan" not in self._case.entry.edges:
                for trial in self._derived(derived_samples.with_a_nan(working)):
                    self._compare_nans(trial)
            for trial in self._derived(derived_samples.optimized(working)):
                self._compare_with_eager(trial, working)
            for trial in self._derived(derived_samples.shrunk(working)):
                self._compare_shape(trial)
        self._conclude(after_an_error=True)

    def check_malformed_input(self) -> None:
        # The CPU is no reference here: its kernels may damage the process on such an input too.
        for trial in self._derived(derived_samples.malformed(next(self._working_trials()))):
            self._run(trial)
            self._copied(numpy.ones(1, "f"))
        self._conclude()

    def check_second_gpu(self, on_first_gpu: DerivedRunner) -> None:
        trial = next(self._kernel.trials(self._case.entry.ordinary), None)
        if trial is None or trial.program.mode == "session":
            raise NotApplicable("it has no sample that runs eagerly")
        if not self._judge(trial, is_edge=False):
            self._conclude()
            raise NotApplicable("its first sample has no reference")
        if self._findings and on_first_gpu._fails(trial):
            self._findings.discard()
            raise NotApplicable("it fails on the first GPU too, which the values case judges")
        if not self._findings and derived_samples.is_simple(trial):
            self._check_memory(trial)
        self._conclude()

    def _working_trials(self) -> Iterator[Trial]:
        """Raises NotApplicable rather than giving none."""
        found = False
        for trial in filter(
            derived_samples.is_simple, self._kernel.trials(self._case.entry.ordinary)
        ):
            if not isinstance(self._run(trial), Exception):
                found = True
                yield trial
        if not found:
            self._conclude(after_an_error=True)
            raise NotApplicable("it has no working sample that is one eager call on arrays")

    def _derived(self, samples: derived_samples.Named) -> Iterator[Trial]:
        return self._kernel.trials(dict(samples))

    def _on_cpu(self, trial: Trial) -> Sequence[Any] | None:
        """None unless the CPU's kernel takes the sample, which is what makes it valid."""
        return self._outputs_on_cpu(trial) if self._kernel.cpu_has_kernel(trial) else None

    def _compare_shape(self, trial: Trial) -> None:
        """Values are not compared, since the inputs may no longer belong together."""
        expected = self._on_cpu(trial)
        if expected is None:
            return
        run = self._run(trial)
        if isinstance(run, Exception):
            if not isinstance(run, _REFUSALS):
                description = f"it raises {error_text(run)}, where the CPU raises no error"
                self._fail_with_error(trial, run, description)
        elif expected and numpy.shape(run.outputs[0]) != numpy.shape(expected[0]):
            found, wanted = (list(numpy.shape(each[0])) for each in (run.outputs, expected))
            description = f"the shape is {found}, not {wanted}. The reference is the CPU"
            cause = f"wrong shape from {base_op(self._kernel.op)}"
            self._findings.fail(trial, "wrong shape", description, cause)

    def _compare_nans(self, trial: Trial) -> None:
        expected = self._on_cpu(trial)
        if expected is None or not _has_nan(expected[:1]):
            return
        run = self._run(trial)
        if isinstance(run, Exception) or self._findings.is_left_open(trial):
            return
        if not _has_nan(run.outputs[:1]):
            cause = f"{base_op(self._kernel.op)} drops a NaN"
            self._findings.fail(trial, "no NaN", "the result has no NaN, unlike the CPU's", cause)

    def _compare_with_eager(self, trial: Trial, eager: Trial) -> None:
        expected, run = self._run(eager), self._run(trial)
        if isinstance(run, Exception):
            self._fail_with_error(trial, run, error_text(run))
        elif not isinstance(expected, Exception):
            reference = Reference("the eager op", self._kernel.viewed(eager, expected.outputs[:1]))
            self._check_outputs(trial, run, reference, iter(()))

    def _fails(self, trial: Trial) -> bool:
        self._judge(trial, is_edge=False)
        return bool(self._findings)

    def _check_memory(self, trial: Trial) -> None:
        """The op has run once, so what it keeps for good is already counted."""
        if not self._fixture.has("memory-info"):
            return
        for _ in range(_REPEATS):
            before = self._bytes_in_use()
            self._run(trial)
            if self._memory_returns_to(before):
                return
        description = f"each call leaves {self._bytes_in_use() - before} more bytes in use"
        self._findings.fail(trial, "leak", description, f"{base_op(self._kernel.op)} leaks memory")

    def _memory_returns_to(self, before: int) -> bool:
        deadline = time.monotonic() + _RELEASE_SECONDS
        while self._bytes_in_use() > before:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
            gc.collect()
        return True

    def _bytes_in_use(self) -> int:
        return int(tf.config.experimental.get_memory_info(self._kernel.placed_as)["current"])


def _has_nan(outputs: Sequence[Any]) -> bool:
    return any(numpy.any(each != each) for each in outputs)
