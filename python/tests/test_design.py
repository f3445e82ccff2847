import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import margincheck as mc

run_design = runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/run_design.py"))["run"]


def cost_of_the_loop(design, x, y, rng):
    order, bought = rng.permutation(len(y)), []

    def buy(i):
        bought.append(i)
        return y[order[i]]

    labels = np.array(list(run_design(design, x[order], buy, rng)))
    return (np.sum(labels != y[order]) + design["delta"] * len(bought)) / len(y)


@pytest.mark.filterwarnings("ignore::margincheck.ResultWarning")
def test_the_manuals_loop_runs_a_design_as_the_command_does(tmp_path):
    rng = np.random.default_rng(0)
    y = rng.choice([-1.0, 1.0], 400)
    x = (rng.standard_normal((400, 12)) + 0.45 * y[:, None]) * np.geomspace(0.1, 100, 12) + 7
    data, saved = pd.DataFrame(x).add_prefix("x").assign(label=y), tmp_path / "design.json"
    result = mc.stream(data, rule="logistic", delta=0.2, policy="designed", save=saved, shuffles=2000)
    want = result.rows[result.rows.policy.str.startswith("designed")].iloc[0]

    costs = pd.Series([cost_of_the_loop(json.loads(saved.read_text()), x, y, rng) for _ in range(200)])
    tolerance = 5 * np.hypot(costs.sem(), want.cost_se)
    assert abs(costs.mean() - want.cost) < tolerance < 0.05 * want.cost
