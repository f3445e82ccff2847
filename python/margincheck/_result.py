"""What a command returns."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd


@dataclass(frozen=True, repr=False)
class Result:
    """The output of one command. Each field of its JSON is an attribute, and a list of records is a DataFrame."""

    text: str
    """What the command printed: a table, unless `format` asked for something else."""
    json: dict[str, Any]
    svg: str | None
    """The figure, if the result has one."""

    @property
    def rows(self) -> pd.DataFrame:
        """The table with all its digits. A missing number is NaN."""
        return _frame(self.json.get("rows", []))

    @property
    def verdict(self) -> str | None:
        """One of "pass", "fail" and "unresolved", or None if the command judges nothing."""
        return self.json.get("verdict")

    def __getattr__(self, name: str) -> Any:
        fields = self.__dict__.get("json", {})  # It is absent while a pickle is being loaded.
        if name not in fields:
            raise AttributeError(f"the result has no field {name!r}; its fields are {', '.join(fields)}")
        value = fields[name]
        is_table = isinstance(value, list) and value and all(isinstance(item, dict) for item in value)
        return _frame(value) if is_table else value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.json]

    def __bool__(self) -> bool:
        raise TypeError('a result is neither true nor false; write result.verdict == "pass"')

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_html_(self) -> str:
        page = f"<pre>{escape(self.text)}</pre>"
        if self.svg is not None:
            image = b64encode(self.svg.encode()).decode()
            page += f'<img alt="The figure of this result" src="data:image/svg+xml;base64,{image}">'
        return page


def _frame(records: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(records)
    return frame.astype({column: float for column in frame if frame[column].isna().all()})
