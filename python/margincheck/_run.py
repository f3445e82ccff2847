"""Runs the command."""

import json
import os
import subprocess
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ._arguments import file_names, flag_values
from ._result import Result


class Error(ValueError):
    """The command refused its input, or could not finish. The message is its own."""

    result: Result | None = None
    """What it had found by then, such as the rows before a divergence."""


class ResultWarning(UserWarning):
    """A warning of the command."""


@cache
def _program() -> str:
    for file in metadata.files("margincheck") or []:
        if file.name in ("margincheck", "margincheck.exe"):
            return str(file.locate())
    raise FileNotFoundError("this installation of margincheck lacks its command; install it again with pip")


def _words(command: str, arguments: list[Any], flags: Mapping[str, Any], files: list[str], folder: Path) -> list[str]:
    given = {flag: value for flag, value in flags.items() if value is not None}
    data = {f"data{i + 1}" if i else "data": value for i, value in enumerate(arguments) if value is not None}
    flagged = {flag: given[flag] for flag in files if flag in given}
    paths = file_names(data | flagged, folder, index_is_data=command == "judge")
    words = []
    for flag, value in given.items():
        words += [f"--{flag}={text}" for text in flag_values(flag, paths.get(flag, value))]
    return [*words, "--", *(paths[name] for name in data)]


def run(command: str, arguments: list[Any], flags: Mapping[str, Any], file_flags: list[str]) -> Result:
    """Runs a command with the arguments and flags that are not None."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        report, figure = folder / "margincheck-result.json", folder / "margincheck-figure.svg"
        words = [_program(), *command.split()]
        if "output" in flags and flags.get("shard") is None:  # A shard of a sweep has no result of its own.
            words += [f"--output={report}", f"--preview={figure}"]
        words += _words(command, arguments, flags, file_flags, folder)
        status, printed, messages = _wait_for(words)

        # The user never saw the folder, so the files that stand for data go by their bare names.
        prefix = scratch + os.sep
        saved = [path.read_text("utf-8").replace(prefix, "") if path.exists() else None for path in (report, figure)]
        result = Result(printed.replace(prefix, ""), json.loads(saved[0] or "{}"), saved[1])

    lines = [line.removeprefix("margincheck: ") for line in messages.replace(prefix, "").splitlines()]
    for line in lines:
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), ResultWarning, stacklevel=3)
    causes = [line for line in lines if not line.startswith("warning: ")]
    # A verdict other than "pass" has an exit status too, but no message.
    if status != 0 and (causes or result.verdict is None):
        error = Error("\n".join(causes) or f"the command ended with status {status}")
        error.result = result if printed else None
        raise error
    return result


def _wait_for(words: list[str]) -> tuple[int, str, str]:
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
        try:
            printed, messages = process.communicate()
        except BaseException:
            # A notebook interrupts only Python. The command gets a moment to remove its unfinished files.
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=2)
            process.kill()
            process.wait()
            raise
    return process.returncode, printed, messages
