"""Turns Python values into the words of a command line."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._trace import formula

T = TypeVar("T")

File: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "File | pd.DataFrame | pd.Series[Any] | NDArray[Any] | Mapping[str, Any]"
Text: TypeAlias = str | float | Callable[..., Any]
Many: TypeAlias = T | str | Iterable[T]
Formulas: TypeAlias = Text | Iterable[Text] | Mapping[str, Text]


def file_names(values: Mapping[str, Any], folder: Path, index_is_data: bool) -> dict[str, str]:
    """Returns the name of a file for each value, after writing those that are data into the folder."""
    tables = {name: value for name, value in values.items() if isinstance(value, pd.DataFrame | pd.Series)}
    indexes = [table.index for table in tables.values()]
    if not index_is_data:  # With a name, an index would become a feature.
        values = {**values, **{name: t.rename_axis([None] * t.index.nlevels) for name, t in tables.items()}}
    # The command matches rows with labels by their index, so it needs any that differ.
    with_index = index_is_data or not all(index.equals(indexes[0]) for index in indexes)
    return {name: _file_name(value, folder / name, with_index) for name, value in values.items()}


def _file_name(value: Any, stem: Path, with_index: bool) -> str:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, pd.Series):
        value = value.to_frame(value.name if isinstance(value.name, str) else "label")
    if isinstance(value, pd.DataFrame):
        if not all(isinstance(name, str) for name in value):
            raise TypeError(
                "a DataFrame's columns need names that are text, since a number means a column's position from 1; "
                'name them, as with frame.add_prefix("x"), or pass an array'
            )
        path = stem.with_suffix(".csv")
        value.to_csv(path, index=with_index)
    elif isinstance(value, Mapping):
        path = stem.with_suffix(".json")
        path.write_text(json.dumps(dict(value), default=lambda array: array.tolist()), encoding="utf-8")
    else:
        path = stem.with_suffix(".npy")
        np.save(path, np.asarray(value), allow_pickle=False)
    return str(path)


def flag_values(flag: str, value: Any) -> Iterator[str]:
    """Yields the text of each use of a flag. A dictionary gives its values their names."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        yield from (f"{name}={text}" for name, item in value.items() for text in flag_values(flag, item))
    elif callable(value):
        yield formula(value, flag)
    elif isinstance(value, Iterable) and not isinstance(value, str):
        items = list(value)
        if not items:
            raise ValueError(f"{flag.replace('-', '_')} is empty; give at least one value, or leave it out")
        for item in items:
            yield from flag_values(flag, item)
    else:
        yield str(value)
