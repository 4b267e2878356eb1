"""Writes an invented gift shop's sales.csv and products.csv, and a club's members.csv.

The sales have what real ones have: families of variants, prices, returns, a few wholesale orders
that hold some of everything, stores and seasons that differ, and a promotion that ends.
"""

import csv
import sys
from datetime import date, timedelta
from pathlib import Path
from random import Random

INVOICES = 2400
FIRST_DAY, DAYS = date(2026, 9, 1), 122
PROMOTION_ENDS = date(2026, 11, 1)
STORES = ["Airport", "High Street", "High Street", "Online", "Online", "Online"]
WHOLESALE_SHARE, WHOLESALE_RATE = 0.03, 9

# Each family's category, price, share of invoices, and variants. Its buyers take several of them.
FAMILIES = [
    ("Kitchen", 6.5, 0.07, ["teacup, green", "teacup, pink", "teacup, rose"]),
    ("Bags", 2.1, 0.10, ["lunch bag, dots", "lunch bag, stripes", "lunch bag, stars"]),
    ("Garden", 0.65, 0.03, [f"{herb} marker" for herb in ("basil", "mint", "sage", "thyme")]),
    ("Home", 14.0, 0.04, ["alarm clock, ivory", "alarm clock, red"]),
    ("Stationery", 1.25, 0.08, ["gift wrap", "gift tag", "ribbon"]),
]

# Each product's category, price and share of invoices. These sell whatever else does.
SINGLES = {
    "scented candle": ("Home", 4.5, 0.14), "photo frame": ("Home", 7.0, 0.08),
    "cushion": ("Home", 12.5, 0.05), "doormat": ("Home", 9.0, 0.03), "vase": ("Home", 11.0, 0.04),
    "lantern": ("Home", 8.5, 0.06), "snow globe": ("Home", 6.0, 0.01),
    "mug": ("Kitchen", 3.5, 0.12), "cake stand": ("Kitchen", 16.0, 0.04),
    "tea towel": ("Kitchen", 2.9, 0.09), "apron": ("Kitchen", 8.0, 0.04),
    "jam jar": ("Kitchen", 1.8, 0.06),
    "notebook": ("Stationery", 3.2, 0.10), "pencil set": ("Stationery", 2.4, 0.06),
    "postcard": ("Stationery", 0.8, 0.05), "calendar": ("Stationery", 5.5, 0.02),
    "tote bag": ("Bags", 5.0, 0.07), "purse": ("Bags", 6.5, 0.04),
    "luggage tag": ("Bags", 3.0, 0.01), "watering can": ("Garden", 10.0, 0.03),
    "seed box": ("Garden", 4.0, 0.05), "bird feeder": ("Garden", 7.5, 0.03),
}  # fmt: skip

# Higher shares at one store, and from November.
BY_STORE = {"Airport": {"luggage tag": 0.25, "postcard": 0.35}, "Online": {"doormat": 0.14}}
IN_WINTER = {"snow globe": 0.18, "calendar": 0.15}

PRODUCTS = {name: (kind, price) for kind, price, _, names in FAMILIES for name in names}
PRODUCTS |= {name: (kind, price) for name, (kind, price, _) in SINGLES.items()}
CODES = {name: f"G{101 + place}" for place, name in enumerate(PRODUCTS)}


def fill_invoice(store: str, day: date, random: Random) -> list[str]:
    rate = WHOLESALE_RATE if random.random() < WHOLESALE_SHARE else 1
    names = []
    for _, _, share, variants in FAMILIES:
        if random.random() < rate * share:
            names += [name for name in variants if random.random() < 0.75]
    shares = {name: share for name, (_, _, share) in SINGLES.items()} | BY_STORE.get(store, {})
    shares |= IN_WINTER if day >= PROMOTION_ENDS else {}
    names += [name for name, share in shares.items() if random.random() < rate * share]
    # The promotion: a cheap pencil set with every notebook.
    if day < PROMOTION_ENDS and "notebook" in names and random.random() < 0.7:
        names.append("pencil set")
    return list(dict.fromkeys(names)) or fill_invoice(store, day, random)


def sales(random: Random) -> list[list[object]]:
    rows: list[list[object]] = [["invoice", "date", "store", "code", "quantity", "price"]]
    for position in range(INVOICES):
        day = FIRST_DAY + timedelta(days=position * DAYS // INVOICES)
        store = STORES[int(random.random() * len(STORES))]
        sign = -1 if random.random() < 0.01 else 1
        for name in fill_invoice(store, day, random):
            quantity = sign * (1 + int(random.random() ** 3 * 6))
            rows.append([50_001 + position, day, store, CODES[name], quantity, PRODUCTS[name][1]])
    return rows


def members(random: Random) -> list[list[object]]:
    """Members leave when they are on the basic plan and seldom come, or after a complaint."""
    rows: list[list[object]] = [["plan", "visits", "complaint", "region", "outcome"]]
    for _ in range(1200):
        plan = "basic" if random.random() < 0.5 else "plus"
        visits = ["seldom", "monthly", "weekly"][int(random.random() * 3)]
        complaint = "yes" if random.random() < 0.12 else "no"
        region = ["north", "south", "east", "west"][int(random.random() * 4)]
        at_risk = (plan, visits) == ("basic", "seldom") or complaint == "yes"
        outcome = "left" if random.random() < (0.75 if at_risk else 0.06) else "stayed"
        rows.append([plan, visits, complaint, region, outcome])
    return rows


def main(folder: Path) -> None:
    # Only Random.random is used: its sequence is the same in every version of Python.
    random = Random(2)
    products: list[list[object]] = [["code", "name", "category"]]
    products += [[CODES[name], name, kind] for name, (kind, _) in PRODUCTS.items()]
    tables = {"sales": sales(random), "products": products, "members": members(random)}
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
