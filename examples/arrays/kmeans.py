"""k-means, in which only the verdict on each round leaves the device."""

from typing import Any

import locum
import numpy as np


def better_centres(points: Any, centres: Any, ids: Any) -> Any:
    """`ids` numbers the centres. A centre with no points stays where it is."""
    # A point's own length is the same for every centre, so it is left out of the distance.
    lengths = locum.reduce_expression("sum", "c*c", c=centres, axis=1)
    labels = locum.reduce_expression("argmin", "n - 2*p", n=lengths, p=points @ centres.T, axis=1)
    members = locum.evaluate("f32(labels[:, None] == ids)", labels=labels, ids=ids)
    counts = members.sum(axis=0)[:, None]
    return locum.evaluate("where(n > 0, s/n, c)", n=counts, s=members.T @ points, c=centres)


def kmeans(points: Any, centres: Any, ids: Any, rounds: int) -> Any:
    for _ in range(rounds):
        last, centres = centres, better_centres(points, centres, ids)
        if locum.reduce_expression("all", "a == b", a=last, b=centres):
            break
    return centres


if __name__ == "__main__":
    random = np.random.default_rng(1)
    truth = random.uniform(-10, 10, (16, 8))
    data = (truth[np.arange(100_000) % 16] + random.normal(size=(100_000, 8))).astype(np.float32)
    found = kmeans(locum.upload(data), locum.upload(data[:16]), locum.upload(np.arange(16)), 20)
    print(f"Within {np.abs(found.numpy() - truth).max():.2f}, on {found.report.device}")
