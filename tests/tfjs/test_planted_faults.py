"""Each fault is added to a real bundle, goes in through --with, and must turn its rule red."""

from typing import NamedTuple

import pytest
from support.npm import TFJS, WEBGPU, patched_tarball

HELPERS = """
const webgl = tf.MathBackendWebGL.prototype, engine = tf.engine();
const around = (owner, name, wrapper) => {
  const original = owner[name];
  owner[name] = function (...given) { return wrapper(original.bind(this), ...given) };
};
"""


class Fault(NamedTuple):
    case: str
    patch: str
    # What the rule then observes, or says.
    seen: str
    package: str = TFJS
    status: str = "failed"


FAULTS = {
    "a MatMul that is registered for webgl computes on the CPU": Fault(
        "test_choice.py::test_set_backend_decides_where_ops_run[webgl]",
        """tf.getKernel('BatchMatMul', 'webgl').kernelFunc = ({inputs, backend}) => {
          const [a, b] = [inputs.a, inputs.b].map(it => backend.readSync(it.dataId));
          const at = (row, column) => a[2 * row] * b[column] + a[2 * row + 1] * b[2 + column];
          const product = Float32Array.of(at(0, 0), at(0, 1), at(1, 0), at(1, 1));
          return backend.makeTensorInfo([2, 2], 'float32', product);
        }""",
        "'placed': 'cpu', 'named': 'webgl'",
    ),
    "the cpu backend outranks wasm": Fault(
        "test_choice.py::test_the_default_is_the_best_backend_that_can_start[wasm]",
        "engine.registryFactory.cpu.priority = 2",
        "'placed': 'cpu'",
    ),
    "the fall back from webgl is silent": Fault(
        "test_choice.py::test_a_browser_without_webgl_computes_on_the_cpu_and_says_why",
        "console.warn = console.log = () => {}",
        "'warned': False",
    ),
    "webgl needs WebGL 2": Fault(
        "test_limits.py::test_webgl_1_is_enough",
        "tf.env().flagRegistry.HAS_WEBGL.evaluationFn = () => tf.env().get('WEBGL_VERSION') == 2",
        "tf.setBackend('webgl') failed",
    ),
    "the texture limit is assumed": Fault(
        "test_limits.py::test_a_long_tensor_is_folded_into_a_small_texture[wide-matrix]",
        "tf.env().flagRegistry.WEBGL_MAX_TEXTURE_SIZE.evaluationFn = () => 4096",
        "'within the limit': False",
    ),
    "too large a texture is not checked": Fault(
        "test_limits.py::test_the_gpus_own_texture_limit_is_enforced",
        "tf.env().flagRegistry.WEBGL_MAX_TEXTURE_SIZE.evaluationFn = () => 1 << 20",
        "DID NOT RAISE",
    ),
    "WEBGL_CPU_FORWARD is ignored": Fault(
        "test_placement.py::test_a_flag_turns_forwarding_off[webgl]",
        "around(tf.env(), 'getBool', (get, name) => name == 'WEBGL_CPU_FORWARD' || get(name))",
        "'placed': ['cpu']",
    ),
    "a small tensor is read back before each op": Fault(
        "test_placement.py::test_a_small_tensor_that_is_on_the_gpu_stays_there[webgl]",
        """around(webgl, 'shouldExecuteOnCPU', (ask, inputs) =>
          (inputs.forEach(it => tf.backend().readSync(it.dataId)), ask(inputs)))""",
        "'reads': 1",
    ),
    "a missing kernel's error names nothing": Fault(
        "test_errors.py::test_a_missing_kernel_is_an_error_that_names_kernel_and_backend[wasm]",
        """around(engine, 'runKernel', (run, ...given) => {
          try { return run(...given) } catch { throw Error('not supported') } })""",
        "does not say ['BatchMatMul', 'wasm']",
    ),
    "an unknown backend means the cpu": Fault(
        "test_errors.py::test_an_unknown_backend_is_an_error_that_changes_nothing",
        "around(engine, 'setBackend', (set, it) => set(engine.registryFactory[it] ? it : 'cpu'))",
        "'error': 'none'",
    ),
    "float64 is narrowed in silence": Fault(
        "test_errors.py::test_an_unknown_dtype_is_an_error_that_names_it[float64]",
        "around(tf, 'cast', (cast, x, dtype) => cast(x, dtype.replace('64', '32')))",
        "'error 2': 'none'",
    ),
    "a lost WebGPU device gives zeros": Fault(
        "test_errors.py::test_losing_the_gpu_is_an_error_that_the_page_can_catch[webgpu-data]",
        """around(tf.WebGPUBackend.prototype, 'read', (read, id) =>
          read(id).catch(() => new Float32Array(4)))""",
        "'read': [0, 0, 0, 0]",
        WEBGPU,
    ),
    "tidy keeps its intermediate tensors": Fault(
        "test_memory.py::test_tidy_keeps_only_its_result_and_dispose_frees_that[cpu]",
        "tf.tidy = step => step()",
        "'after tidy': [4, ",
    ),
    "a released texture is neither reused nor deleted": Fault(
        "test_memory.py::test_a_tidy_loop_allocates_nothing_more_on_the_gpu[webgl]",
        """around(webgl, 'acquireTexture', (acquire, ...given) =>
          (tf.backend().textureManager.freeTextures = {}, acquire(...given)))""",
        "'growth': ",
    ),
    "a known issue is mended": Fault(
        "test_choice.py::test_get_backend_never_names_a_backend_that_failed_to_start[webgl]",
        "around(tf, 'setBackend', async (set, it) => await set(it) || !await set('cpu'))",
        "'named': 'cpu'",
        status="fixed",
    ),
    "the bundle throws as it loads": Fault(
        "test_limits.py::test_webgl_1_is_enough",
        "throw Error('a broken build')",
        "dist/tf.min.js cannot be loaded: Uncaught Error: a broken build",
        status="error",
    ),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(it, marks=[pytest.mark.slow] if at else []) for at, it in enumerate(FAULTS)],
)
def test_a_planted_fault_turns_its_rule_red(shell, python, name):
    fault = FAULTS[name]
    candidate = patched_tarball(shell.folder, python, HELPERS + fault.patch, fault.package)
    # Without the other backends' packages, there is less to download.
    if "wasm" not in fault.case and fault.package == TFJS:
        shell.write("matrix.yaml", f"schema: 1\nenvironments: {{tfjs: {{packages: '{TFJS}'}}}}")
    words = ["--", "--devices=emulated", f"browser/{fault.case}"]

    shell.tfmatrix("run", "-e", "tfjs", "--with", candidate, *words, status=1)

    (result,) = shell.record("tfjs")["tests"]
    assert result["status"] == fault.status
    assert fault.seen in f"{result['observed']} {result['message']}"
