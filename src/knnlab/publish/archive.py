"""One deterministic zip file, ready for Zenodo: an RO-Crate with checksums."""

import hashlib
import json
import os
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PurePosixPath

import yaml

from knnlab.config.description import Settings, Study
from knnlab.core.errors import InputError
from knnlab.data.sources import addresses
from knnlab.evaluate.environments.requirements import PINS, pins, pins_file
from knnlab.publish import anonymity, citation, contents, crate, environment, readme
from knnlab.publish.git import commit_of
from knnlab.publish.manifest import ARCHIVED, FORMAT_VERSION, MANIFEST

NOT_THE_USERS = f"{contents.VENDOR}/", "src/knnlab/", "docs/", "benchmarks/", "tests/"


@dataclass
class Holdings:
    folder: Path  # of the Snakefile
    results: Mapping[str, Path]  # by their names under results/
    config: Settings  # which reruns exactly these results
    own: list[Path]  # the user's code, and the `files` that it declares
    data: list[str]  # the datasets' files and addresses
    read: list[Path]  # every file of the user's that a job read, data included
    packages: Mapping[str, str]  # the libraries that the user's code loaded, with versions
    is_anonymous: bool = False


def write(target: Path, material: Holdings) -> list[str]:
    """Returns warnings."""
    source = contents.source_files(material.folder, material.own, material.data)
    files = {name: path.read_bytes() for name, path in source.items()}
    for name in (name for name in files if name.endswith((".yaml", ".yml"))):
        text = addresses.in_yaml(files[name].decode(errors="surrogateescape"), material.data)
        files[name] = text.encode(errors="surrogateescape")
    files |= {f"{ARCHIVED}/{name}": path.read_bytes() for name, path in material.results.items()}
    files[f"{ARCHIVED}/config.yaml"] = yaml.safe_dump(material.config, sort_keys=False).encode()
    provenance = json.loads(files[f"{ARCHIVED}/provenance.json"])
    studies = [Study.model_validate_json(files[n]) for n in _records(files, "*/study.json")]
    _require_movable(studies)
    datasets = _datasets(files)

    held = {path.resolve() for path in source.values()}
    read = [path for path in material.read if not contents.is_installed(path)]
    left_out = [str(p) for p in read if p.is_file() and p.resolve() not in held]
    left_out += [str(p) for p in read if p.is_dir() and p not in material.own]

    packages = {n: v for n, v in provenance["versions"].items() if n != "python"}
    packages |= material.packages
    if requirements := environment.beyond(packages):
        files[environment.MODELS] = _lines(requirements)
    environments = [json.loads(files[n]) for n in _records(files, "*/*/*/environment.json")]
    for resolved in environments:
        files[pins_file(resolved["requirements"])] = _lines(pins(resolved["versions"]))

    cited = credited = citation.read(files.get("CITATION.cff"))
    if material.is_anonymous:
        anonymity.conceal(files, credited)
        cited = replace(credited, authors=[], doi="", version="", date="")

    commit = None if material.is_anonymous else commit_of(material.folder)
    changed = commit["uncommitted"] if commit else []
    edits = [name for name in changed if name in source or not (material.folder / name).exists()]
    manifest = {
        "format_version": FORMAT_VERSION,
        "knnlab": provenance["knnlab"],
        "commit": commit and commit["commit"],
        "uncommitted_edits": edits,
        "studies": [study.name for study in studies],
        "datasets": datasets,
        "packages": packages,
    }
    files[MANIFEST] = _json(manifest)

    title = cited.title or "; ".join(study.title for study in studies)
    cited = replace(
        cited,
        title=title,
        abstract=cited.abstract or "Source, records and results of a study that was run by knnlab.",
        version=commit["commit"] if commit else cited.version,
        date=commit["date"] if commit else cited.date or provenance["date"],
    )
    if not contents.is_checkout(material.folder):
        facts = {
            "citation": cited,
            "python": provenance["versions"]["python"],
            "knnlab": provenance["knnlab"],
            "requirements": requirements,
            "pins": PINS if environments else None,
            "datasets": datasets,
            "data_files": sorted(map(addresses.public, left_out)),
        }
        readme.add(files, studies, facts)
    files["ro-crate-metadata.json"] = _json(crate.describe(cited, sorted(files), datasets))
    _require_discreet(files, material.data)
    warnings = []
    if material.is_anonymous:
        warnings += anonymity.require_anonymous(files, credited, material.folder)
    _pack(target, files)

    if edits:
        warnings.append(f"the archive includes uncommitted edits to {', '.join(edits)}.")
    if undeclared := [name for name in left_out if not contents.is_data(name, material.data)]:
        warnings.append(
            f"your code reads {', '.join(undeclared)}, which the archive does not hold. "
            "Name it in the algorithm's `files` to include it."
        )
    if not (material.is_anonymous or (cited.authors and cited.licences)):
        warnings.append(
            "to credit and license the archive, set `authors` and `license` in CITATION.cff."
        )
    return warnings


def _records(files: Mapping[str, bytes], pattern: str) -> list[str]:
    return sorted(n for n in files if PurePosixPath(n).match(f"{ARCHIVED}/records/{pattern}"))


def _datasets(files: Mapping[str, bytes]) -> list[dict[str, str]]:
    """Each dataset once; twice if two studies filter it differently."""
    keys = ("dataset", "address", "terms", "fingerprint", "generated")
    records = [json.loads(files[name]) for name in _records(files, "*/*/dataset.json")]
    unique = {(r["dataset"], r["fingerprint"]): {key: r[key] for key in keys} for r in records}
    return [unique[key] for key in sorted(unique)]


def _require_movable(studies: list[Study]) -> None:
    """A rerun elsewhere would not find such a file, and one here would run the wrong copy."""
    for study in studies:
        entrants, names = study.computing()
        names += [*study.reporting(), *(name for e in entrants for name in (e.model, *e.files))]
        names += [e.requirements for e in entrants if isinstance(e.requirements, str)]
        if name := next((name for name in names if Path(name).is_absolute()), None):
            raise InputError(f"Name {name} relative to this folder, so that the archive can move.")


def _require_discreet(files: Mapping[str, bytes], data: list[str]) -> None:
    """The datasets' own entries have been rewritten. This finds the same things anywhere else."""
    keys = map(re.escape, chain(*map(addresses.secrets, data)))
    private = dict.fromkeys(keys, "a key from a dataset's address")
    if Path.home().name:  # at the start of a path
        private[rf"""(?:^|[\s"'`=(>,:;]|//){re.escape(str(Path.home()))}/"""] = "your home folder"
    own = sorted(name for name in files if not name.startswith(NOT_THE_USERS))
    for pattern, what in private.items():
        if found := [name for name in own if re.search(os.fsencode(pattern), files[name])]:
            raise InputError(
                f"{what} is in {', '.join(found[:5])}, and must not be published. Take it out of "
                "your code or config, and run the study again."
            )


def _pack(target: Path, files: dict[str, bytes]) -> None:
    sums = [f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)]
    files = files | {"SHA256SUMS": "".join(sums).encode()}
    with zipfile.ZipFile(target, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)  # with a fixed date
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2, sort_keys=True).encode() + b"\n"
