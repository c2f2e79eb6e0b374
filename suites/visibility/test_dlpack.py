"""DLPack, by which TensorFlow shares a GPU's tensors with other libraries."""

import ctypes

import numpy
import pytest

from tfmatrix.api import short_name, sources

pytestmark = [
    pytest.mark.needs(cards=3, feature="dlpack"),
    pytest.mark.source(
        sources.api_page("tf.experimental.dlpack.to_dlpack"),
        sources.api_page("tf.experimental.dlpack.from_dlpack"),
    ),
]
VALUES = numpy.arange(5000, dtype="float32")
DLPACK_CUDA = 2


class TensorHeader(ctypes.Structure):
    """The start of dlpack.h's DLTensor."""

    _fields_ = (("data", ctypes.c_void_p), ("kind", ctypes.c_int32), ("ordinal", ctypes.c_int32))


def header_of(capsule):
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    pointer_in = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
    return TensorHeader.from_address(pointer_in(capsule, b"dltensor"))


def exported(backend, index):
    with backend.tf.device(backend.device(index)):
        return backend.tf.experimental.dlpack.to_dlpack(backend.tf.add(VALUES, VALUES))


def check_import(backend, capsule, index):
    tensor = backend.tf.experimental.dlpack.from_dlpack(capsule)
    assert backend.observe("placed", short_name(tensor.backing_device)) == backend.placed_as(index)
    with backend.tf.device(backend.device(index)):
        backend.check_value((tensor + tensor).numpy(), 4 * VALUES, 0)


def show_only_the_last(backend):
    backend.tf.config.set_visible_devices(backend.physical_devices()[-1], backend.device_type)


@pytest.mark.needs(feature="cuda")
@pytest.mark.basis("documented")
def test_a_tensor_stays_on_its_card_through_dlpack(backend):
    """to_dlpack of a tensor on GPU:2 names CUDA device 2, and from_dlpack gives the same values on
    GPU:2.
    """
    capsule = exported(backend, 2)

    assert (header_of(capsule).kind, header_of(capsule).ordinal) == (DLPACK_CUDA, 2)
    check_import(backend, capsule, 2)


@pytest.mark.needs(feature="cuda")
@pytest.mark.source(sources.issue(47866))
@pytest.mark.basis("advice")
def test_an_exported_tensor_names_its_cuda_device(backend):
    """When set_visible_devices leaves only the third GPU, to_dlpack names CUDA device 2, as other
    libraries in the process number it, although TensorFlow calls it GPU:0.
    """
    show_only_the_last(backend)
    capsule = exported(backend, 0)

    assert backend.observe("CUDA device", header_of(capsule).ordinal) == 2


@pytest.mark.needs(feature="cuda")
@pytest.mark.source(sources.issue(47866))
@pytest.mark.basis("advice")
def test_an_imported_tensor_is_found_by_its_cuda_device(backend):
    """When set_visible_devices leaves only the third GPU, from_dlpack takes a tensor that names
    CUDA device 2, as another library's would, and gives it on GPU:0.
    """
    show_only_the_last(backend)
    capsule = exported(backend, 0)
    header_of(capsule).ordinal = 2

    check_import(backend, capsule, 0)


@pytest.mark.needs(cards=2, feature="cuda")
@pytest.mark.basis("documented")
def test_a_tensor_stays_on_the_second_of_two_cards(backend):
    """to_dlpack of a tensor on GPU:1 names CUDA device 1, and from_dlpack gives the same values on
    GPU:1.
    """
    capsule = exported(backend, 1)

    assert (header_of(capsule).kind, header_of(capsule).ordinal) == (DLPACK_CUDA, 1)
    check_import(backend, capsule, 1)


@pytest.mark.needs(cards=2, feature="cuda")
@pytest.mark.source(sources.issue(47866))
@pytest.mark.basis("advice")
def test_an_exported_tensor_names_the_second_of_two_cards(backend):
    """When set_visible_devices leaves only the second of two GPUs, to_dlpack names CUDA device 1,
    although TensorFlow calls it GPU:0.
    """
    show_only_the_last(backend)
    capsule = exported(backend, 0)

    assert backend.observe("CUDA device", header_of(capsule).ordinal) == 1


@pytest.mark.needs(cards=2, feature="cuda")
@pytest.mark.source(sources.issue(47866))
@pytest.mark.basis("advice")
def test_an_imported_tensor_is_found_on_the_second_of_two_cards(backend):
    """When set_visible_devices leaves only the second of two GPUs, from_dlpack takes a tensor that
    names CUDA device 1, and gives it on GPU:0.
    """
    show_only_the_last(backend)
    capsule = exported(backend, 0)
    header_of(capsule).ordinal = 1

    check_import(backend, capsule, 0)


@pytest.mark.needs(cards=1, feature="directml")
@pytest.mark.basis("advice")
def test_a_directml_tensor_is_not_passed_off_as_cudas(backend, tf):
    """to_dlpack of a tensor on a DirectML GPU raises an error, or does not say that the tensor is
    in CUDA's memory, where another library would then look for it.
    """
    with tf.device(backend.device(0)):
        tensor = tf.add(VALUES, VALUES)
    try:
        capsule = tf.experimental.dlpack.to_dlpack(tensor)
    except tf.errors.OpError as error:
        backend.observe("error", type(error).__name__)
    else:
        assert backend.observe("DLPack device type", header_of(capsule).kind) != DLPACK_CUDA


@pytest.mark.needs(cards=1, feature="cuda")
@pytest.mark.source(sources.issue(41307))
@pytest.mark.basis("documented")
def test_any_tensor_survives_a_round_trip(backend, tf):
    """from_dlpack gives back the values that to_dlpack took, in each dtype, for a scalar, for a
    slice, and for an int32 result, which a GPU's op keeps in host memory.
    """
    dlpack = tf.experimental.dlpack
    for dtype in ("float16", "float32", "float64", "uint8", "int32", "int64", "bool"):
        values = (numpy.arange(64).reshape(4, 16) % 3).astype(dtype)
        with tf.device(backend.device(0)):
            whole = tf.concat([values[:2], values[2:]], 0)
            pairs = [(whole, values), (whole[2:], values[2:]), (whole[0, 1], values[0, 1])]
        for tensor, expected in pairs:
            again = dlpack.from_dlpack(dlpack.to_dlpack(tensor))
            backend.check_value(again.numpy(), expected, 0, name=dtype)
