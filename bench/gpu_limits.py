"""What a GPU can do at most, measured through PyTorch."""

from functools import partial

from timing import Call, median_seconds

CHAINS, STEPS = 8, 2048
MULTIPLY_ADDS = f"""
template <typename T> T multiply_adds(T x) {{
  T sums[{CHAINS}], total = 0;
  for (int n = 0; n < {CHAINS}; ++n) sums[n] = x + n;
  #pragma unroll 16
  for (int step = 0; step < {STEPS}; ++step)
    for (int n = 0; n < {CHAINS}; ++n) sums[n] = sums[n] * x + T(0.5);
  for (int n = 0; n < {CHAINS}; ++n) total += sums[n];
  return total;
}}"""


def gpu_limits() -> dict[str, float]:
    """Bytes and operations a second. The operations are those without matrix units."""
    import torch
    from torch.cuda.jiterator import _create_jit_fn

    def seconds(call: Call) -> float:
        return median_seconds(lambda: (call(), torch.cuda.synchronize()))

    source = torch.rand(1 << 30, device="cuda")
    # A GPU reads about as fast as it copies, with both directions counted.
    copy = 2 * source.nbytes / seconds(partial(torch.empty_like(source).copy_, source))
    limits = {"read": copy, "copy": copy}
    for name, dtype in (("fma/f32", torch.float32), ("fma/f64", torch.float64)):
        x = source[: 1 << 24].to(dtype)
        operations = 2 * CHAINS * STEPS * len(x)
        limits[name] = operations / seconds(partial(_create_jit_fn(MULTIPLY_ADDS), x))
    return limits
