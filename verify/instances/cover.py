"""The cheapest clique cover: a weighted set cover in which sub-cliques matter."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from ...estimators.arrays import Floats
from .solver import Budget, Solution, cheapest_set_cover

Clique = tuple[int, ...]
# The cost of cliques, from their smallest gap, largest gap and largest neighbourhood. It must not
# fall when a clique gains an arm.
Cost = Callable[[Floats, Floats, Floats], Floats]


@dataclass(frozen=True)
class _Prices:
    cost: Cost
    gaps: Floats
    sizes: Floats

    def of(self, cliques: Sequence[Clique]) -> Floats:
        """Each clique is sorted by gap."""
        first, last = [clique[0] for clique in cliques], [clique[-1] for clique in cliques]
        sizes = np.array([self.sizes[list(clique)].max() for clique in cliques])
        return self.cost(self.gaps[first], self.gaps[last], sizes)

    def in_order(self, arms: Sequence[int]) -> list[int]:
        return sorted(arms, key=lambda arm: (self.gaps[arm], arm))


def cheapest_cover(
    graph: nx.Graph, gaps: Floats, sizes: Floats, cost: Cost, budget: Budget
) -> Solution[Clique]:
    """Cover the arms with a positive gap. Equal `sizes` save work if the cost ignores them."""
    prices = _Prices(cost, gaps, sizes)
    suboptimal = graph.subgraph(np.flatnonzero(gaps > 0).tolist()).copy()
    parts = [
        _cover_component(suboptimal.subgraph(arms).copy(), prices, budget)
        for arms in sorted(nx.connected_components(suboptimal), key=len)
    ]
    return Solution.total(parts)


def _cover_component(graph: nx.Graph, prices: _Prices, budget: Budget) -> Solution[Clique]:
    greedy = _greedy(graph, prices)
    if greedy.exact:
        return greedy
    candidates: set[Clique] = set()
    for clique in nx.find_cliques(graph):
        for run in _runs_worth_keeping(prices.in_order(clique), prices, budget):
            candidates.add(run)
        if budget.spent:
            return greedy
    cliques = sorted(candidates)
    return cheapest_set_cover(cliques, prices.of(cliques), greedy, budget)


def _runs_worth_keeping(clique: list[int], prices: _Prices, budget: Budget) -> Iterator[Clique]:
    """Any sub-clique extends, at no cost, to consecutive arms of those below its largest size."""
    for cap in np.unique(prices.sizes[clique]):
        arms = [arm for arm in clique if prices.sizes[arm] <= cap]
        if not budget.spend(len(arms) ** 2):
            return
        costs = _run_costs(arms, prices)
        gaps = np.r_[-math.inf, prices.gaps[arms], math.inf]
        for first in np.flatnonzero(gaps[1:-1] > gaps[:-2]).tolist():
            for last in range(first, len(arms)):
                halves = costs[first, first:last] + costs[first + 1 : last + 1, last]
                if gaps[last + 2] > gaps[last + 1] and not (halves < costs[first, last]).any():
                    budget.spend(last - first)
                    yield tuple(arms[first : last + 1])


def _run_costs(arms: list[int], prices: _Prices) -> Floats:
    """Entry [i, j] is the cost of arms[i..j], for i ≤ j."""
    gaps = prices.gaps[arms]
    sizes = np.maximum.accumulate(np.triu(np.tile(prices.sizes[arms], (len(arms), 1))), axis=1)
    return prices.cost(gaps[:, None], gaps[None, :], np.maximum(sizes, 1))


def _greedy(graph: nx.Graph, prices: _Prices) -> Solution[Clique]:
    """A cover, and a lower limit: arms that share no edge each need a clique of their own."""
    arms = prices.in_order(list(graph))
    alone = dict(zip(arms, prices.of([(arm,) for arm in arms]).tolist(), strict=True))
    cliques: list[Clique] = []
    uncovered = set(arms)
    for arm in arms:
        if arm in uncovered:
            chain, common = [arm], uncovered.intersection(graph[arm])
            for other in prices.in_order(list(common)):
                if other in common:
                    chain.append(other)
                    common.intersection_update(graph[other])
            gaps, sizes = prices.gaps[chain], np.maximum.accumulate(prices.sizes[chain])
            savings = np.cumsum([alone[a] for a in chain]) - prices.cost(gaps[:1], gaps, sizes)
            cliques.append(tuple(chain[: int(np.argmax(savings)) + 1]))
            uncovered.difference_update(cliques[-1])
    lower, blocked = 0.0, set()
    for arm in sorted(arms, key=lambda arm: -alone[arm]):
        if arm not in blocked:
            lower += alone[arm]
            blocked.update(graph[arm])
    return Solution(lower, math.fsum(prices.of(cliques)), tuple(cliques))
