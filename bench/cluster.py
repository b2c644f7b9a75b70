"""Two single-threaded Dask workers beside two threads, on one matrix profile."""

import locum
import locum.dask
import numpy as np
from distributed import Client
from timing import median_seconds


def main() -> None:
    walk = np.random.default_rng(1).standard_normal(2**18).cumsum()
    runtime = locum.Runtime("cpu", strict=True, threads=2)
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        shared = locum.dask.matrix_profile(client, walk, 256)
        np.testing.assert_allclose(
            shared.distance, locum.matrix_profile(walk, 256, runtime=runtime).distance, rtol=1e-6
        )
        assert {attempt.device for attempt in shared.report.attempts} == {"cpu:0"}
        workers = median_seconds(lambda: locum.dask.matrix_profile(client, walk, 256))
        threads = median_seconds(lambda: locum.matrix_profile(walk, 256, runtime=runtime))
    print(f"Two threads {threads:.2f} s, two workers {workers:.2f} s: {threads / workers:.2f}x")


if __name__ == "__main__":
    main()
