import math

from hypothesis import given

from banditcheck.algorithms import Problem
from banditcheck.verify.strategies import graphs, laws, tapes


@given(laws(epsilon=0.5))
def test_laws_have_the_moment(law):
    assert math.isfinite(law.moment("raw", 1.5))


@given(graphs(3, 5), tapes(n_arms=2, length=7))
def test_graphs_and_tapes_have_their_sizes(graph, rewards):
    assert 3 <= Problem.from_graph(graph, horizon=7).n_arms <= 5
    assert [len(tape) for tape in rewards] == [7, 7]
    assert all(math.isfinite(x) for tape in rewards for x in tape)
