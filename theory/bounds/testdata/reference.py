"""Prints golden/reference/bounds.json, in 60-digit arithmetic.

It shares no method with the Go code: an exact tail is summed term by term.
"""

import json
from decimal import MIN_EMIN, Decimal, getcontext
from math import ceil, factorial, floor

getcontext().prec = 60
getcontext().Emin = MIN_EMIN
PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494")
METHODS = ["hoeffding", "kl", "binomial", "kl-inverse", "clopper-pearson"]


def log_factorial(n: int) -> Decimal:
    if n < 2000:
        return Decimal(factorial(n)).ln()
    x = Decimal(n)  # The next term of Stirling's series is below 1e-26.
    return x * x.ln() - x + (2 * PI * x).ln() / 2 + 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5)


def binomial(n: int, p: Decimal, cut: Decimal) -> Decimal:
    """P(Bin(n, p) <= n cut), for 0 <= cut < p < 1."""
    k, q = floor(n * cut), 1 - p
    log_choose = log_factorial(n) - log_factorial(k) - log_factorial(n - k)
    term = total = (log_choose + k * p.ln() + (n - k) * q.ln()).exp()
    odds, negligible = q / p, term * Decimal("1e-25")
    while term > negligible:
        term = term * odds * k / (n - k + 1)
        total, k = total + term, k - 1
    return total


def chernoff(n: int, p: Decimal, cut: Decimal) -> Decimal:
    return (-n * sum(a * (a / b).ln() for a, b in [(cut, p), (1 - cut, 1 - p)] if a)).exp()


def tail(method: str, n: int, epsilon: Decimal, risk: Decimal, size: Decimal, two_sided: bool) -> Decimal:
    centres = [risk, 1 - risk] if two_sided else [risk]
    if method == "hoeffding":
        return size * len(centres) * (-2 * n * epsilon**2).exp()
    formula = chernoff if method.startswith("kl") else binomial
    observed = method in ("kl-inverse", "clopper-pearson")
    pairs = [(c + epsilon, c) if observed else (c, c - epsilon) for c in centres]
    sides = [formula(n, p, cut) if cut >= 0 and p < 1 else Decimal(0) for p, cut in pairs]
    return size * (len(sides) * max(sides) if observed else sum(sides))


# n, epsilon, risk, class size, two-sided
TAILS = [
    ("1", "0.3", "0.3", "1", False),
    ("17", "0.25", "0.35", "1", True),
    ("100", "0.1", "0.5", "1", False),
    ("1000", "0.43", "0.5", "1", True),
    ("1000", "0.02", "0", "1", False),
    ("5000", "0.05", "0.93", "1000", True),
    ("1e6", "0.001", "0.01", "1", True),
    ("1e6", "0.026", "0.5", "1e300", False),
    ("123456789", "1e-4", "0.123456", "1", False),
    ("1e9", "5.8e-4", "0.5", "1", True),
    ("1e12", "1e-9", "0.5", "1", False),
    ("1e12", "1e-6", "0.3", "1", True),
    ("1e12", "1.85e-5", "0.5", "1", False),
    ("999999000002", "1e-6", "0.5", "1", False),
    ("999999999999", "1.1e-5", "0.1", "1e6", True),
    ("1e12", "1e-12", "1e-12", "1", True),
    ("1e12", "6.9e-10", "0", "1", False),
    ("1e12", "6e-10", "1e-9", "1", False),
    ("1e12", "1e-10", "0.999999999", "1", True),
]

# epsilon, tail, class size, two-sided
SIZES = [
    ("0.1", "0.05", "1", False),
    ("0.01", "0.05", "1e6", True),
    ("1.3e-6", "0.05", "1", False),
    ("1.9e-5", "1e-300", "1", False),
    ("3e-5", "1e-300", "1e300", True),
]


def tail_rows() -> list[dict[str, object]]:
    return [
        {"n": int(Decimal(n)), "epsilon": float(e), "risk": float(r), "class_size": float(size), "two_sided": two,
         "tails": {m: float(min(tail(m, int(Decimal(n)), Decimal(e), Decimal(r), Decimal(size), two), 1))
                   for m in METHODS}}
        for n, e, r, size, two in TAILS
    ]


def size_rows() -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for e, delta, size, two in SIZES:
        exponent = (Decimal(size) * (1 + two) / Decimal(delta)).ln()
        n = ceil(exponent / (2 * Decimal(e) ** 2))
        rows.append({"epsilon": float(e), "tail": float(delta), "class_size": float(size), "two_sided": two,
                     "n": n, "epsilon_at_n": float((exponent / (2 * n)).sqrt())})
    return rows


if __name__ == "__main__":
    print('{"origin": "theory/bounds/testdata/reference.py, in 60-digit arithmetic",')
    print('"tails": [\n' + ",\n".join(map(json.dumps, tail_rows())) + "],")
    print('"hoeffding_sizes": [\n' + ",\n".join(map(json.dumps, size_rows())) + "]}")
