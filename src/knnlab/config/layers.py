"""The config in layers: what knnlab offers, the study folders, and what the user wrote."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from knnlab.core.built_in import OF_LIBRARIES, RECOMMENDERS
from knnlab.core.errors import InputError
from knnlab.core.places import STUDIES

Values = dict[str, Any]
Entry = tuple[str, str]  # a section of the config, and a name in it
SECTIONS = ("datasets", "algorithms", "classifiers", "studies")
ABOUT_NEW_DATA = {"kind", "train", "layout", "label_column", "user_column", "item_column"}
DEMO = "demo"
FILE = re.compile(r"[^\s,:][^,:]{0,200}\.py(?=:\w)")


@dataclass
class Layers:
    values: Values  # all layers, merged
    written: Values  # the user's layer
    folders: dict[str, Path]  # of the studies that have one
    shipped: set[str]  # the studies that come with knnlab
    built_in: set[Entry]  # the datasets and algorithms that come with it
    replaced: set[Entry]  # those of them whose name the user gave to something else

    @classmethod
    def of(cls, written: Values, home: Path) -> "Layers":
        written = {key: _undated(value) for key, value in written.items() if value is not None}
        offered, folders = _read(home / "config.yaml"), study_folders(home)
        offered[DEMO] = merged(_read(home / STUDIES / DEMO / "study.yaml"), offered.get(DEMO, {}))
        shipped = {name for name, folder in folders.items() if folder.is_relative_to(home)}
        studies = {
            name: _anchored(_undated(_read(folder / "study.yaml")), folder, name in shipped)
            for name, folder in folders.items()
        }
        built_in = _built_in(offered, [studies[name] for name in shipped])
        offered["studies"] = merged(studies, offered.get("studies") or {})
        replaced = {
            (section, name)
            for section in SECTIONS
            for name, entry in _section(written, section).items()
            if name in _section(offered, section)
            and replaces(section, offered[section][name], entry)
        }
        for section, name in replaced:
            del offered[section][name]
            if section == "studies":
                folders.pop(name, None)
                shipped.discard(name)
        changes = {
            name: _anchored(entry, folders.get(name))
            for name, entry in _section(written, "studies").items()
        }
        values = _without_nulls(merged(offered, written | {"studies": changes}))
        if "default" not in written and (own_studies := set(values["studies"]) - shipped):
            values["default"] = sorted(own_studies)
        return cls(values, written, folders, shipped, built_in, replaced)

    def of_demo(self) -> "Layers":
        """Everything with the demo's changes. Its datasets replace the others."""
        changes = _section(self.values, DEMO)
        values = merged(self.values, changes) | {"datasets": changes.get("datasets", {})}
        values = _without_nulls(values)
        written = {"studies": changes.get("studies", {})}
        replaced = {(section, name) for section, name in self.replaced if section != "datasets"}
        return Layers(values, written, self.folders, self.shipped, self.built_in, replaced)

    def is_own(self, section: str, name: str) -> bool:
        return (section, name) not in self.built_in or (section, name) in self.replaced

    def is_gone(self, section: str, name: str) -> bool:
        """Whether this is a built-in entry that the user has removed or replaced."""
        is_removed = (section, name) in self.built_in and name not in self.values[section]
        return is_removed or (section, name) in self.replaced


def study_folders(home: Path) -> dict[str, Path]:
    """By name, knnlab's own, and over them those of the folder in which it runs."""
    roots = [home] if home.resolve() == Path.cwd() else [home, Path()]
    files = (file for root in roots for file in sorted(root.glob(f"{STUDIES}/*/study.yaml")))
    return {file.parent.name: file.parent for file in files if file.parent.name != DEMO}


def _built_in(offered: Values, shipped: list[Values]) -> set[Entry]:
    """In a checkout, config.yaml may hold the user's entries too. No study of ours names those."""
    named = {
        name
        for study in shipped
        for key in ("datasets", "algorithms")
        for name in study.get(key, ())
    }
    known = named | RECOMMENDERS.keys() | OF_LIBRARIES
    return {(part, name) for part in SECTIONS for name in _section(offered, part) if name in known}


def _undated(value: Any) -> Any:
    """YAML reads 2024-06-01 as a date, which JSON cannot hold."""
    if isinstance(value, dict):
        return {key: _undated(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_undated, value))
    return value.isoformat() if isinstance(value, date) else value


def merged(base: Any, changes: Any) -> Any:
    """Mappings merge key by key, and anything else replaces."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {name: merged(base.get(name), value) for name, value in changes.items()}


def replaces(section: str, known: Values, entry: object) -> bool:
    """Whether an entry is something else under a known name, and so inherits nothing."""
    if not (isinstance(entry, dict) and isinstance(known, dict)):
        return False
    if section == "studies":
        return {"datasets", "algorithms"} <= entry.keys()
    if section != "datasets":
        return entry.get("model") not in (None, known.get("model"))
    if "source" in entry:
        return entry["source"] != known.get("source")
    # A bare `path` or `url` says where a published file is; `kind` and the like mean new data.
    return bool(entry.keys() & ABOUT_NEW_DATA and entry.keys() & {"path", "url", "train"})


def _anchored(value: Any, folder: Path | None, is_shipped: bool = False) -> Any:
    """With the study's folder before each `file.py:Name` that lies there.

    For a user's study, a file of that name in the run's folder comes first.
    """

    def whole(found: re.Match[str]) -> str:
        file = found[0]
        if folder and (folder / file).is_file() and (is_shipped or not Path(file).is_file()):
            return f"{STUDIES}/{folder.name}/{file}"
        return file

    def inner(part: Any) -> Any:
        if isinstance(part, dict):
            return {inner(key): inner(part[key]) for key in part}
        if isinstance(part, list):
            return list(map(inner, part))
        return FILE.sub(whole, part) if isinstance(part, str) else part

    return inner(value)


def _without_nulls(values: Values) -> Values:
    """`null` takes an entry out of the config, or a key out of an entry."""

    def kept(mapping: object) -> Any:
        if not isinstance(mapping, dict):
            return mapping
        return {key: value for key, value in mapping.items() if value is not None}

    sections = {name: kept(_section(values, name)) for name in SECTIONS}
    entries = {name: {k: kept(v) for k, v in part.items()} for name, part in sections.items()}
    for data in entries["datasets"].values():
        if isinstance(data, dict) and "grids" in data:
            data["grids"] = kept(data["grids"])
    return values | entries


def _section(values: Values, name: str) -> Values:
    section = values.get(name) or {}
    if not isinstance(section, dict):
        raise InputError(f"{name} must map names to their settings.")
    return section


def _read(path: Path) -> Values:
    try:
        values = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must map keys to values.")
    return values
