"""The manual holds together, and keeps up with the code."""

import ast
import re
from collections import Counter
from functools import cache
from pkgutil import resolve_name

import pytest
from support.manual import COMMANDS, PAGES, ROOT, command_reference, prose

import recvet
from benchmarks import tables
from recvet import plugins, testing
from recvet.checks.registry import CHECKS
from recvet.config.schema import Config
from recvet.core.findings import Finding, Results
from recvet.guards.registry import guard_kinds

DOCS = ROOT / "docs"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    names = Counter(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings)
    return {*names, *(f"{name}-{n}" for name, count in names.items() for n in range(1, count))}


def links(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield ((page.parent / path).resolve() if path else page), anchor


@each_page
def test_links_and_anchors_resolve(page):
    assert [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ] == []


def test_the_index_lists_every_page():
    listed = {path for path, _ in links(DOCS / "README.md")}
    assert set(DOCS.glob("*.md")) - listed == {DOCS / "README.md"}


def test_the_page_of_commands_is_current():
    assert COMMANDS.read_text("utf-8") == command_reference(), "Run tests/support/manual.py."


def test_every_check_and_guard_has_a_section():
    sections = {anchor for page in PAGES for anchor in anchors(page)}
    assert {name.replace(".", "") for name in CHECKS} <= sections
    assert guard_kinds().keys() <= anchors(DOCS / "guards.md")
    assert f" {len(CHECKS)} checks" in prose(ROOT / "README.md")


def test_the_reference_has_every_key_and_public_name():
    text = (DOCS / "reference.md").read_text("utf-8")
    keys = {*Config.model_fields, *Results.model_fields, *Finding.model_fields}
    assert {key for key in keys if not re.search(rf"(?m)(^|[`\[]){key}\b", text)} == set()
    public = {f"{m.__name__}.{name}" for m in (recvet, plugins, testing) for name in m.__all__}
    named = set(re.findall(r"`(recvet\.(?!toml)[\w.]+)`", text))
    assert public <= named
    assert all(map(resolve_name, named))


def test_the_pages_that_the_code_points_to_exist():
    files = [path for top in ("src", "benchmarks") for path in (ROOT / top).rglob("*.py")]
    files += ROOT.glob("benchmarks/*.toml")
    named = {n for path in files for n in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))}
    assert {name for name in named if not (ROOT / name).exists()} == set()


def test_each_table_that_a_benchmark_names_has_its_place():
    text = (DOCS / tables.PAGE).read_text("utf-8")
    marks = Counter(re.findall(r"<!-- (.*) -->", text))
    published = {
        call.args[1].value
        for path in (ROOT / "benchmarks").rglob("*.py")
        if "import PAGE, publish" in (source := path.read_text("utf-8"))
        for call in ast.walk(ast.parse(source))
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "publish"
        if isinstance(call.args[1], ast.Constant)
    }
    assert set(marks.values()) == {2}
    assert set() < published <= marks.keys()
