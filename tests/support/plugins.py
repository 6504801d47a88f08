"""Installing a plug-in for one test, as pip would: a module and its metadata on the path."""

import importlib
import shutil
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

from recvet.core.discovery import _entry_points
from recvet.plugins.checks import as_check
from recvet.plugins.guards import as_guard

EXAMPLES = Path(__file__).parents[2] / "examples"


@contextmanager
def installed(folder, source, entry_points, name="acme", version="1.0"):
    """`entry_points` is as in pyproject.toml, and `source` becomes the module `name`."""
    module = name.replace("-", "_")
    site = folder / f"site-{module}"
    (metadata := site / f"{module}-{version}.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    (metadata / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n" + "".join(f"{key} = {value}\n" for key, value in points.items())
            for group, points in entry_points.items()
        )
    )
    (site / f"{module}.py").write_text(source, "utf-8")
    sys.path.append(str(site))
    _look_again()
    try:
        yield
    finally:
        sys.path.remove(str(site))
        sys.modules.pop(module, None)
        shutil.rmtree(site)
        _look_again()


def example_installed(folder):
    project = tomllib.loads((EXAMPLES / "allergens/pyproject.toml").read_text("utf-8"))["project"]
    source = (EXAMPLES / "allergens/recvet_allergens.py").read_text("utf-8")
    return installed(folder, source, project["entry-points"], project["name"], project["version"])


def _look_again():
    importlib.invalidate_caches()
    for cached in (_entry_points, as_check, as_guard):
        cached.cache_clear()
