import base64
import json
import math
import os
import pickle
import re
import signal
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import margincheck as mc

COMMAND = Path(sysconfig.get_path("scripts"), "margincheck")


def test_the_package_installs_the_command_and_has_all_its_flags():
    description = json.loads(subprocess.check_output([COMMAND, "describe"]))
    assert mc.__version__ in subprocess.check_output([COMMAND, "--version"], text=True)
    for command in description["commands"]:
        keywords = getattr(mc, command["name"].replace(" ", "_")).__kwdefaults__
        assert len(keywords) == len(command["flags"])


def test_rows_have_every_digit():
    rows = mc.limit(rule="hebb", policy="all", eta=np.float32(0.5), times=np.array([1, 4])).rows
    np.testing.assert_allclose(rows.m, 0.5 * rows.t * math.sqrt(2 / math.pi), rtol=1e-10)


def test_a_missing_number_is_nan():
    mixture = {"variances": np.ones(2), "weights": [1], "means": np.array([[1.0, 0.5]])}
    rows = mc.limit(mixture={"format": "margincheck-mixture", "version": 1} | mixture, times=1).rows
    assert rows.m.dtype == float and rows.m.isna().all() and 0 < rows.error[0] < 0.5


def test_a_notebook_shows_the_table_and_the_figure():
    result = mc.limit(policy="expr:margin<1", times=[1, 2])
    page = result._repr_html_()
    assert "margin&lt;1" in page and "mistakes" in page
    assert b"<svg" in base64.b64decode(re.search(r'base64,(.*?)"', page)[1])
    assert pickle.loads(pickle.dumps(result)).rows.equals(result.rows)


def test_a_result_without_a_figure_is_still_shown():
    result = mc.twolayer(units=1, d=20, steps=20, runs=2, samples=1e3)
    assert result.svg is None and "<img" not in result._repr_html_() and len(result.rows) == 3


def test_a_verdict_is_no_exception_and_no_truth_value():
    result = mc.converge(dims=[32, 64], runs=20, horizon=1)
    assert result.verdict == "unresolved" and isinstance(result.orders_by_time, pd.DataFrame)
    with pytest.raises(TypeError, match="verdict"):
        assert result


def test_bad_input_raises_the_commands_message():
    with pytest.raises(mc.Error, match="^--eta -1: must be above 0"):
        mc.limit(eta=-1)
    with pytest.raises(mc.Error, match="-absent.csv"):
        mc.judge("-absent.csv")
    with pytest.raises(ValueError, match="times is empty"):
        mc.limit(times=[])


@pytest.mark.filterwarnings("ignore::margincheck.ResultWarning")
def test_a_divergence_raises_and_keeps_its_rows():
    with pytest.raises(mc.Error, match="diverged") as caught:
        mc.limit(policy="all", eta=8, times=[1, 1e4])
    assert list(caught.value.result.rows.t) == [1]


@pytest.fixture
def data():
    x = np.random.default_rng(0).standard_normal((200, 3))
    return pd.DataFrame(x, columns=["a", "b", "c"]).assign(label=(x[:, 0] > 0).astype(int))


def cost(*arguments, **flags):
    return mc.stream(*arguments, policy="inner:0.5", shuffles=20, **flags).rows.cost[0]


def test_every_form_of_data_gives_the_result_of_its_file(data, tmp_path):
    data.to_csv(tmp_path / "data.csv", index=False)
    want = cost(tmp_path / "data.csv")
    features = data.drop(columns="label")
    assert cost(data, label="label") == want
    assert cost(features, label_file=data.label) == want
    assert cost(data.set_index(data.a.rename("time") + 5)) == want
    assert cost(features.to_numpy(), label_file=data.label.to_numpy()) == want
    with pytest.raises(TypeError, match="add_prefix"):  # Here label=3 could be a name or a position.
        cost(pd.DataFrame(data.to_numpy()), label=3)


def test_judge_reads_what_simulate_gives_in_any_shape():
    tables = [mc.simulate(d=d, runs=40, times=[1, 2], each_run=True).rows.assign(d=d) for d in (32, 64)]
    want = mc.judge(*tables, policy="inner:1").rows
    wide = pd.concat(tables)
    for runs in (wide, wide.set_index(["d", "run", "t"]), wide.melt(["d", "run", "t"])):
        pd.testing.assert_frame_equal(mc.judge(runs, policy="inner:1").rows, want)


def test_a_network_has_its_overlaps():
    result = mc.limit(readout=[1, -1], rule="logistic", policy=lambda s: abs(s.margin) < 1, times=0)
    np.testing.assert_allclose(result.units.gram[0], np.diag([2 / 3, 4 / 3]))


def test_labels_in_another_order_are_not_paired_by_position(data):
    with pytest.raises(mc.Error, match="index"):
        cost(data.drop(columns="label"), label_file=data.label[::-1])


def test_warnings_are_passed_on_without_scratch_paths(data):
    data.loc[0, "a"] = np.nan
    with pytest.warns(mc.ResultWarning, match="missing value") as caught:
        result = mc.stream(data, policy="all", missing="drop")
    assert caught[0].filename == __file__
    assert "/" not in result.params["file"]


@pytest.mark.skipif(os.name == "nt", reason="it needs a signal")
def test_an_interrupt_of_python_alone_stops_the_command():
    # A notebook sends its signal to Python, and not to the command. Uninterrupted, this would run for hours.
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        with pytest.raises(KeyboardInterrupt):
            mc.simulate(d=1e7, runs=1e3, workers=1)
    finally:
        signal.signal(signal.SIGALRM, previous)
    with pytest.raises(ChildProcessError):  # No process is left.
        os.waitpid(-1, os.WNOHANG)
