"""Builds the command for the wheel, and writes one Python function for each of its subcommands."""

import json
import keyword
import os
import shutil
import subprocess
import sysconfig
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HEADER = '''"""One function for each command. The build writes this file from the command's own description."""

from __future__ import annotations

from ._arguments import Data, File, Formulas, Many, Text
from ._result import Result
from ._run import run
'''

TYPES = {"number": "float", "int": "float", "bool": "bool", "file": "Data", "outfile": "File", "text": "Text"}


def python_name(name: str) -> str:
    name = name.replace("-", "_").replace(" ", "_")
    return name + "_" if keyword.iskeyword(name) else name


def annotation(flag: dict[str, Any]) -> str:
    item = TYPES[flag["kind"]]
    if flag["repeats"]:
        return "Formulas" if flag["name"] == "policy" else f"Many[{item}]"
    return item


def docstring(command: dict[str, Any]) -> str:
    lines = [*textwrap.wrap(command["description"].rstrip(".") + "."), "", "Parameters", "----------"]
    for flag in command["flags"]:
        default = "" if flag["default"] in (None, False) else f" (default {flag['default']})"
        lines.append(python_name(flag["name"]))
        lines += textwrap.wrap(flag["help"] + default, initial_indent="    ", subsequent_indent="    ")
    return "\n".join(lines)


def parameter(argument: dict[str, Any]) -> str:
    name = python_name(argument["name"])
    if argument["repeats"]:
        return f"*{name}: Data"
    return f"{name}: Data" if argument["required"] else f"{name}: Data | None = None"


def function(command: dict[str, Any]) -> str:
    arguments, flags = command["arguments"], command["flags"]
    parameters = [parameter(argument) for argument in arguments]
    if not any(argument["repeats"] for argument in arguments):
        parameters.append("*")
    parameters += [f"{python_name(flag['name'])}: {annotation(flag)} | None = None" for flag in flags]
    given = ", ".join("*" * argument["repeats"] + python_name(argument["name"]) for argument in arguments)
    options = "".join(f"        {flag['name']!r}: {python_name(flag['name'])},\n" for flag in flags)
    files = [flag["name"] for flag in flags if flag["kind"] == "file"]
    return (
        f"def {python_name(command['name'])}({', '.join(parameters)}) -> Result:\n"
        f"    {docstring(command)!r}\n"
        f"    flags = {{\n{options}    }}\n"
        f"    return run({command['name']!r}, [{given}], flags, {files!r})\n"
    )


def module(commands: list[dict[str, Any]]) -> str:
    names = [python_name(command["name"]) for command in commands]
    return "\n\n".join([HEADER, f"__all__ = {names!r}\n", *map(function, commands)])


class BuildHook(BuildHookInterface):  # type: ignore[type-arg]  # Its parameters vary between releases.
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("Building margincheck from its source needs Go 1.26. A wheel needs no Go.")
        self.scratch = tempfile.TemporaryDirectory()
        program = Path(self.scratch.name, "margincheck.exe" if os.name == "nt" else "margincheck")
        # Without cgo the program needs no C library, so it also runs on a cluster's older nodes.
        subprocess.run(
            ["go", "build", "-trimpath", "-ldflags=-s", "-o", program, "./cmd/margincheck"],
            cwd=self.root,
            env={**os.environ, "CGO_ENABLED": "0"},
            check=True,
        )
        commands = json.loads(subprocess.check_output([program, "describe"]))["commands"]
        Path(self.root, "python/margincheck/_commands.py").write_text(module(commands), encoding="utf-8")

        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_").replace("linux", "manylinux_2_17")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["shared_scripts"][str(program)] = program.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
