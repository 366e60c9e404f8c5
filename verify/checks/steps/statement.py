"""A step as the checks hold it, and how one is read from what a user wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from ....estimators.errors import InputError
from .enclosing import CONSTANTS, MOST_TERMS
from .floating import KNOWN_FUNCTIONS
from .functions import REWRITTEN, SPECIAL
from .region import ORDERS, in_order

MOST_SYMBOLS = 16
MOST_NODES = 2000
_INDEX = sympy.Symbol("_index", integer=True)  # So that no free symbol is taken for a sum's own.
_LONGEST_DECIMAL = 12
_LARGEST_DENOMINATOR = 10_000
_FUNCTIONS = (*KNOWN_FUNCTIONS, *REWRITTEN, sympy.Sum, sympy.Piecewise)
_STRUCTURE = (sympy.Add, sympy.Mul, sympy.And, sympy.Or, sympy.Rel, sympy.Tuple)


@dataclass(frozen=True)
class Step:
    """smaller ≤ larger, or < if strict, wherever the conditions hold."""

    smaller: sympy.Expr
    larger: sympy.Expr
    conditions: tuple[sympy.Basic, ...] = ()
    is_strict: bool = False

    @property
    def symbols(self) -> list[sympy.Symbol]:
        return in_order(sympy.Tuple(self.smaller, self.larger, *self.conditions).free_symbols)

    def times(self, factor: sympy.Expr) -> "Step":
        """The step with its larger side multiplied."""
        return replace(self, larger=factor * self.larger)


def read_steps(statement: Any, where: Any) -> tuple[Step, ...]:
    """One step for an inequality, and two for an equation."""
    if isinstance(statement, bool) or statement in (sympy.true, sympy.false):
        raise InputError(
            f"the step is plain {statement}, since it was evaluated as it was written; "
            "write Le(left, right, evaluate=False), or Eq(left, right, evaluate=False) for =="
        )
    if not isinstance(statement, (*ORDERS, sympy.Eq)):
        raise InputError(f"a step is a sympy inequality, as in left <= right, not {statement!r}")
    given = [_condition(rule) for rule in (where if isinstance(where, list | tuple) else [where])]
    real = _real_symbols(sympy.Tuple(*statement.args, *given))
    left, right = (_checked(side.xreplace(real)) for side in statement.args)
    parts = (part for rule in given for part in sympy.And.make_args(rule))
    read = (_checked(part.xreplace(real)) for part in parts)
    conditions = tuple(rule for rule in read if rule != sympy.true)
    if isinstance(statement, sympy.Eq):
        return Step(left, right, conditions), Step(right, left, conditions)
    sides = (left, right) if "<" in statement.rel_op else (right, left)
    return (Step(*sides, conditions, "=" not in statement.rel_op),)


def _condition(rule: Any) -> sympy.Basic:
    if rule is False or rule is True:
        raise InputError(f"a condition is plain {rule}; write Eq(x, 1) or Ne(x, 1), not == or !=")
    if rule is sympy.false:
        raise InputError("a condition is false for every value that its symbols are declared with")
    if not isinstance(rule, sympy.logic.boolalg.Boolean) or rule.is_Symbol:
        raise InputError(f"a condition is a sympy relation, as in x <= 1, not {rule!r}")
    return rule.to_nnf(simplify=False)


def _real_symbols(everything: sympy.Basic) -> dict[sympy.Symbol, sympy.Symbol]:
    symbols = in_order(everything.free_symbols)
    names = [symbol.name for symbol in symbols]
    if len(names) > MOST_SYMBOLS:
        raise InputError(f"a step has at most {MOST_SYMBOLS} symbols, and this has {len(names)}")
    if sum(1 for _ in sympy.preorder_traversal(everything)) > MOST_NODES:
        raise InputError(f"a step has at most {MOST_NODES:,} operations and operands; split it")
    for symbol in symbols:
        if names.count(symbol.name) > 1:
            raise InputError(f"two different symbols are called {symbol.name}; declare it once")
        if not isinstance(symbol, sympy.Symbol) or symbol.is_real is False:
            raise InputError(f"{symbol} is not a real symbol")
    return {
        symbol: sympy.Symbol(symbol.name, **{**symbol.assumptions0, "real": True})
        for symbol in symbols
        if not symbol.is_real
    }


def _checked(expression: sympy.Basic) -> sympy.Basic:
    """In the forms that can be evaluated rigorously."""
    expression = expression.xreplace({x: _as_meant(x) for x in expression.atoms(sympy.Float)})
    expression = expression.replace(lambda node: isinstance(node, sympy.Sum), _plain_sum)
    expression = expression.replace(
        lambda node: node.func in REWRITTEN, lambda node: node.rewrite(REWRITTEN[node.func])
    )
    for node in sympy.preorder_traversal(expression):
        if not _is_supported(node):
            names = ", ".join(sorted((f.__name__ for f in _FUNCTIONS), key=str.lower))
            raise InputError(f"a step cannot use {node}; it may use real arithmetic and {names}")
    return expression


def _is_supported(node: sympy.Basic) -> bool:
    if node.func in SPECIAL:
        return len(node.args) == 1
    is_leaf = node.is_Symbol or node.is_Rational or node.is_Float or node in CONSTANTS
    is_truth = node in (sympy.true, sympy.false)
    return is_leaf or is_truth or isinstance(node, _STRUCTURE) or node.func in _FUNCTIONS


def _as_meant(number: sympy.Float) -> sympy.Expr:
    """0.1 as 1/10, and Python's 1/3 as a third. Any other float stays, as a number in doubt."""
    value = float(number)
    short = Fraction(f"{value:.{_LONGEST_DECIMAL}g}")
    readings: Sequence[Fraction] = (short, Fraction(value).limit_denominator(_LARGEST_DENOMINATOR))
    close = (each for each in readings if abs(float(each) - value) <= 4e-16 * abs(value))
    return next(map(sympy.Rational, close), number)


def _plain_sum(node: sympy.Sum) -> sympy.Expr:
    """A sum over one index, between whole limits. An infinite one must have a closed form."""
    if len(node.limits) > 1:
        raise InputError(f"a step cannot use {node}; a sum has one index")
    ((index, first, last),) = node.limits
    if first.is_infinite or last.is_infinite:
        closed = sympy.expand_func(sympy.Sum(sympy.expand(node.function), *node.limits).doit())
        if closed.has(sympy.Sum, sympy.oo, -sympy.oo, sympy.nan):
            raise InputError(f"sympy finds no finite closed form of {node}; sum up to a symbol")
        return closed
    if not (first.is_integer and last.is_integer):
        raise InputError(f"the limits of {node} must be whole; declare them with integer=True")
    if node.function.has(sympy.Sum):
        raise InputError(f"a step cannot use {node}; a sum has one index")
    if (last - first).is_number and last - first >= MOST_TERMS:
        raise InputError(f"{node} has more than {MOST_TERMS:,} terms")
    return sympy.Sum(node.function.xreplace({index: _INDEX}), (_INDEX, first, last))
