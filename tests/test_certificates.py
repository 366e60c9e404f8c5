import json
import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from banditcheck.verify import Finite, sharpen
from banditcheck.verify.certificates import finding
from banditcheck.verify.certificates.checking import holds
from banditcheck.verify.checks.certified import OF_MEDIAN, OF_TRUNCATED
from banditcheck.verify.checks.subjects import Setting
from banditcheck.verify.checks.worst_law import Regime, search

EPSILONS = st.sampled_from([0.1, 0.3, 0.5, 0.8, 1.0])
DELTAS = st.sampled_from([0.6, 0.3, 0.1, 0.01])
PROOFS = [
    finding.truncated(0.5, 1000),
    finding.truncated(1, 1, power=3),
    finding.median_anywhere(1),
    finding.median_at(0.5, 0.01, 370),
]


@pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.scope)
def test_a_tampered_certificate_fails(proof):
    assert holds(proof)
    changes = [{"constant": 0.995 * proof.constant}, {"power": 1.1 * proof.power}]
    name = "tilt" if proof.estimator == "tem" else "chance"
    changes += [{name: factor * getattr(proof, name)} for factor in (0.9, 1.1)]
    assert not any(holds(proof.changed(**change)) for change in changes)


def test_a_certificate_does_not_stretch_beyond_its_range():
    assert not holds(PROOFS[0].changed(epsilon=1))
    assert not holds(PROOFS[0].changed(least_n=2))
    assert not holds(PROOFS[3].changed(n=400))


def test_constants_worked_out_by_hand():
    # For every n, the best u solves e^u - 1 = 2u, and the constant is 1 + 1/u.
    assert finding.truncated(1).constant == pytest.approx(1 + 1 / 1.256431, rel=1e-3)
    # Cantelli's inequality and the binomial tail of 37 blocks.
    assert finding.median_at(1, 0.01, 3700).constant == pytest.approx(2.11, abs=0.005)


@given(st.booleans(), EPSILONS, DELTAS, st.integers(1, 80), st.floats(0.3, 1.5), st.integers(0, 99))
def test_no_certificate_contradicts_the_worst_law(median, epsilon, delta, n, factor, seed):
    constant = OF_MEDIAN if median else OF_TRUNCATED
    n += median * math.ceil(-8 * math.log(delta))
    best = constant.certify_at(epsilon, delta, n)
    worst = search(constant.with_value(best.constant), Regime(epsilon, delta, n), 25, seed)
    assert holds(best)
    assert worst.ratio <= 1
    exponent = 1 + epsilon if median else 1
    refuted = best.constant * max(worst.ratio, 1e-3) ** exponent * min(factor, 0.999)
    assert not holds(best.changed(constant=refuted))


@given(
    st.booleans(),
    EPSILONS,
    DELTAS,
    st.integers(1, 12),
    st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 40)), min_size=2, max_size=4),
)
def test_no_certificate_contradicts_any_finite_law(median, epsilon, delta, n, atoms):
    constant, law = (
        OF_MEDIAN if median else OF_TRUNCATED,
        Finite.from_samples(*zip(*atoms, strict=True)),
    )
    n += median * math.ceil(-8 * math.log(delta))
    assume(v := law.moment(constant.subject.moment, 1 + epsilon))
    proof = finding.median_anywhere(epsilon, 2) if median else finding.truncated(epsilon, n, 2)
    subject = constant.with_value(proof.constant)
    setting = Setting(law=law, epsilon=epsilon, v=v, delta=delta, n=n)
    assert (
        subject.exact_misses(setting).probability_above(subject.radius(**setting.values))
        <= delta**2
    )


def test_sharpen_keeps_both_ends_of_its_bracket(cli, tmp_path):
    values = ("epsilon=1", "delta=0.01", "n=100")
    found = json.loads(cli("sharpen", "gou2023.prop1", *values, "--out", tmp_path, "--json").stdout)
    assert (
        found["refuted_below"]
        < found["proved_above"]
        < 1.5 * found["refuted_below"]
        < found["stated"]
    )
    assert cli("replay", tmp_path / "witness.json").exit_code == 0
    path = tmp_path / "certificate.json"
    assert cli("replay", path).exit_code == 0
    stored = json.loads(path.read_text())
    stored["certificate"]["constant"] = found["refuted_below"]
    path.write_text(json.dumps(stored))
    assert cli("replay", path).exit_code == 1


@pytest.mark.parametrize(
    ("claim", "values", "message"),
    [
        ("gou2023.thm1", {"n": 5}, "no radius"),
        ("gou2023.prop1", {}, "needs n"),
        ("gou2023.prop2", {"n": 5}, "n >= "),
        ("gou2023.prop1", {"n": 10**9}, "limit"),
    ],
)
def test_what_cannot_be_sharpened(claim, values, message):
    with pytest.raises(ValueError, match=message):
        sharpen(claim, epsilon=1, delta=0.01, **values)
