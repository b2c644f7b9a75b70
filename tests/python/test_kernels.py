"""Users' own kernels, on PoCL and with the CPU standing in."""

import gc
import pickle

import locum
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

BLUR = """
kernel void blur(global const float* image, global float* out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  out[y * width + x] = (image[y * width + x] + image[y * width + min(x + STEP, width - 1)]) / 2;
}
"""
IMAGE = np.random.default_rng(5).normal(size=(37, 53)).astype(np.float32)
BLURRED = (IMAGE + IMAGE[:, np.minimum(np.arange(53) + 1, 52)]) / 2


def blur_on_host(image, out, width, height):
    assert image.shape == (height, width)
    out[:] = (image + image[:, np.minimum(np.arange(width) + 1, width - 1)]) / 2


def blur(**options):
    return locum.Kernel(BLUR, "blur", defines={"STEP": 1}, **options)


@pytest.fixture(scope="module", params=["cpu:0", "opencl:0"])
def device(request):
    return request.param, locum.Runtime(backend=request.param, strict=True)


def test_the_callers_array_or_an_output_is_written(device):
    name, runtime = device
    kernel = pickle.loads(pickle.dumps(blur(stand_in=blur_on_host)))
    out = np.zeros((53, 37), np.float32).T
    done = kernel((53, 37), IMAGE, out, 53, np.int64(37), runtime=runtime)
    assert (done.report.kernel, done.report.device, done.outputs) == ("blur", name, ())
    assert_array_equal(out, BLURRED)

    image = locum.upload(IMAGE, runtime=runtime)
    (result,) = kernel((53, 37), image, locum.Output(image.shape, "f4"), 53, 37).outputs
    del kernel
    gc.collect()
    assert result.report.device == name
    assert_array_equal((result * 2).numpy(), 2 * BLURRED)


def test_lists_structs_complex_numbers_and_local_memory(device):
    name, runtime = device
    source = """
    #include <locum/complex.cl>
    typedef struct { int count; float weight; } Pair;
    kernel void mix(constant float* w, global const Pair* p, float2 z, local float* s,
                    global float2* out) {
      s[get_local_id(0)] = w[get_global_id(0)] * p[get_global_id(0)].weight;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = locum_cmulf(z, z) * s[get_local_id(0)];
    }"""
    pairs = np.array([(1, 0.5), (2, 4)], [("count", "i4"), ("weight", "f4")])

    def on_host(w, p, z, out):
        out[:] = z * z * w * p.ravel().view(pairs.dtype)["weight"]

    kernel = locum.Kernel(source, "mix", stand_in=on_host)
    arguments = [2, 3], pairs, 1 + 2j, locum.Local(per_item=1), locum.Output(2, np.complex64)
    done = kernel(2, *arguments, runtime=runtime)
    assert done.report.device == name
    assert_allclose(done.outputs[0], [-3 + 4j, -36 + 48j])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({0: IMAGE.astype(float)}, "'image'.*f32, and got f64"),
        ({0: IMAGE.astype("f2")}, "'image'.*float16"),
        ({0: None}, "'image'"),
        ({1: [0.0] * 9}, "'out'.*NumPy array or an Output"),
        ({1: np.broadcast_to(np.float32(0), IMAGE.shape)}, "'out'.*writable"),
        ({1: locum.Output(3, object)}, "'out'"),
        ({2: 2**31}, "'width'.*cannot hold 2147483648"),
        ({2: 10**400}, "'width'"),
        ({3: 1.5}, "'height'.*cannot hold 1.5"),
        ({3: "37"}, "'height'"),
        ({4: 1}, "takes 4 arguments"),
    ],
)
def test_a_wrong_argument_is_named(change, words):
    arguments = dict(enumerate([IMAGE, locum.Output(IMAGE.shape, "f4"), 53, 37])) | change
    with pytest.raises(locum.ArgumentError, match=words) as caught:
        blur()((53, 37), *arguments.values())
    assert caught.value.report.attempts == []


def test_a_stand_ins_error_reaches_the_caller_and_it_may_keep_its_arguments(device):
    kept = []

    def failing(image, out, *_):
        kept.append(image)
        out[:] = 1
        raise KeyError("no")

    out = np.zeros_like(IMAGE)
    with pytest.raises(KeyError):
        blur(stand_in=failing)((53, 37), IMAGE[::-1], out, 53, 37, runtime=device[1])
    assert not out.any()
    assert_array_equal(kept[0], IMAGE[::-1])
    with pytest.raises(TypeError, match="in place"):
        blur(stand_in=lambda image, *_: image + 1)((53, 37), IMAGE, out, 53, 37, runtime=device[1])


def test_a_device_is_proved_on_the_example_and_to_the_tolerance():
    shapes = []

    def a_little_off(image, out, *sizes):
        shapes.append(image.shape)
        blur_on_host(image, out, *sizes)
        out *= 1.01

    runtime = locum.Runtime(backend="opencl:0", strict=True)
    example = ((5, 4), (IMAGE[:4, :5], locum.Output((4, 5), "f4"), 5, 4))
    arguments = (53, 37), IMAGE, locum.Output(IMAGE.shape, "f4"), 53, 37
    blur(stand_in=a_little_off, tolerance=0.02, example=example)(*arguments, runtime=runtime)
    assert shapes == [(4, 5)]
    with pytest.raises(locum.DeviceError, match="in 'out', element"):
        blur(stand_in=a_little_off)(*arguments, runtime=runtime)
