"""What the methods say of the software: the few libraries that a paper names."""

import re
from collections.abc import Collection, Mapping

from knnlab import __version__
from knnlab.evaluate.environments.requirements import normal
from knnlab.report import names
from knnlab.report.results import Results

KNOWN = {
    "python": "Python",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "scikit-learn": "scikit-learn",
    "optuna": "Optuna",
    "torch": "PyTorch",
    "tensorflow": "TensorFlow",
    "jax": "JAX",
    "sentence-transformers": "Sentence Transformers",
}
FEW = 3  # requirements. A longer list is a file of pins.


def sentences(results: Results, knnlab: str, versions: Mapping[str, str]) -> list[str]:
    named = {_package(e.model) for setup in results.setups for e in setup.entrants.values()}
    named |= KNOWN.keys() - {"scikit-learn", "optuna"}  # which the provenance has, used or not
    if results.study.task == "classify":
        named.add("scikit-learn")
    if any(setup.search["kind"] == "tpe" for setup in results.setups):
        named.add("optuna")
    found = [f"Results were computed by knnlab {knnlab}, with {_versions(versions, named)}."]
    found += _environments(results)
    if knnlab != __version__:  # an archive is being redrawn
        found.append(
            f"This text describes the methods as knnlab {__version__} has them, and its changelog "
            "says where that release's differed."
        )
    return found


def _environments(results: Results) -> list[str]:
    """The versions of what each model asked for, and of what computes for it."""
    users: dict[str, dict[str, None]] = {}
    for setup in results.setups:
        for name, entrant in setup.entrants.items():
            if not (record := results.environment(setup, name)):
                continue
            lines = [entrant.model]
            if entrant.requirements is not None and len(record["requirements"]) <= FEW:
                lines += record["requirements"]
            named = {*map(_package, lines), "numpy", "torch", "tensorflow", "jax"}
            users.setdefault(_versions(record["versions"], named), {})[results.labels[name]] = None
    return [
        f"{names.listed(labels)} ran in a separate environment, with {used}."
        for used, labels in users.items()
    ]


def _package(text: str) -> str:
    """That a line for pip, `library:Model` or `package.Class` begins with."""
    return normal(re.split(r"[^\w-]", text)[0])


def _versions(versions: Mapping[str, str], named: Collection[str]) -> str:
    """Without a build's label, as in 2.13.0+cpu."""
    return names.listed(
        f"{KNOWN.get(normal(name), name)} {version.partition('+')[0]}"
        for name, version in versions.items()
        if normal(name) in named
    )
