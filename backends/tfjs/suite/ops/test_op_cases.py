"""Asks the questions of TensorFlow's op cases, with their catalogue, of each browser backend."""

import runpy

import pytest
from tfmatrix_backends.tfjs.kernels import BACKENDS, GPU_BACKENDS, REFERENCE
from tfmatrix_backends.tfjs.op_runner import BrowserCase, OpRunner
from tfmatrix_backends.tfjs.op_signatures import RELABELLING

from tfmatrix.core.op_cases import BAD_INPUT, EDGES, FILE, PLACEMENT, VALUES, OpCaseId
from tfmatrix.core.record import DEVICE
from tfmatrix.harness.common.collection import OP_SELECTION
from tfmatrix.harness.common.op_selection import OpSelection
from tfmatrix.ops.cases import selected
from tfmatrix.ops.catalogue import load_catalogue
from tfmatrix.system.storage import BUILT_IN

TENSORFLOWS = runpy.run_path(str(BUILT_IN / "suites" / FILE))
# Each shape costs a shader, so `--ops common` has fewer ops than on TensorFlow's rows.
OF_IMAGE_MODELS = "AvgPool DepthwiseConv2dNative MaxPool Relu6 _FusedConv2D _FusedMatMul"
COMMON = dict.fromkeys([*TENSORFLOWS["MOST_USED"].split(), *OF_IMAGE_MODELS.split()], BACKENDS)
QUESTIONS = (PLACEMENT, VALUES, EDGES, BAD_INPUT)
GUIDE = "https://www.tensorflow.org/js/guide/platform_environment"
NO_ENTRY = "the op catalogue has no entry: the op is TensorFlow.js's own, or none of a GPU's"

pytestmark = pytest.mark.time_limit(120)


def pytest_generate_tests(metafunc):
    selection = metafunc.config.stash.get(OP_SELECTION, OpSelection())
    question = metafunc.function.__name__[len("test_") :]
    catalogue = load_catalogue(TENSORFLOWS["CATALOGUE"])
    parameters = [
        parameter(case_id, case)
        for op, backends in selected(selection, COMMON)
        for backend in backends
        for case_id, case in cases(question, op, backend, catalogue.get(op), selection.inventory)
        if selection.only is None or str(case_id) in selection.only
    ]
    metafunc.parametrize("op_case", parameters)


def cases(question, op, backend, entry, inventory):
    has_kernel = inventory.ops[op][backend] == DEVICE
    if question == BAD_INPUT:
        for name in entry.bad if entry and backend != REFERENCE else ():
            case = BrowserCase(op, backend, entry, has_kernel, name)
            yield OpCaseId(question, op, f"{backend}-{name}"), case
        return
    computes = backend in GPU_BACKENDS and has_kernel and op not in RELABELLING
    if {PLACEMENT: entry and computes, VALUES: True, EDGES: entry and entry.edges}[question]:
        yield OpCaseId(question, op, backend), BrowserCase(op, backend, entry, has_kernel)


def parameter(case_id, case):
    """The cases of one backend run together, since they share a page. Bad inputs come last."""
    is_bad, step = case_id.question == BAD_INPUT, QUESTIONS.index(case_id.question)
    order = f"{BACKENDS.index(case.backend)} {is_bad:d} {case.op} {step} {case.bad_input}"
    marks = [pytest.mark.shares_process(order)]
    marks += [pytest.mark.needs(cards=1)] if case.backend in GPU_BACKENDS else []
    marks += [] if case.entry else [pytest.mark.left_out(NO_ENTRY)]
    return pytest.param(case, id=case_id.parameters, marks=marks)


@pytest.fixture
def kernel(op_case, browser, backend, _running_job):
    return OpRunner(op_case, browser, backend, *_running_job)


@pytest.mark.basis("advice")
def test_placement(kernel):
    """With CPU forwarding off, a kernel that is registered for webgl or webgpu runs on the GPU."""
    kernel.check_placement()


@pytest.mark.basis("documented")
@pytest.mark.source(GUIDE)
def test_values(kernel):
    """On ordinary inputs, a backend gives what the cpu backend gives, and that what NumPy gives."""
    kernel.check_values()


@pytest.mark.basis("advice")
def test_edge_values(kernel):
    """A backend agrees with cpu or NumPy on empty tensors, scalars, NaNs and extreme values."""
    kernel.check_edge_values()


@pytest.mark.basis("advice")
def test_bad_input(kernel):
    """A backend refuses a bad input that the cpu backend refuses."""
    kernel.check_bad_input()
