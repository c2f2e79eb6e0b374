"""Writes a sample of the op catalogue as JavaScript. That source runs, and a failure shows it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any, Mapping, Sequence

import numpy

from tfmatrix.ops.dtypes import NUMBERS
from tfmatrix.ops.expressions import Call, Code, Expression
from tfmatrix.ops.inputs import Data, given

from . import op_signatures as signatures
from .op_signatures import DTYPES

# Runs one of TensorFlow's ops as in a converted model: through the graph executor.
RUN = """\
async function run(op, inputs, attr, outputs = ["y"]) {
  const input = inputs.map((_, at) => `x${at}`);
  const node = [...input.map((name) => ({name, op: "Placeholder"})), {name: "y", op, input, attr}];
  const model = tf.loadGraphModelSync([{modelTopology: {node, versions: {}}, weightsManifest: []}, new ArrayBuffer(0)]);
  return [await model[/Where|NonMax/.test(op) ? "executeAsync" : "execute"](inputs, outputs)].flat();
}"""  # noqa: E501
# Without these, small tensors are computed on the CPU.
NO_FORWARDING: Mapping[str, Mapping[str, object]] = {
    "webgl": {
        "WEBGL_CPU_FORWARD": False,
        "TOPK_LAST_DIM_CPU_HANDOFF_SIZE_THRESHOLD": 0,
        "TOPK_K_CPU_HANDOFF_THRESHOLD": 1 << 20,
    },
    "webgpu": {"WEBGPU_CPU_FORWARD": False},
}
# webgpu reuses buffers. A kernel that leaves its output unwritten must not find the right values
# there, nor values that depend on the cases before it.
_USED_BUFFERS = (
    "const used = [1, 2, 3].map(() => tf.fill([{}], 7)); await used[2].data(); tf.dispose(used);"
)
_TYPE_NAMES = {"float32": "FLOAT", "int32": "INT32", "bool": "BOOL", "complex64": "COMPLEX64"}
# The Python of the catalogue's `code` that has a meaning here. Casts are to the dtype at hand.
_CODE = {
    r"\{0\}|tf\.cast\(\{0\}, (?:tf\.float32|\{1\}\.dtype)\)": "{0}",
    r"(?:\{0\}|tf\.nest\.flatten\(\{0\}\))\[0\]": "{0}",
    r"tf\.transpose\(\{0\}, (\[[\d, ]+\])\)": r"tf.transpose({0}, \1)",
}
_MOST_NUMBERS_SHOWN = 400
# The summary of a run would cut a much longer line short.
_LINE_CHARACTERS = 1800


class OtherDtype(Exception):
    """The sample is not for this dtype."""


class Inexpressible(Exception):
    """TensorFlow.js cannot be given the sample. The message says why."""


@dataclass
class Program:
    op: str
    arrays: dict[str, Any] = field(default_factory=dict)
    # Statements that make inputs with other ops.
    setup: list[str] = field(default_factory=list)
    # An expression for the list of outputs.
    result: str = ""
    # For the catalogue's NumPy function. None unless the sample is one call, on arrays.
    inputs: list[Any] | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict)
    # That of the reference's first output, once it is known.
    output_size: int = 0

    def preparation(self, backend: str) -> list[str]:
        is_needed = backend == "webgpu" and self.output_size
        return [*self.setup, *([_USED_BUFFERS.format(self.output_size)] if is_needed else [])]

    def script(self, backends: Sequence[str]) -> str:
        """For a page's console. It prints the outputs on each backend."""
        flags = [
            f'tf.env().set("{flag}", {json.dumps(value)});'
            for flag, value in NO_FORWARDING.get(backends[-1], {}).items()
            if "TOPK" not in flag or "TopK" in self.op
        ]
        body = [
            *(f"const {name} = {_literal(it)}" for name, it in self.arrays.items()),
            *self.preparation(backends[-1]),
        ]
        body.append(
            f"for (const y of {self.result}) console.log(backend, y.shape, await y.data());"
        )
        return "\n".join(
            [
                *flags,
                f"for (const backend of {json.dumps(backends)}) {{",
                "  await tf.setBackend(backend);",
                *(f"  {line}" for line in body),
                "}",
                *([RUN] if "run(" in "".join(body) else []),
                "",
            ]
        )


def write_program(result: Any, op: str, dtype: str) -> Program:
    writer = _Writer(op, dtype)
    parts = [writer.outputs(each) for each in (result if isinstance(result, list) else [result])]
    program = writer.program
    program.result = f"[{', '.join(f'...{it}' for it in parts)}]" if parts[1:] else parts[0]
    if isinstance(result, Call) and not result.op:
        program.inputs = writer.last_inputs
        program.attributes = {
            name: it for name, it in result.attributes.items() if it not in DTYPES.values()
        }
    return program


class _Writer:
    def __init__(self, op: str, dtype: str) -> None:
        self.program = Program(op)
        self._dtype = dtype
        self._names: dict[object, str] = {}
        # The arrays of the last call's inputs, or None if an op made one of them.
        self.last_inputs: list[Any] | None = None
        self._namespace = {"np": numpy, "rng": numpy.random.RandomState(0)}

    def outputs(self, value: Any) -> str:
        """An expression for a list of tensors."""
        return (
            self._call(value) if isinstance(value, Call) else f"[{self._code(value, self._dtype)}]"
        )

    def _call(self, call: Call) -> str:
        op = call.op or self.program.op
        inputs, arrays, count = [], [], 0
        for position, value in enumerate(call.inputs):
            dtype = signatures.input_dtype(op, position, self._dtype)
            names = [self._tensor(each, dtype) for each in (value if _is_list(value) else [value])]
            inputs += names
            found = [self.program.arrays.get(name) for name in names]
            arrays.append(found if _is_list(value) else found[0])
            count = len(value) if _is_list(value) else count
        self.last_inputs = arrays if self.program.arrays.keys() >= set(inputs) else None
        attributes = self._attributes(op, call.attributes, count)
        if op in signatures.RELABELLING:
            floats = (name for name in inputs if self.program.arrays[name].dtype.kind in "fc")
            moved = {name: _through_the_gpu(name, self.program.arrays[name]) for name in floats}
            inputs = [moved.get(name, name) for name in inputs]
        if op in signatures.DIRECT:
            arguments = signatures.DIRECT[op].format(*inputs, **_kernel_attributes(attributes))
            return f'[tf.engine().runKernel("{op}", {arguments})].flat()'
        number = signatures.OUTPUTS.get(op, 1)
        number = {**attributes, "N": count}[number] if isinstance(number, str) else number
        outputs = f", {json.dumps([f'y:{at}' for at in range(number)])}" if number != 1 else ""
        listed = ", ".join(f"{name}: {_attribute(it)}" for name, it in attributes.items())
        return f'await run("{op}", [{", ".join(inputs)}], {{{listed}}}{outputs})'

    def _attributes(self, op: str, own: Mapping[str, Any], count: int) -> dict[str, Any]:
        meanings = {"T": self._dtype, "N": count}
        attributes = {
            name: meanings.get(it, it) if isinstance(it, str) else it
            for name, it in signatures.DEFAULTS.get(op, {}).items()
        }
        attributes.update(own)
        texts = {it for it in attributes.values() if isinstance(it, str)}
        if texts & NUMBERS - set(DTYPES.values()) or own.get("T", self._dtype) != self._dtype:
            raise OtherDtype
        for name, harmless in signatures.UNSUPPORTED.get(op, {}).items():
            if attributes.get(name) != harmless:
                raise Inexpressible(f"TensorFlow.js does not support {name}={attributes[name]}")
        return attributes

    def _tensor(self, value: Any, dtype: str) -> str:
        value = value if isinstance(value, (Data, Expression)) else given(value)
        if value not in self._names:
            is_data = isinstance(value, Data)
            self._names[value] = self._array(value, dtype) if is_data else self._made(value, dtype)
        return self._names[value]

    def _made(self, value: Expression, dtype: str) -> str:
        text = f"({self._call(value)})[0]" if isinstance(value, Call) else self._code(value, dtype)
        if text in self.program.arrays:
            return text
        name = f"t{len(self.program.setup)}"
        self.program.setup.append(f"const {name} = {text};")
        return name

    def _code(self, value: Any, dtype: str) -> str:
        for python, template in _CODE.items() if isinstance(value, Code) else ():
            match = re.fullmatch(python, value.template)
            if match:
                part = value.parts[0]
                is_own = isinstance(part, Call) and not part.op
                text = f"({self._call(part)})[0]" if is_own else self._tensor(part, dtype)
                return match.expand(template).format(text)
        raise Inexpressible("the sample is written with TensorFlow's Python")

    def _array(self, data: Data, dtype: str) -> str:
        dtype = data.dtype or dtype
        source = data.source(dtype) if dtype in DTYPES.values() else None
        if source is None:
            raise OtherDtype
        name = f"x{len(self.program.arrays)}"
        with numpy.errstate(all="ignore"):
            self.program.arrays[name] = numpy.asarray(eval(source, self._namespace)).astype(dtype)
        return name


def _is_list(value: Any) -> bool:
    """Whether it is a list of tensors, and not one tensor's values."""
    return isinstance(value, list) and any(isinstance(it, (Data, Expression)) for it in value)


def _through_the_gpu(name: str, array: Any) -> str:
    if array.dtype.kind == "c":
        return f"tf.complex(tf.real({name}).neg().neg(), tf.imag({name}).neg().neg())"
    return f"{name}.neg().neg()"


def _attribute(value: Any) -> str:
    """As in a converted model's JSON."""
    items = value if isinstance(value, list) else [value]
    if isinstance(value, str) and value in _TYPE_NAMES:
        return f'{{type: "DT_{_TYPE_NAMES[value]}"}}'
    kind = {bool: "b", float: "f", str: "s"}.get(type(items[0]), "i") if items else "i"
    text = ", ".join(f"btoa({json.dumps(it)})" if kind == "s" else json.dumps(it) for it in items)
    return f"{{list: {{{kind}: [{text}]}}}}" if isinstance(value, list) else f"{{{kind}: {text}}}"


def _kernel_attributes(attributes: Mapping[str, Any]) -> dict[str, str]:
    """A kernel takes sizes for the spatial axes only."""
    found = {**signatures.DIRECT_DEFAULTS, **attributes}
    for name in ("ksize", "strides", "rates"):
        found[name] = attributes.get(name, [])[1:-1]
    paddings = attributes.get("explicit_paddings", [])
    pairs = [paddings[at : at + 2] for at in range(0, len(paddings), 2)]
    found["pad"] = pairs or attributes.get("padding", "").lower()
    return {name: json.dumps(value) for name, value in found.items()}


def _literal(array: Any) -> str:
    if array.size <= _MOST_NUMBERS_SHOWN:
        return f"{_tensor_of(array)};"
    if array.dtype.kind == "c":
        low, high = array.real.min(), array.real.max()
        text = "tf.complex({0}, {0})".format(
            f"tf.randomUniform({list(array.shape)}, {low}, {high})"
        )
    else:
        is_whole = array.dtype.kind != "f"
        bounds = (
            (int(array.min()), int(array.max()) + 1) if is_whole else (array.min(), array.max())
        )
        text = f"tf.randomUniform({list(array.shape)}, {bounds[0]!s}, {bounds[1]!s}, "
        text += f'"int32", 1).cast("{array.dtype}")' if is_whole else '"float32", 1)'
    return f"{text}; // In place of the sample's {array.size:,} values."


def _tensor_of(array: Any) -> str:
    if array.dtype.kind == "c":
        return f"tf.complex({_tensor_of(array.real)}, {_tensor_of(array.imag)})"
    values = ",".join(map(str, array.ravel() if array.dtype.kind == "f" else array.ravel() + 0))
    values = values.replace("nan", "NaN").replace("inf", "Infinity")
    values = re.sub(rf"(.{{{_LINE_CHARACTERS}}}[^,]*,)", r"\1\n", values)
    return f'tf.tensor([{values}], {list(array.shape)}, "{array.dtype}")'
