#!/usr/bin/env python3
"""Peer baselines for finite-d online active learning; prints one JSON line.

Each step draws x ~ N(0, I_d), labels it y = sign(beta.x) with |beta|^2 = d and
forms omega = w.x / sqrt(d). The label is queried if |omega| < KAPPA, and a
queried mistake updates w -= ETA * omega * x / sqrt(d). w starts as N(0, I_d).

Figures are process CPU nanoseconds per step on one core, the best of --repeats
runs, compilation excluded. Peers that cannot be imported are left out. "check"
holds each variant's final [m, q] = [w.beta / d, w.w / d], to show that all of
them simulate the same process.
"""
from __future__ import annotations

import argparse
import importlib
import json
import math
import os
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jax
    import numpy as np

    Vector = np.ndarray
    Run = Callable[[], Vector]  # returns the final w
    Variant = tuple[str, int, Run]  # its name, and the runs that one call makes

ETA = 1.0
KAPPA = 1.0
BLOCK = 64  # samples per block in the block-generated variants
REDUCED_RUNS = 200
LANES = 8  # independent runs under jax.vmap


def use_one_core() -> None:
    """Must run before any numerical library is imported."""
    for name in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[name + "_NUM_THREADS"] = "1"
    os.environ["JAX_PLATFORMS"] = "cpu"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def numpy_variants(beta: Vector, w0: Vector, steps: int) -> Iterator[Variant]:
    import numpy as np

    d = len(beta)
    scale = 1 / math.sqrt(d)

    def plain() -> Vector:
        rng, w = np.random.default_rng(1), w0.copy()
        for _ in range(steps):
            x = rng.standard_normal(d)
            omega = (w @ x) * scale
            if abs(omega) < KAPPA and omega * (beta @ x) < 0:
                w -= (ETA * omega * scale) * x
        return w

    def block(dtype: type) -> Vector:
        rng = np.random.Generator(np.random.SFC64(1))
        w, b, buf = w0.astype(dtype), beta.astype(dtype), np.empty((BLOCK, d), dtype)
        for start in range(0, steps, BLOCK):
            xs = buf[: min(BLOCK, steps - start)]
            rng.standard_normal(dtype=dtype, out=xs)
            for x, field in zip(xs, (xs @ b).tolist()):
                omega = float(w.dot(x)) * scale
                if abs(omega) < KAPPA and omega * field < 0:
                    w -= (ETA * omega * scale) * x
        return w

    yield "numpy_plain", 1, plain
    yield "numpy_block_f64", 1, lambda: block(np.float64)
    yield "numpy_block_f32", 1, lambda: block(np.float32)


def numba_variants(beta: Vector, w0: Vector, steps: int) -> Iterator[Variant]:
    import numba
    import numpy as np

    @numba.njit(fastmath=True)
    def learn(w: Vector, beta: Vector, x: Vector) -> None:
        scale = 1 / math.sqrt(len(w))
        omega = field = 0.0
        for i in range(len(w)):
            omega += w[i] * x[i]
            field += beta[i] * x[i]
        omega *= scale
        if abs(omega) < KAPPA and omega * field < 0:
            for i in range(len(w)):
                w[i] -= ETA * omega * scale * x[i]

    @numba.njit(fastmath=True)
    def legacy(w: Vector, beta: Vector, steps: int) -> Vector:
        np.random.seed(1)
        x = np.empty_like(w)
        for _ in range(steps):
            for i in range(len(x)):
                x[i] = np.random.standard_normal()
            learn(w, beta, x)
        return w

    @numba.njit(fastmath=True)
    def generator(w: Vector, beta: Vector, steps: int, rng: np.random.Generator) -> Vector:
        for _ in range(steps):
            learn(w, beta, rng.standard_normal(len(w)))
        return w

    @numba.njit(fastmath=True)
    def reduced(m: float, b: float, d: int, steps: int, rng: np.random.Generator) -> tuple[float, float]:
        for _ in range(steps):
            field, noise = rng.standard_normal(), rng.standard_normal()
            omega = m * field + b * noise
            if abs(omega) < KAPPA and omega * field < 0:
                c = -ETA * omega / d
                m += c * field
                b = math.sqrt((b + c * noise) ** 2 + c * c * rng.chisquare(d - 2))
        return m, b

    def reduced_runs() -> Vector:
        """The two-number chain, REDUCED_RUNS times; returns a w with the last run's m and q."""
        d, rng = len(beta), np.random.Generator(np.random.SFC64(1))
        m0 = w0 @ beta / d
        across = w0 - m0 * beta
        b0 = math.sqrt(across @ across / d)
        for _ in range(REDUCED_RUNS):
            m, b = reduced(m0, b0, d, steps, rng)
        return m * beta + b / b0 * across

    def with_bits(bits: type[np.random.BitGenerator]) -> Run:
        return lambda: generator(w0.copy(), beta, steps, np.random.Generator(bits(1)))

    yield "numba_np_random", 1, lambda: legacy(w0.copy(), beta, steps)
    yield "numba_pcg64", 1, with_bits(np.random.PCG64)
    yield "numba_sfc64", 1, with_bits(np.random.SFC64)
    yield "numba_reduced", REDUCED_RUNS, reduced_runs


def jax_variants(beta: Vector, w0: Vector, steps: int) -> Iterator[Variant]:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    d = len(beta)
    scale = 1 / math.sqrt(d)

    def build(dtype: type) -> Run:
        b = jnp.asarray(beta, dtype)

        def step(w: jax.Array, key: jax.Array) -> tuple[jax.Array, None]:
            x = jax.random.normal(key, (d,), dtype)
            omega = (w @ x) * scale
            update = (jnp.abs(omega) < KAPPA) & (omega * (b @ x) < 0)
            return w - jnp.where(update, ETA * omega * scale, 0) * x, None

        def one_run(key: jax.Array) -> jax.Array:
            return jax.lax.scan(step, jnp.asarray(w0, dtype), jax.random.split(key, steps))[0]

        runs = jax.jit(jax.vmap(one_run))
        keys = jax.random.split(jax.random.key(1), LANES)
        return lambda: jax.device_get(runs(keys))[0]

    yield "jax_f32", LANES, build(jnp.float32)
    yield "jax_f64", LANES, build(jnp.float64)


def positive(text: str) -> int:
    value = int(text)
    if value < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--d", type=positive, default=1000, help="dimension (default 1000)")
    parser.add_argument("--steps", type=positive, help="steps per run (default 10*d)")
    parser.add_argument("--repeats", type=positive, default=3, help="timed runs (default 3)")
    args = parser.parse_args()
    d, steps = args.d, args.steps or 10 * args.d

    use_one_core()
    import numpy as np

    rng = np.random.default_rng(0)
    beta, w0 = rng.standard_normal((2, d))
    beta *= math.sqrt(d) / np.linalg.norm(beta)

    out = {"d": d, "steps": steps, "ns_per_step": {}, "check": {}, "versions": {}}
    peers = {"numpy": numpy_variants, "numba": numba_variants, "jax": jax_variants}
    for module, variants in peers.items():
        try:
            out["versions"][module] = importlib.import_module(module).__version__
        except ImportError:
            continue
        for name, lanes, run in variants(beta, w0, steps):
            w = run()  # compiles and warms up
            best = math.inf
            for _ in range(args.repeats):
                start = time.process_time_ns()
                run()
                best = min(best, time.process_time_ns() - start)
            out["ns_per_step"][name] = round(best / (steps * lanes), 1)
            out["check"][name] = [round(float(v) / d, 4) for v in (w @ beta, w @ w)]
    print(json.dumps(out))


if __name__ == "__main__":
    main()
