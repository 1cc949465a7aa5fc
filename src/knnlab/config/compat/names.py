"""What names meant in earlier releases."""

import re
from typing import Any

# Entries of these names have always merged with the built-in ones, whatever they changed.
FIRST_NAMES = {
    *("movielens", "yahoo", "coat", "ionosphere", "seeds", "wine", "bbc", "svm", "logistic"),
    *("kunn", "wrmf", "bprmf", "ub_ib", "item_based", "user_based", "pop", "ease", "rp3beta"),
    *("item_based_unnormalised", "kunn_users", "kunn_items", "kunn_exponents", "family"),
}

# Up to release 1.1 the papers' exhibits and judges were modules of knnlab.papers.
EXHIBITS = {
    "kunn_tables": "studies/kunn/paper_tables.py:PaperTables",
    "pop_protocols": "studies/kunn/pop_protocols.py:PopProtocols",
    "auc_reading": "studies/kunn/auc_reading.py:AucReading",
    "explanations": "studies/kunn/explanations.py:Explanations",
    "readings": "studies/kwknn/readings.py:Readings",
    "weighting": "studies/kernels/weighting.py:Weighting",
    "exponent": "studies/published/exponent.py:Exponent",
}
JUDGES = {
    "kunn_claims": "studies/kunn/kunn_claims.py",
    "poster_claims": "studies/kwknn/poster_claims.py",
}
JUDGE = re.compile(rf"^knnlab\.papers\.({'|'.join(JUDGES)})[:.]")


def refuse_old_rules(name: str) -> None:
    """`name` is something that the package was asked for, and lacks."""
    if name == "launch":  # the first thing that the rules copied by release 1.0 ask for
        raise SystemExit(
            "This folder holds the rules of knnlab 1.0, which no longer run. "
            "Run `knnlab upgrade` in it: that keeps your config, data and algorithms."
        )


def renamed(study: dict[str, Any]) -> dict[str, Any]:
    """A study, as written or as archived, with today's names for its exhibits and judges."""
    study, exhibits = dict(study), study.get("exhibits")
    if isinstance(exhibits, str):
        exhibits = [name.strip() for name in exhibits.split(",")]
    if isinstance(exhibits, list):
        study["exhibits"] = [EXHIBITS.get(str(name), name) for name in exhibits]
    if isinstance(exhibits, dict):
        study["exhibits"] = {EXHIBITS.get(name, name): exhibits[name] for name in exhibits}
    if isinstance(study.get("claims"), list):
        study["claims"] = list(map(_with_judge, study["claims"]))
    return study


def _with_judge(claim: object) -> object:
    if not (isinstance(claim, dict) and isinstance(claim.get("judge"), str)):
        return claim
    return claim | {"judge": JUDGE.sub(lambda found: f"{JUDGES[found[1]]}:", claim["judge"])}
