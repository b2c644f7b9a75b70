"""Two single-threaded Dask workers beside two threads, on one matrix profile."""

import os
from collections.abc import Callable
from functools import partial

import locum
import locum.dask
import numpy as np
from distributed import Client
from timing import median_seconds, require_best_cpu


def checked(call: Callable[[], locum.Profile]) -> locum.Profile:
    profile = call()
    require_best_cpu((attempt.device, attempt.variant) for attempt in profile.report.attempts)
    return profile


def main() -> None:
    os.environ.update(LOCUM_BACKEND="cpu", LOCUM_STRICT="1")  # For the workers.
    walk = np.random.default_rng(1).standard_normal(2**18).cumsum()
    runtime = locum.Runtime("cpu", strict=True, threads=2)
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        shared = partial(checked, partial(locum.dask.matrix_profile, client, walk, 256))
        alone = partial(checked, partial(locum.matrix_profile, walk, 256, runtime=runtime))
        np.testing.assert_allclose(shared().distance, alone().distance, rtol=1e-6)
        workers, threads = median_seconds(shared), median_seconds(alone)
    print(f"Two threads {threads:.2f} s, two workers {workers:.2f} s: {threads / workers:.2f}x")


if __name__ == "__main__":
    main()
