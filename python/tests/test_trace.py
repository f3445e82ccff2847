import math

import numpy as np
import pandas as pd
import pytest
from scipy import special

import margincheck as mc


def adaptive(s, a=2):
    width = s.variable("width", start=1)
    width.rate = a * width * (0.3 - s.queried)
    return np.abs(s.margin) < width


def accumulated(s):
    p = 0.5 * np.exp(-(s.margin**2))
    p += 0.25
    return p


def limit(**flags):
    return mc.limit(times=[1, 5], **flags).rows


@pytest.mark.parametrize(
    ("flag", "function", "text"),
    [
        ("policy", lambda s: np.abs(s.margin) < 1, "inner:1"),
        ("policy", lambda s: (abs(s.margin) > 0.5) & ~(abs(s.margin) >= 1.5), "band:0.5,1.5"),
        ("policy", lambda s: np.float64(0.5) / (0.5 + np.abs(s.margin)), "cesa-bianchi:0.5"),
        ("policy", lambda s: 0.3, "random:0.3"),
        ("policy", lambda s, k=3: np.abs(s.margin) < k / (1 + s.t), "expr:abs(margin) < 3/(1+t)"),
        ("policy", lambda s: np.where(s.queries < 2, 1, np.exp(-abs(s))), "expr:queries<2 ? 1 : exp(-abs(margin))"),
        ("policy", lambda s: np.clip(1.5 - abs(s.margin), 0, 1), "expr:min(max(1.5 - abs(margin), 0), 1)"),
        ("policy", lambda s: 2 * special.ndtr(-abs(s.margin)), "expr:erfc(abs(margin)/sqrt(2))"),
        ("policy", accumulated, "expr:0.25 + exp(-margin*margin)/2"),
        ("policy", adaptive, "expr:abs(margin) < width; width(0) = 1; dwidth/dt = 2*width*(0.3 - queried)"),
        ("rule", lambda h: special.expit(-h), "logistic"),
        ("rule", lambda s: np.maximum(-s.h, 0), "adatron"),
        ("eta_schedule", lambda t: t.eta / (1 + t / 2), "anneal:2"),
    ],
)
def test_a_traced_function_has_the_limit_of_its_formula(flag, function, text):
    pd.testing.assert_frame_equal(limit(**{flag: function}), limit(**{flag: text}), rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: 1 - (x - (x - 0.5)) / (2 / x) / 10,
        lambda x: (-x) ** 2 / 100 + -(x**2) / 200 + 2**-x,
        lambda x: (x**2) ** -1 + 2 ** (x**-2) / 10,
        lambda x: (x % -2 + 2) / 3 * (x // 2) - -1e-7,
        lambda x: np.where(np.where(x > 1, x < 2, x < 5), 0.2, np.where(x == 3, 0.4, 0.6)),
        lambda x: ((x < 1) | (x > 2) & (x != 4)) * 0.5 + np.clip(x, None, 0.25),
        lambda x: np.logaddexp(-x, -1) + np.square(np.reciprocal(x)) + np.arctan(x),
    ],
)
def test_a_formula_keeps_pythons_order_of_operations(function):
    # The price is a constant of every formula, and a constant policy buys that share of the labels.
    rows = mc.limit(policy=lambda s: special.expit(function(s.delta)), delta=3, times=1).rows
    assert rows.queries[0] == pytest.approx(special.expit(function(np.float64(3))), rel=1e-10)


def test_defaults_declare_parameters():
    def policy(s, k=(0.5, 20), a=[0.5, 1], b=-1):  # noqa: B006
        return abs(s.margin) < k / s.t**a - b

    assert mc.formula(policy) == "expr:abs(margin) < k/t^a - b; k = 0.5..20; a = [0.5, 1]; b = -1"


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda s: 1 if s.t < 1 else 0, "np.where"),
        (lambda s: 0 < s.margin < 1, "in brackets"),
        (lambda s: min(s.t, 1), "np.minimum"),
        (lambda s: math.exp(-s.t), "not math's"),
        (lambda s: np.sum(s.margin), "np.sum cannot be traced"),
        (lambda s: s.margin < np.array([1, 2]), "single numbers"),
        (lambda s: None, "single numbers"),
        (lambda s, k: s.margin < k, "k needs a default"),
        (lambda margin, t: margin < 1 / t, "attributes of the first argument"),
        (lambda s: s.margin < s.variable("width", 1), "width has no rate"),
    ],
)
def test_what_cannot_be_traced_says_what_to_write(function, advice):
    with pytest.raises(TypeError, match=advice):
        mc.limit(policy=function)


def test_the_command_refuses_unknown_names():
    with pytest.raises(mc.Error, match="marign"):
        mc.limit(policy=lambda s: abs(s.marign) < 1)
    with pytest.raises(mc.Error, match="cosh"):
        mc.limit(policy=lambda s: 1 / np.cosh(s.margin))
