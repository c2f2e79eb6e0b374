"""Lesser GPUs: WebGL 1 only, and small textures."""

import numpy as np
import pytest

GUIDE = "https://www.tensorflow.org/js/guide/platform_environment"

pytestmark = [
    pytest.mark.needs(cards=1),
    pytest.mark.basis("documented"),
    pytest.mark.source(GUIDE),
]


def check_an_add_on_webgl(page, backend, shape):
    size = int(np.prod(shape))
    page.execute(f"x = tf.tensor(Float32Array.from(Array({size}).keys()), {list(shape)})")
    ran = page.run("tf.add(x, x)")
    assert backend.observe("placed", ran.device) == "webgl"
    backend.check_value(ran.value, 2 * np.arange(size).reshape(shape), tolerance=0)


def test_webgl_1_is_enough(browser, backend):
    """In a browser without WebGL 2, the webgl backend draws with WebGL 1."""
    page = browser.open("webgl", without=["webgl2"])

    check_an_add_on_webgl(page, backend, (30, 20))

    assert backend.observe("version", page.evaluate("tf.env().getNumber('WEBGL_VERSION')")) == 1


@pytest.mark.parametrize("shape", [(20000,), (3, 1500)], ids=["vector", "wide-matrix"])
def test_a_long_tensor_is_folded_into_a_small_texture(browser, backend, shape):
    """A tensor that is longer than a texture's side is computed within the GPU's limit."""
    page = browser.open("webgl", texture_limit=256)

    check_an_add_on_webgl(page, backend, shape)

    assert backend.observe(
        "within the limit", 0 < page.evaluate("tfmatrix.largestTexture()") <= 256
    )


@pytest.mark.basis("advice")
def test_too_large_a_texture_is_an_error_that_gives_both_sizes(browser, backend):
    """A tensor that fits no texture of a small GPU is refused, and the next op works."""
    page = browser.open("webgl", texture_limit=256)

    with backend.raises(page.Error, "texture size [300x300]", "[256x256]"):
        page.run("tf.matMul(tf.ones([600, 2]), tf.ones([2, 600]))")

    check_an_add_on_webgl(page, backend, (30, 20))


@pytest.mark.basis("advice")
def test_the_gpus_own_texture_limit_is_enforced(browser, backend):
    """A result that is larger than the renderer's largest texture is refused, with that limit."""
    page = browser.open("webgl")
    limit = page.evaluate(
        "[...tfmatrix.contexts].pop().getParameter(WebGLRenderingContext.MAX_TEXTURE_SIZE)"
    )
    # A texel holds 2 x 2 values.
    side = 2 * limit + 2

    with pytest.raises(page.Error) as refusal:
        page.execute(f"tf.matMul(tf.ones([{side}, 2]), tf.ones([2, {side}]))")

    assert backend.observe("gives the limit", f"[{limit}x{limit}]" in str(refusal.value))
    check_an_add_on_webgl(page, backend, (30, 20))
