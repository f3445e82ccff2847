#!/usr/bin/env python3
"""Time margincheck's engines. Needs Linux and Go.

  peers     beside peers.py, interleaved on one core; needs NumPy, Numba and JAX
  policies  eight workloads beside policies.py, likewise; needs NumPy and Numba
  cores     on two cores against one
  scale     at ten times the usual d, runs and horizon
"""
import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REDUCED_PEER = "numba_reduced"

Times = dict[str, float]  # nanoseconds for a step, by name


def output(*command: str | Path) -> str:
    try:
        return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"compare.py: {error}")


def build_benchmarks(folder: Path) -> Path:
    output("go", "test", "-c", "-o", folder / "sim.test", "./sim")
    return folder / "sim.test"


def time_engines(binary: Path, cores: int, unit: str, which: str = "(Vector|Reduced)", length: str = "0.3s") -> Times:
    text = output(binary, "-test.run=^$", f"-test.bench=^Benchmark{which}$", f"-test.benchtime={length}", f"-test.cpu={cores}")
    return {name.lower(): float(value) for name, value in re.findall(rf"Benchmark([\w/]+).*?([\d.]+) {unit}", text)}


def time_peers(script: Path) -> Times:
    try:
        times: Times = json.loads(output(sys.executable, script))["ns_per_step"]
    except (ValueError, KeyError, TypeError):
        sys.exit(f"compare.py: {script} must print a JSON object with ns_per_step")
    if REDUCED_PEER not in times or len(times) < 2:
        sys.exit(f"compare.py: {script} must time {REDUCED_PEER} and at least one vector peer")
    return times


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def summary(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def peers(args: argparse.Namespace, folder: Path) -> None:
    binary = build_benchmarks(folder)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # Children inherit it.
    rounds = [(time_peers(args.script.resolve()), time_engines(binary, 1, "cpu-ns/step")) for _ in range(args.rounds)]
    theirs = {name: statistics.median(peer[name] for peer, _ in rounds) for name in rounds[0][0]}
    best_vector = min((name for name in theirs if name != REDUCED_PEER), key=theirs.__getitem__)
    print_header("Engine/kernel", "CPU ns a step", "Peer", "Its CPU ns a step", "Ratio (range)")
    for name in rounds[0][1]:
        rival = REDUCED_PEER if name.startswith("reduced") else best_vector
        time = statistics.median(ours[name] for _, ours in rounds)
        print_row(name, f"{time:.1f}", rival, f"{theirs[rival]:.1f}", summary([peer[rival] / ours[name] for peer, ours in rounds]))
    print("\nAll peers:", ", ".join(f"{name} {time:.0f}" for name, time in theirs.items()))


def policies(args: argparse.Namespace, folder: Path) -> None:
    binary = build_benchmarks(folder)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rounds: list[tuple[Times, Times]] = []
    for _ in range(args.rounds):
        theirs = json.loads(output(sys.executable, ROOT / "bench/policies.py"))["ns_per_step"]
        # Like the peer, it takes the best of three ensembles.
        trials = [time_engines(binary, 1, "cpu-ns/step", "Policies", "1x") for _ in range(3)]
        rounds.append((theirs, {name: min(trial[name] for trial in trials) for name in trials[0]}))
    print_header("Workload/kernel", "CPU ns a step", "Numba's", "Ratio (range)", "Over inner's ratio (range)")
    for name in rounds[0][1]:
        pairs = [(ours[name], theirs[name.split("/")[1]]) for theirs, ours in rounds]
        medians = (f"{statistics.median(times):.1f}" for times in zip(*pairs))
        ratios = [peer / ours for ours, peer in pairs]
        inner = [theirs["inner"] / ours["policies/inner/" + name.split("/")[2]] for theirs, ours in rounds]
        shares = [ratio / usual for ratio, usual in zip(ratios, inner)]
        print_row(name.removeprefix("policies/"), *medians, summary(ratios), summary(shares))


def cores(args: argparse.Namespace, folder: Path) -> None:
    if len(os.sched_getaffinity(0)) < 2:
        sys.exit("compare.py: this needs two cores")
    binary = build_benchmarks(folder)
    rounds = [[time_engines(binary, n, "wall-ns/step") for n in (1, 2)] for _ in range(args.rounds)]
    print_header("Engine/kernel", "Wall time, one core over two (range)")
    for name in rounds[0][0]:
        print_row(name, summary([one[name] / two[name] for one, two in rounds]))


def usage_of(*command: str | Path) -> tuple[float, float]:
    """Returns a command's CPU seconds and peak resident megabytes."""
    pid = os.posix_spawn(command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
    _, status, usage = os.wait4(pid, 0)
    if status != 0:
        sys.exit(f"compare.py: {' '.join(map(str, command))} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def scale(args: argparse.Namespace, folder: Path) -> None:
    binary = folder / "margincheck"
    output("go", "build", "-o", binary, "./cmd/margincheck")
    print_header("Engine", "d", "Runs", "Horizon", "Work", "CPU s", "Time", "Peak MB")
    for engine, runs, power_of_d in ("reduced", 2000, 1), ("vector", 16, 2):
        usual = 0.0
        for wider, more, longer in (1, 1, 1), (10, 1, 1), (1, 10, 1), (1, 1, 10):
            size = 1000 * wider, runs * more, 10 * longer
            flags = [f"--{flag}={value}" for flag, value in zip(("d", "runs", "horizon"), size)]
            trials = [usage_of(binary, "simulate", f"--engine={engine}", "--workers=1", *flags) for _ in range(args.rounds)]
            seconds, megabytes = map(statistics.median, zip(*trials))
            usual = usual or seconds
            print_row(engine, *size, f"{wider**power_of_d * more * longer}×", f"{seconds:.2f}", f"{seconds / usual:.1f}×", f"{megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    for run in peers, policies, cores, scale:
        command = commands.add_parser(run.__name__)
        command.add_argument("--rounds", type=int, default=3, help="repeats to take the median of (default 3)")
        command.set_defaults(run=run)
        if run is peers:
            command.add_argument("script", type=Path, nargs="?", default=ROOT / "bench/peers.py", help="run with the same Python as this script")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        args.run(args, Path(folder))


if __name__ == "__main__":
    main()
