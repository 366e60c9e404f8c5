import json
import math

import pandas as pd
import pytest
from helpers import constant_instance

from banditcheck.verify import bound, compare, reproduce


def test_compare_finds_where_two_bounds_cross(tmp_path):
    instance = constant_instance([-0.1, -0.1, 0, 0.1], [(0, 1)], epsilon=1, v=0.01, horizon=2000)
    comparison = compare(instance, runs=1, jobs=1, out=tmp_path)
    horizon, after, before = comparison.crossings[-1]
    for factor, sign in ((0.5, 1), (2, -1)):
        lower, higher = (
            bound(claim, instance, horizon=round(factor * horizon)).value
            for claim in (after, before)
        )
        assert sign * (lower - higher) > 0
    rows = {row.claim: row for row in comparison.rows}
    assert rows["gou2023.thm1"].bound == pytest.approx(60 * math.log(2000) + 0.5 + math.pi**2 / 6)
    assert "[0, 1]" in rows["gou2023.baselines.ucb-n"].reason
    stored = json.loads((tmp_path / "results.json").read_text())
    assert stored["graph"]["independence_number"]["upper"] == 3
    assert (tmp_path / "graph.png").stat().st_size > 5000


def test_compare_leaves_out_what_the_moment_bound_rules_out(cli, write):
    arms = '[{ law = "constant", value = 5 }, { law = "constant", value = 4 }]'
    path = write("p.toml", f"epsilon = 1\nv = 1\nhorizon = 500\narms = {arms}")
    result = cli("compare", "--problem", path, "--jobs", 1)
    assert result.exit_code == 0
    assert "raw moment of 25" in result.stdout
    data = json.loads(cli("compare", "--problem", path, "--jobs", 1, "--json").stdout)
    assert {"rune-mom", "rune-tem"} & {r["algorithm"] for r in data["results"]} == {"rune-mom"}


def test_reproduce_tunes_equally_and_judges_each_ordering(tmp_path):
    result = reproduce("gou2023", runs=5, out=tmp_path)
    tuning = pd.read_csv(tmp_path / "tuning.csv").groupby(["panel", "algorithm"])
    assert tuning.size().nunique() == 1
    means = {setup[:3]: runs.regret.mean() for setup, runs in result.results.items()}
    assert len(result.orderings) == 12
    for each in result.orderings:
        better, worse = (means[each.panel, each.constants, a] for a in (each.better, each.worse))
        assert each.advantage == pytest.approx(worse - better)
        assert each.outcome in ("within noise", "reproduced" if better < worse else "reversed")
    # Untuned, RAAE is still in its first epoch.
    assert result.orderings[0].outcome == "reversed"
    assert len(list(tmp_path.glob("*.png"))) == 6
