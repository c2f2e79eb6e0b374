"""What a build says about itself."""

import pytest

from tfmatrix.api import sources


@pytest.mark.source(sources.api_page("tf.test.is_built_with_cuda"))
def test_only_a_cuda_build_says_that_it_is_one(backend, tf):
    """is_built_with_cuda is true for the CUDA build alone, even where there is no driver."""
    assert tf.test.is_built_with_cuda() == backend.answer(backend.has("cuda"))


@pytest.mark.source(sources.api_page("tf.test.is_built_with_gpu_support"))
def test_gpu_support_is_what_was_compiled_in(backend, tf):
    """is_built_with_gpu_support describes TensorFlow's own binary, which no plugin changes."""
    assert tf.test.is_built_with_gpu_support() == backend.answer(backend.has("cuda"))


@pytest.mark.needs(feature="build-info")
@pytest.mark.source(sources.api_page("tf.sysconfig.get_build_info"))
def test_build_info_agrees_with_the_flags(tf):
    """get_build_info and the is_built_with functions tell one story."""
    info = tf.sysconfig.get_build_info()

    assert info["is_cuda_build"] == tf.test.is_built_with_cuda()
    assert info["is_rocm_build"] == tf.test.is_built_with_rocm()


@pytest.mark.needs(feature="build-info")
@pytest.mark.needs(feature="cuda")
@pytest.mark.source(sources.api_page("tf.sysconfig.get_build_info"))
def test_a_cuda_build_names_the_libraries_that_it_needs(backend, tf):
    """get_build_info gives the CUDA and cuDNN versions, which a user needs to install them."""
    info = tf.sysconfig.get_build_info()
    named = backend.observe("value", sorted({"cuda_version", "cudnn_version"} & set(info)))

    assert named == ["cuda_version", "cudnn_version"]
