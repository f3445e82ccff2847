"""Turns a Python function into a formula, by calling it once with symbols in place of numbers."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from enum import IntEnum
from numbers import Real
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin


class Binding(IntEnum):
    """How tightly the outermost operation of a text binds."""

    LOOSE = 0
    COMPARISON = 1
    SUM = 2
    PRODUCT = 3
    POWER = 4
    ATOM = 5


# NumPy's and SciPy's functions, by name, with what formulas call them.
_OPERATORS = {
    "add": ("+", Binding.SUM),
    "subtract": ("-", Binding.SUM),
    "multiply": ("*", Binding.PRODUCT),
    "divide": ("/", Binding.PRODUCT),
    "remainder": ("%", Binding.PRODUCT),
    "power": ("^", Binding.POWER),
    "less": ("<", Binding.COMPARISON),
    "less_equal": ("<=", Binding.COMPARISON),
    "greater": (">", Binding.COMPARISON),
    "greater_equal": (">=", Binding.COMPARISON),
    "equal": ("==", Binding.COMPARISON),
    "not_equal": ("!=", Binding.COMPARISON),
    "bitwise_and": ("and", Binding.LOOSE),
    "logical_and": ("and", Binding.LOOSE),
    "bitwise_or": ("or", Binding.LOOSE),
    "logical_or": ("or", Binding.LOOSE),
}
_RENAMED = {
    "absolute": "abs",
    "fabs": "abs",
    "minimum": "min",
    "maximum": "max",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "expit": "sigmoid",
    "ndtr": "normcdf",
    "ndtri": "norminv",
}
_REWRITTEN: dict[str, Callable[..., Any]] = {
    "negative": lambda x: Symbol("-" + _text(x, Binding.ATOM), Binding.SUM),
    "positive": lambda x: x,
    "invert": lambda x: Symbol(f"not ({_text(x)})", Binding.LOOSE),
    "logical_not": lambda x: ~x,
    "square": lambda x: x**2,
    "reciprocal": lambda x: 1 / x,
    "floor_divide": lambda x, y: np.floor(x / y),
    "logaddexp": lambda x, y: x + _call("softplus", y - x),
    "where": lambda c, x, y: Symbol(f"{_part(c)} ? {_part(x)} : {_part(y)}", Binding.LOOSE),
    "clip": lambda x, low, high: _call("min", _call("max", x, _bound(low, -1)), _bound(high, 1)),
}


class Symbol(NDArrayOperatorsMixin):
    """Stands for a number while a function is traced. Arithmetic and NumPy's functions on it build a formula."""

    def __init__(self, text: str, binding: Binding = Binding.ATOM) -> None:
        self._text, self._binding = text, binding

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if method != "__call__" or set(options) - {"out"}:  # "out" comes from x += y, which gets a new symbol.
            raise TypeError(f"{name} cannot be traced with options, or as {name}.{method}")
        if name in _REWRITTEN:
            return _REWRITTEN[name](*inputs)
        if name not in _OPERATORS:  # The command refuses a function that formulas lack, and lists those they have.
            return _call(_RENAMED.get(name, name), *inputs)
        sign, binding = _OPERATORS[name]
        chains = binding in (Binding.SUM, Binding.PRODUCT)
        left, right = _text(inputs[0], binding + (not chains)), _text(inputs[1], binding + 1)
        return Symbol(f"{left}{sign}{right}" if binding > Binding.SUM else f"{left} {sign} {right}", binding)

    def __array_function__(self, function: Callable[..., Any], types: Any, args: Any, options: Any) -> Any:
        if function.__name__ not in _REWRITTEN or options:
            raise TypeError(f"np.{function.__name__} cannot be traced; use arithmetic, np.where and NumPy's ufuncs")
        return _REWRITTEN[function.__name__](*args)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"Python cannot branch on {self._text}, which has no value while the function is traced. "
            "Write np.where(condition, a, b) for if; &, | and ~ for and, or and not, with each comparison "
            "in brackets; and np.minimum and np.maximum for min and max."
        )

    def __float__(self) -> NoReturn:
        raise TypeError(f"{self._text} has no value while the function is traced; use NumPy's functions, not math's")

    def __repr__(self) -> str:
        return self._text


class Variable(Symbol):
    """A variable with memory. After each sample it grows by its rate over d."""

    def __init__(self, name: str, start: Symbol | float) -> None:
        super().__init__(name)
        self.start = start
        self.rate: Symbol | float | None = None


class State(Symbol):
    """The argument of a traced function. Its attributes are the names that a formula may read, such as `t`."""

    def __init__(self, main: str) -> None:
        super().__init__(main)
        self._variables: list[Variable] = []

    def __getattr__(self, name: str) -> Symbol:
        if name.startswith("_"):
            raise AttributeError(name)
        return Symbol(name)

    def variable(self, name: str, start: Symbol | float) -> Variable:
        """Declares a variable with memory. Set its `rate` before the function returns."""
        self._variables.append(Variable(name, start))
        return self._variables[-1]


def formula(function: Callable[..., Any], role: str = "policy") -> str:
    """Returns the formula of a function that is a "policy", a "rule" or an "eta-schedule".

    The function's first argument has the attributes that such a formula may read, and itself stands for the
    margin, h or t. Any further argument is a parameter, given by its default: a number, a tuple (low, high)
    to tune within, or a list of values to try.
    """
    subjects = {"policy": "margin", "rule": "h", "eta-schedule": "t"}
    if role not in subjects:
        raise TypeError(f"{role} cannot be a function; only {', '.join(subjects)} can")
    state = State(subjects[role])
    parameters = [] if isinstance(function, np.ufunc) else list(inspect.signature(function).parameters.values())[1:]
    declarations = [_declaration(parameter) for parameter in parameters]
    body = _text(function(state, **{parameter.name: Symbol(parameter.name) for parameter in parameters}))
    for variable in state._variables:
        if variable.rate is None:
            raise TypeError(f"the variable {variable} has no rate; set it, as in {variable}.rate = s.queried")
        declarations += [f"{variable}(0) = {_text(variable.start)}", f"d{variable}/dt = {_text(variable.rate)}"]
    return "expr:" + "; ".join([body, *declarations])


def _declaration(parameter: inspect.Parameter) -> str:
    match parameter.default:
        case inspect.Parameter.empty:
            raise TypeError(
                f"the parameter {parameter.name} needs a default: a number, (low, high) or a list; "
                "the time and the state are attributes of the first argument, such as s.t in policy(s)"
            )
        case tuple([low, high]):
            values = f"{_text(low)}..{_text(high)}"
        case list() | tuple() | np.ndarray() as grid:
            values = f"[{', '.join(map(_text, grid))}]"
        case number:
            values = _text(number)
    return f"{parameter.name} = {values}"


def _text(value: Any, least: int = Binding.LOOSE) -> str:
    """Returns a value as text, in brackets unless it binds at least this tightly."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool):
        value = Symbol(str(value).lower())
    elif isinstance(value, Real) and not math.isnan(value):
        text = repr(float(value)).removesuffix(".0").replace("inf", "(1/0)")
        value = Symbol(text, Binding.SUM if text.startswith("-") else Binding.ATOM)
    elif not isinstance(value, Symbol):
        raise TypeError(f"a traced function works with single numbers and symbols, and met {value!r}")
    return str(value._text if value._binding >= least else f"({value._text})")


def _part(value: Any) -> str:
    return _text(value, Binding.COMPARISON)


def _bound(value: Any, sign: int) -> Any:
    return sign * math.inf if value is None else value


def _call(name: str, *arguments: Any) -> Symbol:
    return Symbol(f"{name}({', '.join(map(_text, arguments))})")
