"""The forms in which the `*_bounds` modules state an algorithm and its guarantee."""

from dataclasses import dataclass

import sympy

from ..estimators.formula import Formula


@dataclass(frozen=True)
class Index:
    """An index, estimate + bonus, in terms of an arm's count n and the confidence δ.

    The estimate is a truncated mean if there is a `threshold` for the nth sample, a median of
    means if there is a number of `blocks`, and otherwise the plain mean.
    """

    bonus: Formula
    confidence: Formula  # δ in round t.
    threshold: Formula | None = None
    blocks: Formula | None = None


@dataclass(frozen=True)
class CoverBound:
    """Expected regret is at most inf over clique covers of Σ per_clique, plus Σ per_arm.

    Only suboptimal arms count. In `per_clique`, `neighborhood` is the clique's largest |N(i)|.
    """

    per_clique: sympy.Expr
    per_arm: sympy.Expr
    citation: str
    preconditions: tuple[sympy.Basic, ...] = ()
    one_clique: bool = False  # The graph must be complete, and is its own cover.

    def __str__(self) -> str:
        over = "" if self.one_clique else "inf over clique covers of the sum over cliques of "
        terms = ((over, self.per_clique), ("the sum over arms of ", self.per_arm))
        return " + ".join(f"{words}[{term}]" for words, term in terms if term != 0)

    def latex(self) -> str:
        over = "" if self.one_clique else r"\inf_{\mathcal C} \sum_{C \in \mathcal C}"
        terms = ((over, self.per_clique), (r"\sum_i", self.per_arm))
        return " + ".join(
            rf"{sign} \left[{Formula(term).latex()}\right]" for sign, term in terms if term != 0
        )

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"
