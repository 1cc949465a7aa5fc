"""Writes generated ratings and item names to try knnlab on: python examples/make_shop.py"""

from pathlib import Path

from knnlab.data.generated import ratings

data = ratings(n_users=300, n_items=150, per_user=25)
rows = [f"{data.users[u]},{data.items[i]},{r:g}" for u, i, r in zip(*data.train, strict=True)]
Path("data").mkdir(exist_ok=True)
Path("data/generated_shop.csv").write_text("\n".join(["userId,itemId,rating", *rows]) + "\n")
names = [f"{item},{name}" for item, name in data.names.items()]
Path("data/generated_names.csv").write_text("\n".join(["itemId,name", *names]) + "\n")
