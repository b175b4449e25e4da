"""The README and docs/ are run, and checked against the product."""

import re
from pathlib import Path

import pytest
import typer

import whilom
from whilom.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_AN_EXTRA = re.compile(r"whilom\.(adapters|server)")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def runnable(page):
    marks = [pytest.mark.full] if NEEDS_AN_EXTRA.search("".join(examples(page))) else []
    return pytest.param(page, id=page.name, marks=marks)


@pytest.mark.parametrize("page", [runnable(page) for page in PAGES if examples(page)])
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for number, example in enumerate(examples(page), 1):
        exec(compile(example, f"{page.name}, example {number}", "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_every_command_and_method_is_documented():
    cli, api = ((ROOT / "docs" / name).read_text("utf-8") for name in ("cli.md", "api.md"))
    assert [name for name in typer.main.get_command(app).commands if f"`{name}`" not in cli] == []
    methods = [name for name in vars(whilom.Memory) if not name.startswith("_")]
    assert [name for name in methods if not re.search(rf"`{name}[(`]", api)] == []
