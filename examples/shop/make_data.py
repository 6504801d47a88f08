"""Writes a made-up grocer's products.csv and orders.csv into the working folder."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

# By category: each product, with its allergens.
SHELVES = {
    "Bakery": {"Rye Bread": "gluten", "Brioche": "gluten, milk, eggs", "Corn Wraps": ""},
    "Dairy": {"Greek Yogurt": "milk", "Aged Cheddar": "milk", "Salted Butter": "milk"},
    "Drinks": {"Apple Juice": "", "Green Tea": "", "Iced Latte": "milk", "Ginger Ale": ""},
    "Meat": {"Chicken Thighs": "", "Beef Meatballs": "eggs, gluten", "Smoked Ham": ""},
    "Pantry": {"Basil Pesto": "milk, nuts", "Basmati Rice": "", "Tagliatelle": "gluten, eggs"},
    "Produce": {"Baby Spinach": "", "Vine Tomatoes": "", "Blueberries": "", "Carrots": ""},
    "Snacks": {"Trail Mix": "nuts", "Dark Chocolate": "milk", "Sea Salt Crisps": ""},
}
BRANDS = ("Fernhill", "Oakmere", "Larkfield", "Tidewell", "Brambleton", "Corrick")
CUSTOMERS, ORDERS = 600, 10


def write(name: str, rows: list[dict[str, object]]) -> None:
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)


def main() -> None:
    lots = random.Random(0)
    products: list[dict[str, object]] = []
    for category, shelf in SHELVES.items():
        for name, allergens in shelf.items():
            for brand in BRANDS:
                product = {"sku": f"P{len(products):03}", "product_name": f"{brand} {name}"}
                facts = {"category": category, "price": round(lots.uniform(1, 9), 2)}
                stock = {"allergens": allergens, "in_stock": "no" if lots.random() < 0.2 else "yes"}
                products.append(product | facts | stock)
    orders: list[dict[str, object]] = []
    for customer in range(CUSTOMERS):
        aisles, brands = lots.sample(list(SHELVES), 3), tuple(lots.sample(BRANDS, 3))
        liked = [
            product["sku"]
            for product in products
            if product["category"] in aisles and str(product["product_name"]).startswith(brands)
        ]
        for week, sku in enumerate(lots.sample(liked, ORDERS)):
            day = date(2025, 1, 6) + timedelta(weeks=week, days=customer % 7)
            orders.append({"customer_id": f"C{customer:03}", "sku": sku, "date": day})
    write("products.csv", products)
    write("orders.csv", orders)


if __name__ == "__main__":
    main()
