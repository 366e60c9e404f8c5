"""Lets one source run both under Python and inside a cached numba loop.

A kernel is a NamedTuple of arrays and numbers with ordinary methods. Its scalars that change
live in arrays of length 1.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import extending

Class = TypeVar("Class", bound=type)
Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "forceinline": True}
_classes: dict[str, type] = {}
_arities: dict[str, int] = {}


class _KernelType(numba.types.NamedTuple):  # type: ignore[misc]
    """A type of our own, so that kernels' methods do not hide the fields of users' NamedTuples."""


extending.register_model(_KernelType)(extending.models.TupleModel)


def kernel(cls: Class) -> Class:
    """Make a NamedTuple's methods callable from compiled code."""
    # numba tells NamedTuples apart by name and fields, and would run the first one's code.
    if _classes.setdefault(cls.__name__, cls) is not cls:
        raise TypeError(f"there is already a kernel called {cls.__name__}")
    methods = {
        name: method
        for name, method in vars(cls).items()
        if inspect.isfunction(method) and not name.startswith("_")
    }
    fields = {field for known in _classes.values() for field in vars(known)["_fields"]}
    if hidden := fields & {*methods, *_arities}:
        del _classes[cls.__name__]
        raise TypeError(f"a kernel's method would hide another's field: {', '.join(hidden)}")
    extending.typeof_impl.register(cls)(
        lambda value, _: _KernelType([numba.typeof(member) for member in value], cls)
    )
    for name, method in methods.items():
        _expose(name, inspect.signature(method))
    return cls


def jitable(function: Function) -> Function:
    """Make a plain function callable from compiled code."""
    return cast(Function, extending.register_jitable(**_OPTIONS)(function))


def compiled_as(twin: Function) -> Callable[[Function], Function]:
    """Compiled code calls `twin` in place of the function, where their fastest forms differ."""

    def register(function: Function) -> Function:
        extending.overload(function, strict=False, jit_options=_OPTIONS)(lambda *_: twin)
        return function

    return register


def borrowed(value: Value) -> Value:
    """A loop's argument, without the reference counting that would take most of its time.

    The caller keeps the arrays alive, so the loop must not return or store them.
    """
    return value


def interpreted(value: Value) -> Value:
    """The same kernel, on the same memory, with vectors that Python indexes much faster."""
    if isinstance(value, tuple):
        return type(value)(*map(interpreted, value))
    return cast(Value, value.data) if isinstance(value, np.ndarray) and value.ndim == 1 else value


def compiled(loop: Function, *kernels: object) -> Function:
    """The loop, compiled for kernels of these classes and cached on disk."""
    return cast(Function, _compile(loop, tuple(_classes_within(kernels))))


def _expose(name: str, signature: inspect.Signature) -> None:
    if name in _arities:
        if _arities[name] != len(signature.parameters):
            raise TypeError(f"kernel methods called {name} must all take the same arguments")
        return
    _arities[name] = len(signature.parameters)

    def implementation(self: Any, *args: Any) -> Any:
        return getattr(self.instance_class, name, None)

    implementation.__signature__ = signature  # type: ignore[attr-defined]
    extending.overload_method(_KernelType, name, strict=False, jit_options=_OPTIONS)(implementation)


@extending.intrinsic  # type: ignore[untyped-decorator]
def _without_owners(_: Any, kernel_type: Any) -> Any:
    def strip(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, numba.types.Array):
            model = context.data_model_manager[kind]
            nobody = model.get(builder, value, "meminfo").type(None)
            return model.set(builder, value, nobody, "meminfo")
        for place, member in enumerate(kind if isinstance(kind, numba.types.BaseTuple) else ()):
            stripped = strip(context, builder, member, builder.extract_value(value, place))
            value = builder.insert_value(value, stripped, place)
        return value

    return kernel_type(kernel_type), lambda c, b, _, args: strip(c, b, kernel_type, args[0])


extending.overload(borrowed)(lambda value: lambda value: _without_owners(value))


def _classes_within(values: tuple[object, ...]) -> Iterator[type]:
    for value in values:
        if isinstance(value, tuple):
            yield type(value)
            yield from _classes_within(value)


@cache
def _compile(loop: FunctionType, classes: tuple[type, ...]) -> Any:
    # The name picks the cache file. numba alone would miss a change to a callee in another file,
    # and two processes that add different signatures to one file can mix up its entries.
    digest = hashlib.sha256(" ".join(cls.__name__ for cls in classes).encode())
    for source in _sources(loop, classes):
        digest.update(source.read_bytes())
    twin = FunctionType(loop.__code__, loop.__globals__)
    twin.__qualname__ = f"{loop.__name__}_{digest.hexdigest()[:20]}"
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(twin)
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return numba.njit(**options)(twin)


def _sources(loop: FunctionType, classes: tuple[type, ...]) -> list[Path]:
    """The files that define the loop and its kernels, and those that they import functions from."""
    modules = {loop.__module__, *(cls.__module__ for cls in classes), __name__}
    for name in list(modules):
        members = vars(sys.modules[name]).values()
        modules.update(member.__module__ for member in members if inspect.isfunction(member))
    files = (getattr(sys.modules[name], "__file__", None) for name in sorted(modules))
    return [Path(file) for file in files if file]
