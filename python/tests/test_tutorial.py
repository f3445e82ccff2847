import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("page", "writes"),
    [("docs/python.md", ["momentum.tex", "momentum.pdf", "league.pdf"]), ("README.md", [])],
)
@pytest.mark.filterwarnings("error")
def test_the_page_runs_as_shown(page, writes, tmp_path, monkeypatch):
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL))
    assert "assert" in code
    monkeypatch.chdir(tmp_path)
    Path("page.py").write_text(code, encoding="utf-8")
    runpy.run_path("page.py")
    for name in writes:
        assert Path(name).stat().st_size > 0
