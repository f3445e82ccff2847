"""Run a design that `margincheck stream --save` wrote, on rows of your own."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

GAINS: dict[str, Callable[[float], float]] = {
    "adatron": lambda h: max(-h, 0.0),
    "perceptron": lambda h: float(h <= 0),
    "hebb": lambda h: 1.0,
    "hinge": lambda h: float(h < 1),
    "logistic": lambda h: float(np.exp(-np.logaddexp(0, h))),
}


def scale(x: Vector, steps: list[dict[str, Any]]) -> Vector:
    for step in steps:
        if step["name"] == "centre":
            x = x[step["columns"]] - step["mean"]
        elif step["name"] == "standardise":
            x = (x[step["columns"]] - step["mean"]) / step["sd"]
        elif step["name"] == "project":
            x = np.asarray(step["basis"]) @ x
        elif step["name"] == "bias":
            x = np.append(x, 1.0)
        elif step["name"] == "unit" and x.any():
            x = x / np.sqrt(np.mean(x**2))
    return x


def run(
    design: dict[str, Any],
    rows: Iterable[Vector],
    buy: Callable[[int], float],
    rng: np.random.Generator,
) -> Iterator[float]:
    """Yield a label, +1 or -1, for each row: buy(i) if it is bought, else a guess."""
    learner, blocks, d = design["learner"], design["blocks"], design["d"]
    if learner["rule"] not in GAINS or learner["eta_schedule"] != "constant":
        raise ValueError(f"this loop does not cover the learner {learner}")
    steps = design["scaler"]["steps"] if design["scaler"] else []
    labels_left = design["budget"] * design["rows"] if design["budget"] < 1 else np.inf
    w = rng.standard_normal(d)
    w *= np.sqrt(learner["q0"] / np.mean(w**2))
    for i, row in enumerate(rows):
        u = scale(np.asarray(row, dtype=float), steps) / np.sqrt(d)
        margin = float(w @ u)
        w *= 1 - learner["decay"] / d
        block = next((b for b in blocks if i / d < b["end"]), blocks[-1])
        high = np.inf if block["high"] is None else block["high"]
        inside = block["low"] <= abs(margin) < high
        if inside and labels_left >= 1 and rng.random() < block["probability"]:
            label = buy(i)
            labels_left -= 1
            w += learner["eta"] * GAINS[learner["rule"]](label * margin) * label * u
            yield label
        else:
            yield 1.0 if margin > 0 else -1.0
