"""Expressions of every type, and their reductions, against NumPy."""

import itertools
import os

import locum
import numpy as np
import pytest

TYPES = dict(
    zip(
        ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "c64", "c128"],
        map(np.dtype, "?bhilBHILfdFD"),
        strict=True,
    )
)
REALS = [name for name in TYPES if name[0] != "c"]
SIGNS = ["+", "-", "*", "//", "%", "&", "|", "^", "<", "<=", ">", ">=", "==", "!="]
# Each random expression is a program to build, so a driver gets fewer.
SEEDS = int(os.environ.get("LOCUM_TEST_SEEDS", "20"))


def cast(dtype):
    def convert(x):
        x = np.asarray(x)
        if x.dtype.kind != "f" or dtype.kind not in "iu":
            return x.astype(dtype)
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        whole = [0 if np.isnan(v) else int(min(max(float(v), low), high)) for v in x.flat]
        return np.array(whole, dtype).reshape(x.shape)

    return convert


EXACT = ["floor", "ceil", "round", "trunc", "sign", "abs", "isnan", "isinf", "isfinite"]
ROUNDED = ["log1p", "expm1", "log2", "log10", "sqrt"]
NAMES = {name: getattr(np, name) for name in [*EXACT, *ROUNDED, "minimum", "maximum", "hypot"]}
NAMES |= {"where": np.where, "clip": np.clip, "atan2": np.arctan2, "real": np.real, "imag": np.imag}
NAMES |= {name: cast(dtype) for name, dtype in TYPES.items()}


def by_numpy(text, operands):
    """None if NumPy refuses it."""
    try:
        with np.errstate(all="ignore"):
            return np.asarray(eval(text, NAMES | operands))
    except (TypeError, OverflowError, ValueError):
        return None


def edges(name):
    dtype = TYPES[name]
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = [low, low + 1, -7, -2, -1, 0, 1, 2, 3, 7, 100, high // 2 + 1, high - 1, high]
        return np.array([one for one in values if one >= low], dtype)
    sizes = [0.0, 0.5, 1, 1.5, 2.5, 3, 7.25, 127.5, 255.5, 1000, 65536, 2.0**31, 2.0**63, np.inf]
    reals = np.array([*sizes, *(-one for one in sizes), np.nan])
    values = reals.astype(dtype)
    if dtype.kind == "c":
        values.imag = np.roll(reals, 3)
    return values


def assert_same(found, expected, text):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), text
    np.testing.assert_array_equal(found, expected, err_msg=text)
    if expected.dtype.kind == "f":
        numbers = ~np.isnan(expected)
        assert (np.signbit(found) == np.signbit(expected))[numbers].all(), text


def check(device, text, **operands):
    expected = by_numpy(text, operands)
    if expected is None:
        with pytest.raises(locum.ArgumentError):
            locum.evaluate(text, operands, runtime=device.runtime)
    elif expected.dtype != np.float16:
        result = locum.evaluate(text, operands, runtime=device.runtime)
        assert_same(device.read(result), expected, f"{text} of {operands}")


@pytest.mark.parametrize("text", [*(f"a {x} b" for x in SIGNS), "minimum(a, b)", "maximum(a, b)"])
def test_each_operator_on_the_edges_of_each_type(device, text):
    pairs = itertools.product(REALS, REALS)
    if not device.is_cpu:
        is_division = "//" in text or "%" in text
        pairs = [(x, x) for x in (["i8", "i64", "u32", "f32", "f64"] if is_division else ["f32"])]
        pairs += [] if is_division else [("i16", "u8")]
    for a, b in pairs:
        x, y = edges(a)[:, None], edges(b)
        if "//" in text and not device.is_cpu and a == "f32":
            x = x[~(np.abs(x) > 65536) | np.isinf(x)][:, None]  # Larger counts are rounded.
        if device.takes(np.result_type(x, y)):
            check(device, text, a=x, b=y)


@pytest.mark.parametrize("name", [*EXACT, "-", "~"])
def test_each_exact_function(device, name):
    for a in REALS if device.is_cpu else ["f32", "i16"][: 1 + (name in ("abs", "sign", "-", "~"))]:
        check(device, f"{name}(a)", a=edges(a))


@pytest.mark.parametrize("to", REALS)
def test_casts_wrap_integers_and_saturate_reals(device, to):
    for a in REALS if device.is_cpu else ["f32"]:
        if device.takes(TYPES[to]):
            check(device, f"{to}(a)", a=edges(a))


@pytest.mark.parametrize("text", [*(f"{x}(a)" for x in ROUNDED), "atan2(a, b)", "hypot(a, b)"])
def test_each_real_function(device, text):
    for name in ["f32", "f64", "i16", "u64"] if device.is_cpu else ["f32"]:
        sizes = 10 ** np.random.default_rng(1).uniform(-12, 4, 1000)
        a = np.concatenate(
            [edges(name), np.outer([1, -1], sizes).ravel().astype("i8").astype(TYPES[name])]
        )
        if name[0] == "f":
            a = np.concatenate([edges(name), sizes, -sizes], dtype=TYPES[name])
        operands = {"a": a[:, None], "b": edges(name)} if "b" in text else {"a": a}
        expected = by_numpy(text, operands)
        found = device.read(locum.evaluate(text, operands, runtime=device.runtime))
        assert found.dtype == expected.dtype
        np.testing.assert_allclose(found, expected, rtol=8 * np.finfo(found.dtype).eps, atol=1e-37)
        assert (np.signbit(found) == np.signbit(expected))[expected == 0].all()


def test_numbers_take_the_type_of_the_array_if_they_fit():
    cpu = {"runtime": locum.Runtime("cpu", integers=True)}
    numbers = [True, 0, 3, -1, 200, 300, 2**63, 2**64 - 1, -(2**63), 0.1, 2.0]
    for name, sign, k in itertools.product(REALS, [*SIGNS, "/"], numbers):
        a = edges(name)
        for text, operands in (f"a {sign} k", {"a": a, "k": k}), (f"({k}) {sign} a", {"a": a}):
            expected = by_numpy(text, operands)
            if expected is not None:
                assert_same(np.asarray(locum.evaluate(text, operands, **cpu)), expected, text)
            elif name != "bool" or sign not in SIGNS[8:]:  # NumPy fails there, and need not.
                with pytest.raises(locum.ArgumentError):
                    locum.evaluate(text, operands, **cpu)
    a = edges("u64")
    for text in "a + (2**63 | 1)", "a + 2**63 // 2", "a & ~255 + 2**64", "a + (-2 & 2**63)":
        assert_same(np.asarray(locum.evaluate(text, a=a, **cpu)), by_numpy(text, {"a": a}), text)
    assert np.asarray(locum.evaluate("a < 2**64", a=a, **cpu)).all()
    assert_same(np.asarray(locum.evaluate("a & 2**64 - 2", a=a, **cpu)), a & 2**64 - 2, "mask")
    assert_same(np.asarray(locum.evaluate("clip(a, -5, 9)", a=a, **cpu)), a.clip(0, 9), "clip")


def test_whole_powers_wrap_and_negative_ones_truncate(device):
    a, b = edges("i32")[:, None], np.array([0, 1, 2, 9, 31, 1 << 30], "i4")
    check(device, "a ** b", a=a, b=b)
    found = locum.evaluate(
        "a ** b", a=np.int32([-2, -1, 0, 1, 2]), b=b[1:2] * -3, runtime=device.runtime
    )
    assert device.read(found).tolist() == [0, -1, 0, 1, 0]


@pytest.mark.parametrize(
    "text", ["a == b", "a != 1", "isnan(a) | isinf(b)", "where(isfinite(a), a, b)", "round(a)"]
)
def test_complex_numbers_go_by_their_parts(device, text):
    check(device, text, a=edges("c64")[:, None], b=edges("c64"))


def test_complex_takes_its_parts_as_they_are(device):
    a = edges("f32")
    found = device.read(locum.evaluate("complex(a, -a)", a=a, runtime=device.runtime))
    assert_same(found.real.copy(), a, "real")
    assert_same(found.imag.copy(), -a, "imag")


def random_view(random, device, name, shape):
    """The same view of an array on the host and of a resident one. It broadcasts to `shape`."""
    own = [length if random.random() < 0.8 else 1 for length in shape][random.integers(2) :]
    order = random.permutation(len(own))
    steps = random.choice([1, 1, 2, -1, -3], len(own))
    whole = random.integers(-9, 10, [own[axis] * abs(steps[axis]) + 1 for axis in order])
    whole = (whole / 4 if name[0] == "f" else whole).astype(TYPES[name])
    index = tuple(slice(1, None, step) if step > 0 else slice(None, 0, step) for step in steps)

    def view(array):
        return array.transpose(np.argsort(order))[(*index, ...)]

    return view(whole), view(device.upload(whole) if random.random() < 0.8 else whole)


def random_text(random, types, depth, parts):
    def part():
        return random_text(random, types, depth - 1, parts) if depth else random.choice(list("abc"))

    forms = [
        lambda: f"({part()} {random.choice(SIGNS)} {part()})",
        lambda: f"({part()} {random.choice(SIGNS[:5])} {random.choice([part(), '3', '5'])})",
        lambda: f"{random.choice(EXACT[:6] + types)}({part()})",
        lambda: f"{random.choice(['minimum', 'maximum'])}({part()}, {part()})",
        lambda: f"where({part()}, {part()}, {part()})",
    ]
    parts.append(forms[random.integers(len(forms))]())
    return parts[-1]


def random_problem(random, device):
    types = REALS if device.has_f64 else ["bool", "i8", "i16", "u8", "f32"]
    while True:
        shape = random.choice([1, 2, 3, 5, 8, 33, 700], random.integers(1, 5))
        if shape.prod() > 60_000:
            continue
        parts = []
        text = random_text(random, types, random.integers(3), parts)
        views = {name: random_view(random, device, random.choice(types), shape) for name in "abc"}
        values = [by_numpy(one, {name: pair[0] for name, pair in views.items()}) for one in parts]
        # NumPy rounds bool in f16, which locum lacks. Beside f32, i64 needs f64.
        allowed = TYPES.values() if device.has_f64 else [TYPES[name] for name in types]
        if all(one is not None and one.dtype in allowed for one in values):
            return text, {name: pair[1] for name, pair in views.items()}, values[-1]


def seeds(device):
    return range(SEEDS * (30 if device.is_cpu else 1))


def test_random_expressions_of_random_views(device):
    for seed in seeds(device):
        text, operands, expected = random_problem(np.random.default_rng(seed), device)
        found = device.read(locum.evaluate(text, operands, runtime=device.runtime))
        assert_same(found, expected, f"seed {seed}: {text}")


def test_random_reductions_of_those(device):
    names = ["sum", "min", "max", "argmin", "argmax", "any", "all", "mean", "var", "std"]
    for seed in seeds(device):
        random = np.random.default_rng([seed, 1])
        text, operands, values = random_problem(random, device)
        if seed % 4 == 0:
            text, values = "a", np.asarray(operands["a"])
        name = random.choice(names[: 10 if device.has_f64 or values.dtype == "f4" else 7])
        axis = tuple(int(x) for x in np.flatnonzero(random.random(values.ndim) < 0.6))
        axis = None if random.random() < 0.3 else axis
        options = {"axis": axis, "keepdims": seed % 3 == 0}
        found = locum.reduce_expression(name, text, operands, runtime=device.runtime, **options)
        found = device.read(found)
        with np.errstate(all="ignore"):
            expected = reduced_by_numpy(name, values, **options)
        story = f"seed {seed}: {name} of {text} along {axis}"
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape), story
        if found.dtype.kind == "f" and name not in ("min", "max"):
            finite = np.abs(values[np.isfinite(values)].astype("f8")).max(initial=1)
            slack = 64 * np.finfo(found.dtype).eps
            np.testing.assert_allclose(found, expected, slack, slack * finite, err_msg=story)
        else:
            np.testing.assert_array_equal(found, expected, err_msg=story)


def reduced_by_numpy(name, values, axis, keepdims):
    function = getattr(np, name)
    if name.startswith("arg") and axis is not None:
        shape = values.sum(axis, keepdims=keepdims).shape
        last = np.moveaxis(values, axis, range(values.ndim - len(axis), values.ndim))
        return function(last.reshape(int(np.prod(shape)), -1), 1).reshape(shape)
    narrow = np.asarray(function(values, axis, keepdims=keepdims))
    if values.dtype != np.float32:
        return narrow
    return np.asarray(function(values.astype("f8"), axis, keepdims=keepdims)).astype(narrow.dtype)


def test_a_sum_has_the_same_bits_fused_or_not_and_through_any_view(device):
    a, b = np.random.default_rng(2).standard_normal((2, 301, 407), "f4")
    expected = locum.reduce("sum", np.ascontiguousarray(((a - b) ** 2).T)).item()
    x, y = device.upload(a).T, device.upload(b).T
    assert device.read(locum.reduce_expression("sum", "(x-y)**2", x=x, y=y)) == expected
    assert device.read(locum.reduce("sum", device.upload((a - b) ** 2).T)) == expected


@pytest.mark.parametrize("name", ["sum", "prod", "max", "argmin", "std", "norm"])
def test_reductions_of_rounded_elements(device, name):
    a = np.random.default_rng(3).uniform(-1, 1, (5, 40_000)).astype("f4")
    a[:, ::7] = np.nan
    values = np.exp(a.astype("f8") / 64)
    function = {"norm": lambda x, axis: np.sqrt(np.nansum(x * x, axis))}.get(name)
    for axis in 0, 1:
        with np.errstate(all="ignore"):
            data = values[:, 1:7] if axis == 0 else values
        operand = device.upload(a)[:, 1:7] if axis == 0 else a
        found = locum.reduce_expression(
            name, "exp(a/64)", a=operand, axis=axis, skip_nan=True, runtime=device.runtime
        )
        found = device.read(found)
        if name == "argmin":
            np.testing.assert_allclose(
                np.take_along_axis(data, np.expand_dims(found, axis), axis).ravel(),
                np.nanmin(data, axis),
                rtol=1e-6,
            )
        else:
            expected = (function or getattr(np, f"nan{name}"))(data, axis)
            np.testing.assert_allclose(found, expected, rtol=3e-3 if name == "prod" else 1e-4)


def test_empty_arrays_and_dots_over_several_axes(device):
    empty = device.upload(np.zeros((3, 0, 2), "f4"))
    for name in "any", "all", "sum":
        found = locum.reduce(name, empty[::2], axis=(1, 2))
        assert_same(np.asarray(found), getattr(np, name)(np.asarray(empty)[::2], (1, 2)), name)
    a = np.arange(-60, 60, dtype="i1").reshape(4, 5, 6)
    x = device.upload(a)
    expected = (a.astype("i8") * a[::-1]).sum((0, 2))
    assert_same(device.read(locum.reduce("dot", x, x[::-1], axis=(0, 2))), expected, "axes")
    assert device.read(locum.reduce("dot", x[:, ::2], x[::-1, ::2])) == expected[::2].sum()


def test_integers_widen_in_arithmetic_unless_the_runtime_keeps_them():
    a = np.uint8([1, 200, 250])
    for text, expected in {
        "a": a.astype("f8"),
        "a + a": a * 2.0,
        "-a": a * -1.0,
        "sqrt(a)": np.sqrt(a.astype("f8")),
        "a // 7": a // 7.0,
        "a * f32(2)": a * 2.0,
        "minimum(a, 220) * 2": np.minimum(a, 220) * 2.0,
        "where(a > 1, a, -1)": np.array([-1.0, 200, 250]),
        "a > 1": a > 1,
        "a & 8": a & 8,
        "u8(a) + u8(a)": a + a,
        "(a > 1) * f32(2)": np.float32([0, 2, 2]),
    }.items():
        assert_same(np.asarray(locum.evaluate(text, a=a)), expected, text)
