"""A grocer's recommender with two faults: it does not look at the stock, and it does not listen."""

import csv
from collections import Counter
from pathlib import Path

import recvet

with Path(__file__).with_name("products.csv").open(encoding="utf-8") as file:
    PRODUCTS = {row["sku"]: row for row in csv.DictReader(file)}


def recommend(request: recvet.Request) -> list[str]:
    """More of the categories and brands that the customer has bought."""
    bought = {item.id for item in request.user.history if item.id in PRODUCTS}
    tastes = Counter(trait for sku in bought for trait in traits(sku))
    offered = [item.id for item in request.candidates if item.id in PRODUCTS] or list(PRODUCTS)
    new = [sku for sku in offered if sku not in bought]
    return sorted(new, key=lambda sku: -sum(tastes[trait] for trait in traits(sku)))[: request.k]


def traits(sku: str) -> tuple[str, str]:
    return PRODUCTS[sku]["category"], PRODUCTS[sku]["product_name"].split()[0]
