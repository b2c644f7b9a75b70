"""`locum.anomalies`: the package's own conversions, options and errors."""

import locum
import numpy as np
import pytest


def cycle(rows=2000, seed=1):
    return np.sin(np.arange(rows) / 9) + np.random.default_rng(seed).normal(0, 0.05, rows)


def places(result):
    return sorted((one.start, one.end, one.kind, one.column) for one in result.anomalies)


def test_findings_have_their_attributes():
    series = cycle()
    assert locum.anomalies(series).anomalies == []
    series[600:700] = 0.5
    series[1500] += 2
    result = locum.anomalies(series.tolist(), runtime=locum.Runtime("cpu", strict=True))
    assert places(result) == [(600, 700, "flat", 0), (1500, 1501, "spike", 0)]
    assert all(one.score >= 1 and one.window >= 3 for one in result.anomalies)
    assert "stuck at 0.5" in [one.description for one in result.anomalies]
    assert (result.report.kernel, result.report.device) == ("anomalies", "cpu:0")
    assert places(locum.anomalies(series, None, np.int64(1000))) == [(1500, 1501, "spike", 0)]
    assert len(locum.anomalies(series, top=4).anomalies) == 4


def test_columns_are_numbered_or_named():
    table = np.column_stack([cycle(seed=1), cycle(seed=2)]).astype(np.float32)
    table[800, 1] = 5
    table[100:120, 0] = np.nan
    for form in (table, table.T, locum.upload(table)):
        assert places(locum.anomalies(form)) == [(800, 801, "spike", 1)]
    frame = pytest.importorskip("pandas").DataFrame(table, columns=["flow", "heat"])
    frame.insert(0, "site", "north")
    assert places(locum.anomalies(frame)) == [(800, 801, "spike", "heat")]


def test_bad_arguments_raise():
    with pytest.raises(ValueError, match="at least 32"):
        locum.anomalies([1, 2, 3])
    with pytest.raises(ValueError, match="from 0 to 1999"):
        locum.anomalies(cycle(), normal_until=-1)
    with pytest.raises(TypeError):
        locum.anomalies(cycle(), top=1.5)


def test_a_timeout_or_the_progress_callback_stops_it():
    with pytest.raises(locum.DeadlineError):
        locum.anomalies(cycle(300_000), timeout=0.05)

    def interrupt(share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        locum.anomalies(cycle(300_000), progress=interrupt)
