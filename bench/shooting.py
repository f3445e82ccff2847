#!/usr/bin/env python3
"""Optimal query schedule by direct single shooting (JAX + SciPy); prints one JSON line.

Minimises M(T) + DELTA * Q(T), mistakes left unqueried plus the cost of queries,
over piecewise-constant thresholds kappa, with explicit Euler steps for the order
parameters (m, q), Gauss-Legendre quadrature and a reverse-mode gradient.
Times are process CPU time on one core.
"""
import argparse
import json
import os
import time
from collections.abc import Callable
from typing import TypeVar

for _name in ("OMP", "OPENBLAS", "MKL"):
    os.environ[_name + "_NUM_THREADS"] = "1"
os.environ["JAX_PLATFORMS"] = "cpu"
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import ndtr
from scipy.integrate import solve_ivp
from scipy.optimize import minimize

jax.config.update("jax_enable_x64", True)

T = TypeVar("T")

ETA, DELTA, HORIZON = 1.0, 0.3, 20.0
PIECES, STEPS, NODES = 50, 500, 48
START = np.array([0.1, 1.0, 0.0, 0.0])  # m, q, Q, M
GL_X, GL_W = np.polynomial.legendre.leggauss(NODES)


def phi(z: jax.Array) -> jax.Array:
    return jnp.exp(-z * z / 2) / np.sqrt(2 * np.pi)


def drift(state: jax.Array, kappa: jax.Array) -> jax.Array:
    m, q = state[0], state[1]
    r = jnp.sqrt(q)
    rho = m / r
    sig = jnp.sqrt(1 - rho * rho)
    half = kappa / r / 2
    u = half * (GL_X + 1)
    weight = 2 * phi(u) * half * GL_W
    a = u * rho / sig
    wrong = ndtr(-a)
    return jnp.stack([
        ETA * weight @ (r * u * (sig * phi(a) - rho * u * wrong)),
        (ETA**2 - 2 * ETA) * weight @ (q * u * u * wrong),
        weight.sum(),
        jnp.arccos(rho) / np.pi - weight @ wrong,
    ])


def cost(state: jax.Array) -> jax.Array:
    return state[3] + DELTA * state[2]


def euler_cost(kappas: jax.Array, steps: int = STEPS) -> jax.Array:
    def step(state: jax.Array, kappa: jax.Array) -> tuple[jax.Array, None]:
        return state + HORIZON / steps * drift(state, kappa), None

    return cost(jax.lax.scan(step, START, jnp.repeat(kappas, steps // PIECES))[0])


def accurate_state(kappas: np.ndarray) -> np.ndarray:
    """Integrates piece by piece, so that no step straddles a jump in kappa."""
    f, state = jax.jit(drift), START
    for kappa in kappas:
        state = solve_ivp(lambda _, s: np.asarray(f(s, kappa)), (0, HORIZON / PIECES), state,
                          method="DOP853", rtol=1e-12, atol=1e-14).y[:, -1]
    return state


def timed(f: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    value = f()
    return value, time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kappa0", type=float, default=0.5, help="constant start (default 0.5)")
    parser.add_argument("--kappa-max", type=float, default=5.0, help="upper bound (default 5)")
    args = parser.parse_args()
    x0 = np.full(PIECES, args.kappa0)

    compiled, compile_s = timed(lambda: jax.jit(jax.value_and_grad(euler_cost)).lower(x0).compile())

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        value, grad = compiled(x)
        return float(value), np.asarray(grad)

    out = {"jax": jax.__version__, "compile_s": compile_s,
           "gradient_ms": 1e3 * min(timed(lambda: objective(x0))[1] for _ in range(20))}
    for name, options in (("default", {}), ("tight", {"ftol": 1e-14, "gtol": 1e-9})):
        fit, seconds = timed(lambda: minimize(objective, x0, jac=True, method="L-BFGS-B",
                                              bounds=[(0, args.kappa_max)] * PIECES, options=options))
        state = accurate_state(fit.x)
        out[name] = {
            "solve_s": seconds, "converged": bool(fit.success), "iterations": fit.nit,
            "gradients": fit.nfev, "euler_500": fit.fun,
            "euler_2000": float(euler_cost(fit.x, 2000)), "solve_ivp": cost(state),
            "final_m_q_Q_M": state.tolist(), "kappa": fit.x.round(4).tolist(),
        }
    print(json.dumps(out))


if __name__ == "__main__":
    main()
