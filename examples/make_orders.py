"""Writes a generated shop's exports to data/: python examples/make_orders.py [CUSTOMERS]"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

GOODS = ["tea", "coffee", "jam", "bread", "cheese", "soap", "candle", "seeds"]
STYLES = ["smoky", "sweet", "plain", "spiced", "wild", "mild", "dark", "golden", "fresh", "rustic"]
DAYS, LAST_DAY = 180, pd.Timestamp("2026-06-30")


def products(n: int) -> pd.DataFrame:
    """Product p is of the kind p mod 8. The last one is new, and nobody has bought it."""
    numbers = range(n + 1)
    kinds = [GOODS[p % len(GOODS)] for p in numbers]
    styles = [STYLES[p // len(GOODS) % len(STYLES)] for p in numbers]
    titles = [f"{style} {kind}".capitalize() for style, kind in zip(styles, kinds, strict=True)]
    return pd.DataFrame({"sku": [f"{p:04}" for p in numbers], "title": titles, "kind": kinds})


def orders(customers: int, n: int) -> pd.DataFrame:
    """Each customer has two favourite kinds and a staple. There are guests, refunds and returns."""
    rng, count = np.random.default_rng(0), 8 * customers
    buyer, day = rng.integers(customers, size=count), np.sort(rng.integers(DAYS, size=count))
    order = np.arange(count).repeat(rng.integers(1, 6, count))
    who, lines = buyer[order], len(order)
    kind = rng.integers(len(GOODS), size=(customers, 2))[who, rng.integers(2, size=lines)]
    sku = kind + len(GOODS) * (rng.random(lines) ** 2 * (n // len(GOODS))).astype(int)
    sku = np.where(rng.random(lines) < 0.25, rng.integers(n, size=customers)[who], sku)
    sales = pd.DataFrame(
        {
            "order": order + 1001,
            "date": (LAST_DAY - pd.to_timedelta(DAYS - 1 - day, "D"))[order],
            "customer": np.where(rng.random(count) < 0.2, "NA", [f"c{b}" for b in buyer])[order],
            "sku": [f"{p:04}" for p in sku],
            "quantity": rng.integers(1, 4, lines),
            "status": np.where(rng.random(count) < 0.05, "refunded", "paid")[order],
        }
    )
    returns = sales.sample(frac=0.03, random_state=0).assign(quantity=lambda rows: -rows.quantity)
    return pd.concat([sales, returns]).sort_values("order", kind="stable")


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 400
    catalogue = products(max(80, size // 4))
    lines = orders(size, len(catalogue) - 1)
    Path("data").mkdir(exist_ok=True)
    lines[lines.date < LAST_DAY].to_csv("data/generated_orders.csv", index=False)
    lines[lines.date == LAST_DAY].to_csv("data/generated_today.csv", index=False)
    catalogue[:-1].to_csv("data/generated_products.csv", index=False)
    catalogue[-1:].to_csv("data/generated_new_products.csv", index=False)
    catalogue.sku[catalogue.index % 7 > 0].to_csv("data/generated_stock.csv", index=False)
