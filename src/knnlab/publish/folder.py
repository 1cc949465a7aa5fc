"""A thin experiment folder: a config, and a Snakefile that takes its rules from the package."""

import filecmp
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from knnlab.config.schema import naming
from knnlab.core.errors import InputError
from knnlab.core.places import HOME
from knnlab.data.read.files import split_member

TEMPLATES = Path(__file__).with_name("templates")
COPIED = ("configs", "examples", "profiles")


def create(folder: Path, data: Sequence[str] = (), options: Mapping[str, Any] = {}) -> str:
    """With `data`, the config is a study of those files, which are copied into data/.

    `options` say how to read them. What comes back is the account of that.
    """
    if taken := [n for n in ("Snakefile", "config.yaml", *COPIED) if (folder / n).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Nothing was changed.")
    config, account = render("config.yaml", study=None), ""
    if data:
        config, account = _adopt(data, options, folder)
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for name in COPIED:
        shutil.copytree(HOME / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    shutil.copyfile(TEMPLATES / "Snakefile.txt", folder / "Snakefile")
    return account


def _adopt(locations: Sequence[str], options: Mapping[str, Any], folder: Path) -> tuple[str, str]:
    """Copy the files, once they are known to be readable. The config of their study comes back."""
    from knnlab.data.prepare.sniff import entry_for

    try:
        with naming(""):
            entry, account = entry_for(locations, options)
    except InputError as error:
        advice = "For a key without a flag, run knnlab init alone and edit config.yaml."
        raise InputError(f"{error}\nNothing was changed. {advice}") from None
    others = {key: str(entry[key]) for key in ("names", "item_table") if key in entry}
    places = _copied([*locations, *others.values()], folder)
    stem = _whole(split_member(locations[0])[1] or locations[0]).name.lstrip(".").partition(".")[0]
    paths = [places[location] for location in locations]
    entry |= {key: places[location] for key, location in others.items()}
    entry |= {"path": paths if paths[1:] else paths[0], "label": stem}
    if entry.get("encoder") and _whole(entry["encoder"]).is_dir():  # which is too large to copy
        entry["encoder"] = str(_whole(entry["encoder"]))
    config = render(
        "config.yaml",
        study=entry["kind"],
        dataset=_free_name(stem),
        entry=_yaml(entry).splitlines(),
        title=_yaml({"title": f"A study of {stem}"}).strip(),
    )
    return config, account


def _copied(locations: list[str], folder: Path) -> dict[str, str]:
    """Each with its place in the folder."""
    files = {location: split_member(location)[0] for location in locations}
    sources: dict[Path, Path] = {}
    for source in map(_whole, files.values()):
        copy = folder / "data" / source.name
        taken = copy if copy.exists() else sources.setdefault(copy, source)
        if source.is_dir() and folder.resolve().is_relative_to(source):
            raise InputError(f"{folder} would lie inside {source}. Choose a folder outside it.")
        if not (taken.samefile(source) or filecmp.cmp(taken, source, shallow=False)):
            raise InputError(f"{taken} exists, and is not {source}. Nothing was changed.")
    for copy, source in sources.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        # With its mode, as its owner may have closed it to others.
        if source.is_dir():
            shutil.copytree(source, copy)
        else:
            shutil.copy(source, copy)
    return {at: f"data/{_whole(file).name}{at.removeprefix(file)}" for at, file in files.items()}


def _whole(file: str) -> Path:
    """A folder may be named as `.` or `..`, which is no name for its copy."""
    path = Path(file).expanduser()
    return path.resolve() if path.is_dir() else path


def _free_name(stem: str) -> str:
    """A valid name that no built-in entry has, and that YAML reads as text."""
    name = re.sub(r"[^a-z0-9]+", "_", stem.lower()).strip("_") or "data"
    offered = yaml.safe_load((HOME / "config.yaml").read_bytes())
    taken = {"all", *offered["datasets"], *offered["algorithms"], *offered["classifiers"]}
    is_free = name[0].isalpha() and name not in taken and yaml.safe_load(name) == name
    return name if is_free else f"my_{name}"


def _yaml(values: dict[str, object]) -> str:
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=10_000)


def render(name: str, **values: object) -> str:
    """A file of a folder or an archive, from its template."""
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"text": _text, "code": lambda name: f"`{name}`"}
    return templates.get_template(f"{name}.j2").render(values)


def _text(value: object) -> str:
    """On one line, and with no character that Markdown would act on."""
    return re.sub(r"([\\`*_\[\]<>|&#])", r"\\\1", " ".join(str(value or "").split()))
