"""What the methods say of each dataset."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from knnlab.config.description import Setup
from knnlab.report import names
from knnlab.report.results import Results

# In a dataset's account.
THRESHOLD = re.compile(r"preferences \((rated .*?): ")
LATE_CORE = re.compile(r"the (core of .*?) is left to each cut")
CLEANING = {"stop words removed": "removing stop words", "stemmed": "stemming"}

DatasetRecord = Mapping[str, Any]


def sentences(results: Results) -> list[str]:
    """Set-ups that read a dataset alike share theirs."""
    alike: dict[tuple[str, str], list[Setup]] = {}
    for setup in results.setups:
        key = setup.dataset, str(results.about[setup.name]["filters"])
        alike.setdefault(key, []).append(setup)
    readings, found = Counter(dataset for dataset, _ in alike), []
    for (dataset, _), setups in alike.items():
        first, about = setups[0], results.about[setups[0].name]
        subject = first.label if first.name == dataset else first.label.rpartition(" (")[0]
        if readings[dataset] > 1:
            subject = f"The data of {names.listed(setup.label for setup in setups)}"
        elif subject[:1].islower():
            subject = f"The dataset {subject}"
        subject += " is generated, not observed, and" if first.generated else ""
        if about["filters"]:
            write = {"ratings": _ratings, "text": _texts, "table": _table}[first.kind]
            found += write(subject, about)
        if encoder := about.get("encoder"):
            name, revision = encoder["name"], encoder["revision"][:8]
            found.append(f"Its texts are encoded by {name}, at revision {revision}.")
    return found


def _ratings(subject: str, about: DatasetRecord) -> list[str]:
    read, *later = about["filters"]
    account, pairs = " ".join(about["account"]), read["preferences"]
    liked = next((step["preferences"] for step in later if step["step"] == "binarised"), pairs)
    rule = THRESHOLD.search(account)
    if liked == pairs and not rule:
        found = [f"{subject} has {_size(read, 'users', 'items', 'preferences')}."]
    else:
        size = _size(read, "users", "items", "preferences").replace(
            "preferences", "user–item pairs"
        )
        which = f"The {liked:,} pairs that are {rule[1]}" if rule else f"Of these, {liked:,}"
        found = [f"{subject} has {size}.", f"{which} count as preferences."]
    for step in later:
        if step["step"] != "binarised":
            size = _size(step, "users", "items", "preferences")
            how = f"to its {step['step']}" if "core of" in step["step"] else f"({step['step']})"
            found.append(f"Filtering {how} leaves {size}.")
    if core := LATE_CORE.search(account):
        found.append(f"Its training data is filtered to a {core[1]}, after the cut in time.")
    if about.get("ordered"):
        found.append("Its rows are taken to be oldest first.")
    return found


def _texts(subject: str, about: DatasetRecord) -> list[str]:
    read, last = about["filters"][0], about["filters"][-1]
    text = f"{subject} has {read['rows']:,} texts in {read['classes']:,} classes"
    if last["rows"] < read["rows"]:
        text += f", of which we use {last['rows']:,} in {last['classes']:,} classes"
    done = [
        CLEANING[after["step"]]
        for before, after in pairwise(about["filters"])
        if after["step"] in CLEANING and after["features"] < before["features"]
    ]
    if done:
        text += f", with {last['features']:,} distinct terms after {names.listed(done)}"
    return [f"{text}."]


def _table(subject: str, about: DatasetRecord) -> list[str]:
    return [f"{subject} has {_size(about['filters'][-1], 'rows', 'features', 'classes')}."]


def _size(step: DatasetRecord, *counts: str) -> str:
    return names.listed(f"{step[name]:,} {name}" for name in counts if step.get(name))
