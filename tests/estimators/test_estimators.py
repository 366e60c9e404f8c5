import math

import naive_graphical as naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from banditcheck.estimators import (
    ESTIMATORS,
    InputError,
    RunningInterval,
    confidence_interval,
    estimate,
)

# Hypothesis draws samples with no regard to v or to their order.
pytestmark = pytest.mark.filterwarnings("ignore::banditcheck.estimators.SampleWarning")
names = st.sampled_from(["tem", "mom", "mean"])
samples = st.lists(st.floats(-1e3, 1e3), min_size=40, max_size=300)
tails = st.fixed_dictionaries(
    {"epsilon": st.floats(0.05, 1), "v": st.floats(0.01, 1e4), "delta": st.floats(0.02, 0.9)}
)


@given(samples, tails)
def test_estimates_match_their_definitions(xs, given):
    log = math.log(1 / given["delta"])
    expected = {
        "tem": naive.truncated_mean(xs, given["epsilon"], given["v"], log),
        "mom": naive.median_of_means(xs, math.ceil(8 * log)),
        "mean": math.fsum(xs) / len(xs),
    }
    assert {name: estimate(xs, name, **given) for name in expected} == pytest.approx(
        expected, abs=1e-9
    )


@given(names, samples, tails)
def test_incremental_equals_batch_and_its_radius_equals_the_formula(name, xs, given):
    running = RunningInterval(name, **given)
    for count, x in enumerate(xs, 1):
        running.add(x)
        if count >= 40 and count % 7 == 5:
            batch = confidence_interval(xs[:count], name, **given)
            assert running.interval() == pytest.approx(batch, rel=1e-9, abs=1e-9)


@given(names, samples, tails, st.sampled_from([-4.0, -1.0, 0.25, 8.0]))
def test_scale_equivariance(name, xs, given, factor):
    scaled = {**given, "v": given["v"] * abs(factor) ** (1 + given["epsilon"])}
    centre, low, high = confidence_interval(xs, name, **given)
    moved = confidence_interval(factor * np.array(xs), name, **scaled)
    assert moved == pytest.approx(
        (factor * centre, *sorted((factor * low, factor * high))), abs=1e-8
    )


@given(st.sampled_from(["mom", "mean"]), samples, tails, st.floats(-100, 100))
def test_shift_equivariance(name, xs, given, shift):
    moved = estimate(np.array(xs) + shift, name, **given)
    assert moved == pytest.approx(estimate(xs, name, **given) + shift, abs=1e-9)


@given(names, tails, st.integers(60, 10**9))
def test_radii_are_monotone(name, given, n):
    radius = ESTIMATORS[name].radius
    here = radius(n=n, **given)
    assert radius(n=2 * n, **given) < here
    assert radius(n=n, **{**given, "v": 2 * given["v"]}) > here
    assert radius(n=n, **{**given, "delta": given["delta"] / 2}) > here


def test_an_outlier_spoils_only_its_own_block():
    running = RunningInterval("mom", epsilon=1, v=1)
    for x in [1e200, *[0.1] * 299]:
        running.add(x)
    assert running.interval().estimate == pytest.approx(0.1)


def test_no_interval_before_there_are_enough_samples():
    running = RunningInterval("mom", epsilon=1, v=1)
    for _ in range(29):  # ⌈8 log 40⌉ = 30 blocks
        running.add(1.0)
    assert running.interval()[1:] == (-math.inf, math.inf)
    running.add(1.0)
    assert running.interval().estimate == 1


@pytest.mark.parametrize(
    ("xs", "changes", "cause"),
    [
        ([1, math.nan], {}, "sample 1 is nan"),
        ([], {}, "non-empty"),
        ([[1.0]], {}, "flat"),
        (["a"], {}, "must be numbers"),
        ([1.0] * 5, {}, "at least 30 samples"),
        ([1.0], {"epsilon": 1.5}, r"epsilon must be in \(0, 1\]"),
        ([1.0], {"v": 0}, "v must be positive"),
        ([1.0], {"delta": 1}, "delta must be"),
        ([1.0], {"estimator": "mon"}, "did you mean 'mom'"),
    ],
)
def test_bad_input_names_its_cause(xs, changes, cause):
    with pytest.raises(InputError, match=cause):
        confidence_interval(xs, **{"epsilon": 1, "v": 1, **changes})
