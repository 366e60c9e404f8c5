"""The parts of a formula that numpy cannot evaluate: special functions, sums and products."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from .errors import InputError

Evaluator = Callable[[sympy.Basic, Mapping[str, ArrayLike]], Any]
MOST_TERMS = 10**6
_IN_NUMPY = (
    *(sympy.Symbol, sympy.Number, sympy.Add, sympy.Mul, sympy.Pow, sympy.Tuple, Boolean),
    *(sympy.exp, sympy.log, sympy.Abs, sympy.sign, sympy.Max, sympy.Min, sympy.Piecewise),
    *(sympy.floor, sympy.ceiling, sympy.Mod, sympy.Heaviside, sympy.UnevaluatedExpr),
    *(sympy.sin, sympy.cos, sympy.tan, sympy.asin, sympy.acos, sympy.atan, sympy.atan2),
    *(sympy.sinh, sympy.cosh, sympy.tanh, sympy.asinh, sympy.acosh, sympy.atanh),
)
_CONSTANTS = (sympy.pi, sympy.E, sympy.I, sympy.zoo)


def within(expression: sympy.Basic) -> list[sympy.Expr]:
    """The outermost parts that numpy cannot evaluate."""
    # These two attributes are how a function of one's own tells sympy its numpy form.
    is_own = hasattr(expression, "_imp_") or hasattr(expression, "_numpycode")
    if is_own or isinstance(expression, _IN_NUMPY) or expression in _CONSTANTS:
        return list(dict.fromkeys(node for part in expression.args for node in within(part)))
    return [expression]


def value(node: sympy.Expr, values: Mapping[str, ArrayLike], evaluate: Evaluator) -> Any:
    """One such part, point by point. What lies inside it goes back to `evaluate`."""
    if isinstance(node, sympy.Sum | sympy.Product):
        names = [symbol.name for symbol in node.free_symbols]
        columns = [values[name] for name in names]
        return _at_each(
            lambda *x: _total(node, dict(zip(names, x, strict=True)), evaluate), columns
        )
    parts, function = _in_mpmath(node)
    return _at_each(lambda *x: _real(node, function, x), [evaluate(part, values) for part in parts])


def _at_each(function: Callable[..., float], columns: list[Any]) -> Any:
    return np.vectorize(lru_cache(maxsize=None)(function), otypes=[float])(*columns)


def _unsupported(node: sympy.Basic) -> InputError:
    return InputError(
        f"a formula cannot use {node}; it may use arithmetic, Min, Max, Piecewise, Sum, Product, "
        "Integral, and any sympy function that mpmath can evaluate, such as LambertW or zeta"
    )


@lru_cache(maxsize=1024)
def _in_mpmath(node: sympy.Expr) -> tuple[list[sympy.Expr], Callable[..., Any]]:
    """What it is a function of, and that function."""
    is_call = node.is_Function and all(isinstance(part, sympy.Expr) for part in node.args)
    if isinstance(node, AppliedUndef) or node.has(sympy.Derivative, sympy.Limit, sympy.Indexed):
        raise _unsupported(node)
    parts = [x for x in node.args if not x.is_Integer] if is_call else list(node.free_symbols)
    stand_ins = {part: sympy.Dummy() for part in parts}
    # Left to itself, sympy writes a binomial in gamma functions, which have poles where it is 0.
    modules = [{"binomial": mpmath.binomial}, "mpmath"]
    try:
        function = sympy.lambdify(list(stand_ins.values()), node.xreplace(stand_ins), modules)
    except (NotImplementedError, SyntaxError, ValueError):
        raise _unsupported(node) from None
    return list(stand_ins), function


def _real(node: sympy.Expr, function: Callable[..., Any], point: tuple[float, ...]) -> float:
    try:
        result = complex(function(*map(mpmath.mpf, point)))
    except (NameError, TypeError, AttributeError, NotImplementedError):
        raise _unsupported(node) from None
    except (ValueError, ArithmeticError, mpmath.libmp.NoConvergence):  # Such as at a pole.
        return math.nan
    return result.real if abs(result.imag) <= 1e-14 * abs(result.real) else math.nan


def _total(node: sympy.Sum | sympy.Product, point: dict[str, float], evaluate: Evaluator) -> float:
    """Over the whole numbers between the limits. One too long to add up needs a closed form."""
    *inner, (index, *limits) = node.limits
    term = node.func(node.function, *inner) if inner else node.function
    first, last = (float(evaluate(limit, point)) for limit in limits)
    if math.isnan(first) or math.isnan(last):
        return math.nan
    if last - first >= MOST_TERMS:
        if (closed := closed_form(node)) is None:
            raise InputError(
                f"{node} has over {MOST_TERMS:,} terms, and sympy finds no closed form of it; "
                "state a bound on it instead"
            )
        return float(evaluate(closed, point))
    indices = np.arange(np.ceil(first), np.floor(last) + 1)
    terms = np.broadcast_to(evaluate(term, {**point, index.name: indices}), indices.shape)
    return float(np.sum(terms) if isinstance(node, sympy.Sum) else np.prod(terms))


@lru_cache(maxsize=1024)
def closed_form(node: sympy.Sum | sympy.Product) -> sympy.Expr | None:
    """None if sympy finds none."""
    *inner, (index, first, last) = node.limits
    whole = sympy.ceiling(first), sympy.Max(sympy.floor(last), sympy.ceiling(first) - 1)
    ends = [x if x.is_number else sympy.Dummy(integer=True) for x in whole]
    closed = node.func(node.function, *inner, (index, *ends)).doit()
    # Sympy leaves the series itself in the branch on which it diverges.
    closed = closed.replace(
        sympy.Piecewise,
        lambda *cases: sympy.Piecewise(*((x, c) for x, c in cases if not x.has(node.func))),
    )
    return None if closed.has(node.func) else closed.xreplace(dict(zip(ends, whole, strict=True)))
