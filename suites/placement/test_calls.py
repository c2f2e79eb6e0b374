"""Public functions and Keras layers, with their gradients, on a GPU and on the CPU.

Op cases call one kernel at a time. These calls also run the Python code that chooses the kernels,
and the compilers that rewrite them. calls/ lists them.
"""

import ast
import gc
import runpy
import time
from functools import partial
from pathlib import Path

import numpy
import pytest

from tfmatrix.api import sources

pytestmark = [
    pytest.mark.needs(cards=1),
    pytest.mark.quiet,
    pytest.mark.thorough,
    pytest.mark.time_limit(600),
    pytest.mark.source(sources.GPU_GUIDE),
    pytest.mark.basis("documented"),
]
FAMILIES = {
    name: [line.strip() for line in text.strip().splitlines()]
    for file in sorted(Path(__file__).with_name("calls").glob("*.py"))
    for name, text in runpy.run_path(str(file))["FAMILIES"].items()
}
# XLA has no kernels for strings, for results of a varying size, or for cuDNN's recurrent ops.
COMPILABLE = sorted(FAMILIES.keys() - {"host", "irregular", "recurrent_layers"})
KERAS = ("layers", "losses", "metrics", "optimizers")
# Of the largest expected number.
TOLERANCE, FLOAT16_TOLERANCE = 1e-3, 2e-2
SECONDS_FOR_A_CALL = 120
# Not a failure: an old release lacks the function or an argument, or XLA lacks a kernel.
LACKING = "lacking"


def make_inputs():
    random = numpy.random.RandomState(0)
    roots = random.normal(size=(2, 4, 4))
    reals = {
        "m": random.normal(size=(4, 20)),
        "p": random.uniform(0.1, 0.9, (4, 20)),
        "v": random.normal(size=20),
        "far": numpy.linspace(-500, 500, 80).reshape(4, 20),
        "empty": numpy.zeros((0, 20)),
        "special": numpy.array([numpy.nan, numpy.inf, -numpy.inf, 1]),
        "matrices": roots @ roots.swapaxes(1, 2) / 4 + numpy.eye(4),
        "sequences": random.normal(size=(2, 6, 4)),
        "images": random.normal(size=(2, 6, 6, 4)),
        "pictures": random.uniform(0.1, 0.9, (2, 6, 6, 3)),
        "window": random.normal(size=(3, 3, 4, 4)),
    }
    return {
        **{name: each.astype("float32") for name, each in reals.items()},
        "halves": reals["images"].astype("float16"),
        "doubles": reals["images"],
        "labels": numpy.array([3, 19, 0, 7], "int32"),
        "wide": numpy.array([2**40 + 3, -(2**35) - 1, 5], "int64"),
        "padded": numpy.arange(6) < numpy.array([[6], [4]]),
    }


INPUTS = make_inputs()


class Call(ast.NodeTransformer):
    """One line of calls/, with its inputs and its Keras object on the current device."""

    def __init__(self, tf, line):
        self._tf, self._part = tf, None
        self._names = {"tf": tf.compat.v2, "np": numpy}
        self._names.update({name: getattr(tf.keras, name) for name in KERAS})
        tree = ast.parse(line, mode="eval")
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        self._inputs = {name: tf.constant(INPUTS[name]) for name in sorted(used & INPUTS.keys())}
        self._variables = [tf.Variable(INPUTS["p"])] if "variable" in used else []
        self._names.update(zip(["variable"], self._variables))
        if "rows" in used:
            sizes = tf.constant([3, 0, 3, 1]), tf.constant(INPUTS["p"].shape)
            self._names["rows"] = tf.IndexedSlices(tf.constant(INPUTS["m"]), *sizes)
        self._code = compile(self.visit(tree), line, "eval")
        if self._part is not None:
            # The first call makes the weights.
            self._evaluate(self._inputs)
        if line.startswith("layers."):
            self._set_weights()

    def visit_Call(self, node):
        """Makes the Keras object now, since a tf.function must not make variables at each call."""
        if getattr(getattr(node.func, "value", None), "id", None) not in KERAS:
            return self.generic_visit(node)
        self._part = eval(compile(ast.Expression(node), "<call>", "eval"), self._names)
        return ast.copy_location(ast.Name("part", ast.Load()), node)

    def run(self, wrap=lambda function: function):
        """What the call gives, by the name that a failure has for it."""
        outputs, gradients = wrap(self._results)(self._inputs)
        groups = {"value": outputs, "gradient": gradients, "state": self._variables}
        return {kind: [numpy.array(it.numpy()) for it in each] for kind, each in groups.items()}

    def _set_weights(self):
        random = numpy.random.RandomState(0)
        self._variables = self._part.weights
        for weight in self._variables:
            # A weight that is not trained, such as a variance, must not be negative.
            values = random.uniform(-0.7 if weight.trainable else 0.3, 0.7, tuple(weight.shape))
            weight.assign(self._tf.constant(values, weight.dtype))
        if getattr(self._part, "stateful", False):
            self._part.reset_states()

    def _results(self, inputs):
        """The outputs, and their gradients by the inputs and the variables."""
        tf = self._tf
        reals = [each for each in inputs.values() if each.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(reals)
            given = self._evaluate(inputs)
            # What an optimizer returns depends on the mode.
            given = [] if hasattr(self._part, "apply_gradients") else tf.nest.flatten(given)
            outputs = list(map(tf.convert_to_tensor, given))
        targets = [each for each in outputs if each.dtype.is_floating or each.dtype.is_complex]
        watched = [*reals, *(each for each in self._variables if each.trainable)]
        if not targets or not watched:
            return outputs, []
        try:
            # With equal weights, a normalisation's gradient would be zero.
            gradients = tape.gradient(targets, watched, [it * it + 1 for it in targets], "zero")
        except LookupError:
            # The op has no gradient.
            gradients = []
        return outputs, list(map(tf.convert_to_tensor, gradients))

    def _evaluate(self, inputs):
        return eval(self._code, {**self._names, **inputs, "part": self._part})


def difference(found, wanted):
    if (found.dtype, found.shape) != (wanted.dtype, wanted.shape):
        return f"it is {found.dtype} {found.shape}, not {wanted.dtype} {wanted.shape}"
    if wanted.dtype.kind in "fc":
        tolerance = FLOAT16_TOLERANCE if wanted.dtype == "float16" else TOLERANCE
        largest = abs(wanted[numpy.isfinite(wanted)]).max(initial=0.01)
        wrong = ~numpy.isclose(found, wanted, 0, tolerance * largest, equal_nan=True)
    else:
        wrong = found != wanted
    if not wrong.any():
        return ""
    return f"{found[wrong][0]}, not {wanted[wrong][0]} ({wrong.sum()} of {wrong.size} wrong)"


def compared(found, expected):
    for kind, arrays in expected.items():
        if len(found[kind]) != len(arrays):
            return f"wrong {kind}", f"there are {len(found[kind])}, not {len(arrays)}"
        for description in filter(None, map(difference, found[kind], arrays)):
            return f"wrong {kind}", description
    return None


def leak(backend, line):
    """The call has run before, so what TensorFlow keeps for good is already counted."""

    def in_use():
        return backend.tf.config.experimental.get_memory_info(backend.placed_as(0))["current"]

    for _ in range(3):
        before = in_use()
        Call(backend.tf, line).run()
        # TensorFlow holds a tensor until it sees that the GPU has finished with it.
        for pause in (0, 0.01, 0.1, 1):
            time.sleep(pause)
            if in_use() <= before:
                return None
            gc.collect()
    return "leak", f"each call leaves {in_use() - before} more bytes in use"


def eagerly_and_in_a_function(backend, line, expected):
    tf = backend.tf
    wrong = compared(Call(tf, line).run(), expected)
    # Keras keeps its objects until clear_session.
    if not wrong and backend.has("memory-info") and not line.startswith(KERAS):
        wrong = leak(backend, line)
    if wrong:
        return wrong
    call = Call(tf, line)
    with backend.watch() as watch:
        found = call.run(partial(tf.function, autograph=False))
    misplaced = watch.misplaced(backend.placed_as(0))
    return ("misplaced", str(misplaced)) if misplaced else compared(found, expected)


def compiled(backend, line, expected):
    function = partial(backend.tf.function, autograph=False, jit_compile=True)
    try:
        return compared(Call(backend.tf, line).run(function), expected)
    except backend.tf.errors.OpError as error:
        is_unimplemented = isinstance(error, backend.tf.errors.UnimplementedError)
        if is_unimplemented or "Detected unsupported operations" in error.message:
            return LACKING, error.message
        raise


def words_of(error):
    """Its end, since TensorFlow puts a traceback first."""
    return " ".join(str(error).split())[-400:]


def failure_of(backend, line, jit_compile):
    """How the call fails, in a few words and in full, or None."""
    tf = backend.tf
    if backend.has("tensor-float-32"):
        tf.config.experimental.enable_tensor_float_32_execution(False)
    tf.config.set_soft_device_placement(True)
    try:
        with tf.device("/CPU:0"):
            expected = Call(tf, line).run()
    except (AttributeError, TypeError) as error:
        return LACKING, str(error)
    except Exception as error:
        return f"{type(error).__name__} on the CPU", words_of(error)
    try:
        with tf.device(backend.device(0)):
            check = compiled if jit_compile else eagerly_and_in_a_function
            return check(backend, line, expected)
    except Exception as error:
        return type(error).__name__, words_of(error)


def check_family(backend, family, jit_compile):
    """The calls run in another process, so that a crash costs only one of them."""
    process, failures = backend.process(), {}
    for line in FAMILIES[family]:
        process.start(failure_of, line, jit_compile)
        ending = process.wait(SECONDS_FOR_A_CALL)
        if ending in ("returned", "raised"):
            failures[line] = process.result()
        else:
            failures[line] = ("hung", "") if ending == "running" else ("crashed", ending)
            process = backend.process()

    failures = {line: failure for line, failure in failures.items() if failure}
    lacking = {line: why for line, (kind, why) in failures.items() if kind == LACKING}
    backend.observe(LACKING, list(lacking))
    assert len(lacking) < len(FAMILIES[family]) / 2, f"most calls cannot be made: {lacking}"
    failed = {line: failure for line, failure in failures.items() if line not in lacking}
    if backend.observe("failed", {line: kind for line, (kind, _) in failed.items()}):
        pytest.fail("\n".join(f"{line}: {kind}: {how}" for line, (kind, how) in failed.items()))


@pytest.mark.parametrize("family", FAMILIES)
def test_public_calls_agree_with_the_cpu(backend, family):
    """Public functions and Keras layers give on a GPU the values, gradients and updated state that
    they give on the CPU, eagerly and in a tf.function. Each op that has a GPU kernel runs there,
    and repeated calls take no more memory.
    """
    check_family(backend, family, jit_compile=False)


@pytest.mark.needs(feature="cuda")
@pytest.mark.parametrize("family", COMPILABLE)
def test_compiled_calls_agree_with_the_cpu(backend, family):
    """With jit_compile=True, public functions and Keras layers give on a GPU the values, gradients
    and updated state that they give eagerly on the CPU.
    """
    check_family(backend, family, jit_compile=True)
