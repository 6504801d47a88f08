"""The grocer of examples/shop, in a folder of a test's own."""

import runpy
import shutil
import sys
from contextlib import contextmanager

from support.plugins import EXAMPLES


@contextmanager
def shop_in(folder, monkeypatch):
    for name in ("shop.py", "make_data.py", "test_shop.py", "recvet.toml"):
        shutil.copy(EXAMPLES / "shop" / name, folder)
    # Other fixtures change folder by `monkeypatch`, and it alone undoes them all in order.
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    runpy.run_path("make_data.py", run_name="__main__")
    try:
        yield
    finally:
        for module in ("shop", "make_data"):
            sys.modules.pop(module, None)
