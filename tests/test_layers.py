"""Which package may know of which. Imports inside functions count too."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from recvet.language.pack import Pack

HTTP = ["aiohttp", "fastapi", "uvicorn", "recvet.targets.http"]
ABOVE_AN_AUDITS_PARTS = ["recvet.runs", "recvet.report", "recvet.serve", "recvet.cli"]
WHAT_GUARDS_UNDERSTAND_WITH = ["recvet.reading.wishes", "recvet.reading.discretion"]


@cache
def sources(package):
    (folder,) = find_spec(package).submodule_search_locations
    return {path: path.read_text("utf-8") for path in Path(folder).rglob("*.py")}


def imports(package, of):
    """Pairs of a file and a module that is, or lies in, one of `of`."""
    return {
        (path, module)
        for path, source in sources(package).items()
        for module in re.findall(r"(?m)^ *(?:from|import) ([\w.]+)", source)
        if f"{module}.".startswith(tuple(f"{name}." for name in of))
    }


def pack_tables_read_by(*packages):
    code = "\n".join(source for package in packages for source in sources(package).values())
    return Pack.model_fields.keys() & set(re.findall(r"pack\.(\w+)", code))


@pytest.mark.parametrize(
    ("package", "below"),
    [
        ("recvet.core", []),
        ("recvet.stats", ["recvet.core"]),
        ("recvet.metrics", ["recvet.core", "recvet.stats"]),
        ("recvet.config", ["recvet.core", "recvet.language"]),
    ],
)
def test_a_foundation_rests_only_on_what_is_below_it(package, below):
    assert imports(package, ["recvet"]) == imports(package, [package, *below])


@pytest.mark.parametrize(
    ("package", "unknown"),
    [
        ("recvet.checks", [*HTTP, *ABOVE_AN_AUDITS_PARTS, "sqlite3", "jinja2"]),
        ("recvet.checks", ["recvet.guards", "recvet.recommenders", *WHAT_GUARDS_UNDERSTAND_WITH]),
        ("recvet.guards", [*HTTP, *ABOVE_AN_AUDITS_PARTS, "recvet.checks"]),
        ("recvet.recommenders", [*HTTP, *ABOVE_AN_AUDITS_PARTS, "recvet.checks", "recvet.guards"]),
        ("recvet.targets", [*ABOVE_AN_AUDITS_PARTS, "recvet.checks"]),
        ("recvet.data", [*HTTP, *ABOVE_AN_AUDITS_PARTS, "recvet.checks", "recvet.targets"]),
    ],
)
def test_a_package_knows_nothing_of_these(package, unknown):
    assert not imports(package, unknown)


@pytest.mark.parametrize(
    ("home", "libraries"),
    [
        ("recvet.training", ["torch", "transformers", "peft", "flwr", "opacus"]),
        ("recvet.cli", ["typer"]),
    ],
)
def test_these_libraries_stay_in_one_package(home, libraries):
    assert imports("recvet", libraries) == imports(home, libraries) != set()


def test_guards_share_no_phrase_list_with_checks():
    """A guard that knows the test's wording proves nothing."""
    of_guards = pack_tables_read_by("recvet.guards", *WHAT_GUARDS_UNDERSTAND_WITH)
    # Both read titles, and a guard asks only whether its language has any wording.
    assert of_guards & pack_tables_read_by("recvet.checks") == {"titles", "wording"}
