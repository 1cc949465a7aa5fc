"""Writes invented support tickets to data/: python examples/make_tickets.py"""

from pathlib import Path

import numpy as np
import pandas as pd

# What each team's tickets are about, and what is wrong with it.
TEAMS = {
    "accounts": (
        ["password", "login", "profile", "email address", "account"],
        ["is locked", "was changed by someone else", "cannot be reset", "does not work"],
    ),
    "billing": (
        ["invoice", "refund", "payment", "receipt", "order"],
        ["shows the wrong amount", "was charged twice", "lacks the tax", "has not arrived"],
    ),
    "delivery": (
        ["parcel", "package", "box", "shipment", "order"],
        ["has not arrived", "went to the wrong address", "was left in the rain", "is late"],
    ),
}
OPENINGS = ["Hello, my", "My", "I think that my", "Good morning. Our", "Once again the"]
ENDINGS = ["Please help.", "What can I do?", "Thank you.", "It is urgent.", "Can you check?"]
NEW = [
    "Where is my parcel? It is a week late.",
    "You charged me twice, and I want a refund.",
    "I forgot my password.",
    "Bonjour !",
]


def tickets(n: int) -> pd.DataFrame:
    """One in twenty has gone to a team at random, as real labels are not all right either."""
    rng, rows = np.random.default_rng(0), []
    for number in range(n):
        team = rng.choice(list(TEAMS))
        body = "{} {} {}. {}".format(*map(rng.choice, [OPENINGS, *TEAMS[team], ENDINGS]))
        if rng.random() < 0.05:
            team = rng.choice(list(TEAMS))
        rows.append((1001 + number, body, team))
    return pd.DataFrame(rows, columns=["ticket", "body", "team"])


if __name__ == "__main__":
    Path("data").mkdir(exist_ok=True)
    tickets(300).to_csv("data/generated_tickets.csv", index=False)
    new = pd.DataFrame({"ticket": range(2001, 2001 + len(NEW)), "body": NEW})
    new.to_csv("data/generated_new_tickets.csv", index=False)
    print("Wrote data/generated_tickets.csv and data/generated_new_tickets.csv")
