import math
import statistics
import warnings
from fractions import Fraction

import numpy as np
import pytest

from banditcheck.estimators import (
    InputError,
    RunningInterval,
    SampleWarning,
    confidence_interval,
    diagnostics,
    estimate,
)
from banditcheck.estimators.assumptions import CENTRAL_MOMENT, RAW_MOMENT

pytestmark = pytest.mark.filterwarnings("error")
SKEWED = np.random.default_rng(5).pareto(2.5, 6000)  # E X² = 8/3.


def running(samples, name, **given):
    interval = RunningInterval(name, **given)
    for sample in samples:
        interval.add(sample)
    return interval.interval()


@pytest.mark.parametrize("call", [estimate, confidence_interval, running])
@pytest.mark.parametrize("name", ["mom", "tem"])
@pytest.mark.parametrize(
    "samples",
    [
        np.sort(SKEWED),
        np.sort(SKEWED[:40])[::-1],
        np.r_[np.sort(SKEWED[:3000]), np.sort(SKEWED[3000:])],
        np.r_[SKEWED[:3000], SKEWED[3000:] + 0.5],
        np.r_[np.zeros(2000), np.ones(8)],
    ],
)
def test_an_order_that_follows_the_values_is_named(call, name, samples):
    with pytest.warns(SampleWarning, match="order") as caught:
        call(samples, name, epsilon=1, v=5)
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize("call", [confidence_interval, running])
@pytest.mark.parametrize("name", ["mom", "tem", "mean"])
@pytest.mark.parametrize("samples", [30 * SKEWED, np.r_[SKEWED[:99], 1e9]])
def test_samples_that_contradict_v_are_named(call, name, samples):
    with pytest.warns(SampleWarning, match="contradict v = 3,"):
        call(samples, name, epsilon=1, v=3)


def test_what_the_answer_does_not_depend_on_gives_no_warning():
    assert estimate(np.sort(SKEWED), "mean", epsilon=1, v=1e-9) == pytest.approx(SKEWED.mean())
    assert confidence_interval(SKEWED + 1e6, "mom", epsilon=1, v=3).low > 1e6


def test_false_alarms_stay_within_the_level_on_the_laws_that_attain_markovs_bound(monkeypatch):
    monkeypatch.setattr(diagnostics, "FALSE_ALARM", 0.05)
    rng, alarms = np.random.default_rng(0), np.zeros(3)
    for chance in np.tile([0.002, 0.05, 0.5], 100):
        samples = (rng.random(300) < chance) * rng.choice([-1, 1], 300) / chance ** (1 / 1.2)
        doubts = [
            diagnostics.doubt_of_v(samples, kind, 0.2, 1) for kind in (RAW_MOMENT, CENTRAL_MOMENT)
        ]
        alarms += [bool(doubt) for doubt in (*doubts, diagnostics.doubt_of_order(samples))]
    assert alarms.max() <= 0.05 * 300


@pytest.mark.parametrize("call", [confidence_interval, running])
@pytest.mark.parametrize("name", ["mom", "tem", "mean"])
@pytest.mark.parametrize("filler", [-1e6, math.nan])
def test_masked_samples_are_left_out(call, name, filler):
    hidden = np.arange(400) % 7 == 0
    masked = np.ma.array(np.where(hidden, filler, SKEWED[:400]), mask=hidden)
    assert call(masked, name, epsilon=1, v=3) == call(SKEWED[:400][~hidden], name, epsilon=1, v=3)


def test_samples_that_are_all_masked_are_refused():
    with pytest.raises(InputError, match="masked"):
        estimate(np.ma.masked_all(50), epsilon=1, v=1)


@pytest.mark.parametrize(
    "outliers",
    [[3e50, 7e25], [1e300, -1e200, 1e100, 1e30], [1.5e308, 0, 0, 1.5e308], [1e60, 1e30, 1] * 70],
)
@pytest.mark.parametrize("place", [0, 77])
def test_running_and_batch_medians_are_exact_after_huge_outliers(outliers, place):
    warnings.simplefilter("ignore", SampleWarning)
    samples = np.insert(SKEWED[:1000], place, outliers)
    size = len(samples) // 30  # ⌈8 log 40⌉ blocks.
    sums = [sum(map(Fraction, samples[k * size : (k + 1) * size])) for k in range(30)]
    exact = float(statistics.median(sums) / size)
    for call in (running, confidence_interval):
        assert call(samples, "mom", epsilon=1, v=3).estimate == pytest.approx(exact, rel=1e-11)


@pytest.mark.parametrize("call", [confidence_interval, running])
@pytest.mark.parametrize("huge", [1e45, 1.7e308])
def test_outliers_that_cancel_leave_the_plain_mean_exact(call, huge):
    warnings.simplefilter("ignore", SampleWarning)
    samples = [huge, huge, 1e22, *[2.0] * 94, -huge, -1e22, -huge]
    assert call(samples, "mean", epsilon=1, v=3).estimate == pytest.approx(1.88, rel=1e-15)
