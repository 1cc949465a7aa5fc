"""How names and numbers are shown."""

import math

METHODS = {
    "knn": "plain KNN",
    "gaussian": "Gaussian",
    "exponential": "exponential",
    "epanechnikov": "Epanechnikov",
    "tricube": "tricube",
    "auto": "kernel and bandwidth tuned",
    "1nn": "1-NN, raw features",
}
RECOMMENDERS = {
    "kunn": "KUNN",
    "wrmf": "WRMF",
    "bprmf": "BPRMF",
    "ub_ib": "UB+IB",
    "item_based": "item-based",
    "user_based": "user-based",
    "pop": "pop",
}
POSTER_METHODS = list(METHODS)[:5]
READINGS = {
    "as_printed": "as printed",
    "poster": "poster",
    "standardised": "standardised",
    "tuned": "tuned",
    "reference": "reference",
}
UNLICENSED = "not run: needs a licence"


def measure(name: str) -> str:
    if name.startswith("auc_"):
        return f"AUC ({name[4:].upper()})"
    return name if name.startswith(("coverage", "popularity")) else name.upper()


def short(value: float, digits: int = 3, sign: str = "") -> str:
    """.217, as the paper prints it."""
    text = f"{value:{sign}.{digits}f}".replace("-", "−")
    return "" if math.isnan(value) else text.replace("0.", ".", int(abs(value) < 1))


def spread(mean: float, std: float) -> str:
    return short(mean) if math.isnan(std) else f"{short(mean)} ± {short(std)}"


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else short(p)
