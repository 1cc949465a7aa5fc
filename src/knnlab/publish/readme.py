"""The README and the Makefile that an archive of a user's folder opens with."""

import csv
import io
from collections.abc import Mapping, Sequence

from knnlab.config.description import Study
from knnlab.publish.contents import LOCK, VENDOR
from knnlab.publish.environment import MODELS
from knnlab.publish.folder import render
from knnlab.publish.manifest import ARCHIVED

MARK = "Written by `snakemake archive`."
KEPT_AS = {"README.md": "README.own.md", "Makefile": "Makefile.own"}


def add(files: dict[str, bytes], studies: Sequence[Study], facts: Mapping[str, object]) -> None:
    """A README or Makefile that the user wrote stays, under another name."""
    for name, other in KEPT_AS.items():
        if name in files and MARK.encode() not in files[name]:
            files[other] = files[name]
    values = {
        "mark": MARK,
        "vendor": VENDOR,
        "lock": LOCK,
        "models": MODELS,
        "kept": [name for name in KEPT_AS.values() if name in files],
        "studies": studies,
        "verdicts": {study.name: _verdicts(study, files) for study in studies},
    }
    for name in KEPT_AS:
        files[name] = render(name, **values, **facts).encode()


def _verdicts(study: Study, files: Mapping[str, bytes]) -> list[tuple[str, ...]]:
    says = {claim.name: claim.says for claim in study.claims}
    labels = {setup.name: setup.label for setup in study.setups}
    rows = csv.DictReader(io.StringIO(files[f"{ARCHIVED}/{study.name}/claims.csv"].decode()))
    return [
        (
            says[row["claim"]],
            labels.get(row["dataset"], row["dataset"]),
            row["finding"],
            row["verdict"],
        )
        for row in rows
    ]
