"""The grocer of examples/shop, in a folder of a test's own."""

import runpy
import shutil
import sys
from contextlib import chdir, contextmanager

from support.plugins import EXAMPLES


@contextmanager
def shop_in(folder):
    for name in ("shop.py", "make_data.py", "test_shop.py", "recvet.toml"):
        shutil.copy(EXAMPLES / "shop" / name, folder)
    with chdir(folder):
        runpy.run_path("make_data.py", run_name="__main__")
        sys.path.insert(0, str(folder))
        try:
            yield folder
        finally:
            sys.path.remove(str(folder))
            for module in ("shop", "make_data"):
                sys.modules.pop(module, None)
