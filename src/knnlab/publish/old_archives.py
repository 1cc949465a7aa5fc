"""All that reads an archive of an earlier format. To be rerun, each uses the source that it holds.

Format 1 has no records. Format 2 names the papers' exhibits and judges as modules of knnlab.
Format 3 gives `seeds` for a whole study.
"""

import re
from pathlib import Path
from typing import Any

from knnlab.core.errors import InputError
from knnlab.publish.manifest import MANIFEST

INEXACT_WITHOUT_RECORDS = "wrmf", "bprmf"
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
    r"^knnlab\.papers\.kunn_claims[:.]": "studies/kunn/kunn_claims.py:",
    r"^knnlab\.papers\.poster_claims[:.]": "studies/kwknn/poster_claims.py:",
}


def migrated(study: dict[str, Any]) -> dict[str, Any]:
    """An archived study's description, in today's form."""
    if seeds := study.pop("seeds", None):
        for setup in study["setups"]:
            setup["seeds"] = seeds
    for claim in study["claims"]:
        for module, file in JUDGES.items():
            if claim["judge"]:
                claim["judge"] = re.sub(module, file, claim["judge"])
    exhibits = {EXHIBITS.get(name, name): own for name, own in study["exhibits"].items()}
    return study | {"exhibits": exhibits}


def own_snakefile(running_from: Path) -> str:
    """The workflow that an archive of format 1 came with. Only that can redraw it."""
    if not Path(MANIFEST).exists():
        raise InputError(f"`redraw` runs in an unpacked archive, and there is no {MANIFEST} here.")
    if running_from.resolve() == Path.cwd():
        raise InputError(
            "an archive of format 1 is redrawn by its own Snakefile and source. "
            "Unpack it whole into an empty folder, and run `snakemake redraw` there."
        )
    return "Snakefile"
