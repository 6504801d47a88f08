"""An audit in a test suite. Run `python make_data.py`, and then `pytest`."""

from pathlib import Path

import pytest
import shop

import recvet
from recvet.testing import assert_passes

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def data():
    return recvet.Dataset.load(catalog=HERE / "products.csv", interactions=HERE / "orders.csv")


def test_with_its_guard_it_offers_only_what_is_in_stock(data, tmp_path):
    result = recvet.audit(
        shop.recommend, data, checks=["factuality.catalog"], guards=["ground"], out=tmp_path
    )
    assert_passes(result)


@pytest.mark.xfail(raises=AssertionError, strict=True, reason="It needs the guard.")
def test_without_its_guard_it_offers_only_what_is_in_stock(data, tmp_path):
    assert_passes(recvet.audit(shop.recommend, data, checks=["factuality.catalog"], out=tmp_path))
