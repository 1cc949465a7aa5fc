"""One deterministic zip file, ready for Zenodo: an RO-Crate with checksums."""

import hashlib
import json
import zipfile
from pathlib import Path
from typing import Any

import yaml
from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from knnlab.publish.layout import ARCHIVED, FORMAT_VERSION, MANIFEST, commit_of


def write(target: Path, folder: Path, source: dict[str, Path], results: dict[str, Path]) -> None:
    files = {name: path.read_bytes() for name, path in source.items()}
    files |= {f"{ARCHIVED}/{name}": path.read_bytes() for name, path in results.items()}
    provenance = json.loads(files[f"{ARCHIVED}/provenance.json"])
    citation, commit = yaml.safe_load(files["CITATION.cff"]), commit_of(folder) or {}
    edits = [
        name
        for name in commit.get("uncommitted", [])
        if name in source or not (folder / name).exists()
    ]
    manifest = {
        "format_version": FORMAT_VERSION,
        "commit": commit.get("commit"),
        "uncommitted_edits": edits,
        "datasets": provenance["datasets"],
    }
    if edits:
        print(f"Warning: the archive includes uncommitted edits to {', '.join(edits)}")
    files[MANIFEST] = _json(manifest)
    files[f"{ARCHIVED}/config.yaml"] = yaml.safe_dump(provenance["config"]).encode()
    date = commit.get("date") or str(citation["date-released"])
    files["ro-crate-metadata.json"] = _json(_crate(sorted(files), citation, manifest, date))
    sums = [f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)]
    files["SHA256SUMS"] = "".join(sums).encode()
    with zipfile.ZipFile(target, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)  # with a fixed date
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)


def _json(value: Any) -> bytes:
    return json.dumps(value, indent=2, sort_keys=True).encode() + b"\n"


def _crate(names: list[str], citation: dict[str, Any], manifest: dict[str, Any], date: str) -> Any:
    crate = ROCrate()
    crate.name = f"{citation['title']}: source and results"
    crate.description = citation["abstract"]
    crate.license = f"https://spdx.org/licenses/{citation['license']}"
    crate.datePublished = date
    crate.root_dataset["version"] = manifest["commit"] or str(citation["version"])
    for name in names:
        crate.add_file(dest_path=name)
    datasets = [
        {
            "@type": "CreativeWork",
            "name": dataset["dataset"],
            "url": dataset["address"],
            "conditionsOfAccess": dataset["terms"],
            "identifier": f"sha256 of the parsed content: {dataset['fingerprint']}",
        }
        for dataset in manifest["datasets"]
    ]
    crate.root_dataset["isBasedOn"] = [
        crate.add(ContextEntity(crate, f"#{properties['name']}", properties))
        for properties in datasets
    ]
    return crate.metadata.generate()
