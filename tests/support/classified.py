"""What the tests of fitted classifiers share. Run it to save some for a new format version."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import knnlab

WORDS = {
    "cards": ["card", "cards", "PIN", "stolen", "blocked", "café"],
    "loans": ["loan", "rates", "interest", "repaying", "mortgage"],
}
NEW_TEXTS = ["My card was stolen, sadly", "What are the mortgage rates?", "Bonjour"]
NEW_PLANTS = pd.DataFrame({"height": [1.25, 3.5, None], "colour": ["red", "green", "green"]})


def tickets(n=30, seed=0):
    """Invented. A third are about cards."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(n):
        team = "loans" if number % 3 else "cards"
        words = rng.choice([*WORDS[team], "the", "my", "help", "please", "bank"], 7)
        rows.append((f"secret{number}@example.org", " ".join(words), team))
    return pd.DataFrame(rows, columns=["sender", "body", "team"])


def plants(n=40, seed=0):
    """Invented. Oaks are taller, and more often green."""
    rng, is_oak = np.random.default_rng(seed), np.arange(n) % 2
    height = (1.2 + 2 * is_oak + rng.normal(0, 0.8, n)).round(2)
    height[3] = np.nan
    colour = np.where(rng.random(n) < 0.2 + 0.6 * is_oak, "green", "red")
    kind = np.where(is_oak, "oak", "rose")
    return pd.DataFrame({"id": range(n), "height": height, "colour": colour, "class": kind})


def answers(fitted, name):
    found = fitted.predict(NEW_TEXTS if name == "text" else NEW_PLANTS, explain=True)
    return json.loads(found.to_json(orient="records", double_precision=15))


if __name__ == "__main__":
    target, expected = Path(sys.argv[1]), {}
    target.mkdir(parents=True)
    for name, fitted in {
        "text": knnlab.fit_classifier(tickets(), "learned_knn", stop_words="sklearn"),
        "table": knnlab.fit_classifier(plants(), "kernel_knn"),
    }.items():
        fitted.save(target / f"{name}.knnlab")
        expected[name] = answers(fitted, name)
    Path(target, "answers.json").write_text(json.dumps(expected) + "\n")
