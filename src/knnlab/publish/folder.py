"""A thin experiment folder: a config, and a Snakefile that takes its rules from the package."""

import filecmp
import re
import shutil
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from knnlab.core.errors import InputError
from knnlab.core.places import HOME

TEMPLATES = Path(__file__).with_name("templates")
COPIED = ("configs", "examples", "profiles")


def create(folder: Path, data: str | None = None) -> None:
    """With `data`, the config is a study of that file, which is copied into data/."""
    if taken := [n for n in ("Snakefile", "config.yaml", *COPIED) if (folder / n).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Nothing was changed.")
    config = _adopt(data, folder) if data else empty_config()
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for name, content in copied_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    (folder / "Snakefile").write_bytes(snakefile())


def snakefile() -> bytes:
    return (TEMPLATES / "Snakefile.txt").read_bytes()


def empty_config() -> str:
    return render("config.yaml", study=None)


def copied_files() -> dict[str, bytes]:
    paths = (path for name in COPIED for path in sorted((HOME / name).rglob("*")))
    wanted = (path for path in paths if path.suffix in (".py", ".yaml"))
    return {path.relative_to(HOME).as_posix(): path.read_bytes() for path in wanted}


def _adopt(location: str, folder: Path) -> str:
    """Copy the file, once it is known to be readable, and return the config of its study."""
    from knnlab.data.prepare.sniff import entry_for
    from knnlab.data.read.files import split_member

    try:
        entry = entry_for(location)
    except InputError as error:
        advice = (
            "To set a key, run `knnlab init` without --data and describe the file in config.yaml."
        )
        raise InputError(f"{error}\nNothing was changed. {advice}") from None
    file, member = split_member(location)
    source = Path(file).expanduser()
    copy = folder / "data" / source.name
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    elif not (copy.samefile(source) or filecmp.cmp(copy, source, shallow=False)):
        raise InputError(f"{copy} exists, and is not {source}. Nothing was changed.")
    stem = Path(member or source).name.lstrip(".").partition(".")[0]
    entry |= {"path": f"data/{source.name}{location.removeprefix(file)}", "label": stem}
    return render(
        "config.yaml",
        study=entry["kind"],
        dataset=_free_name(stem),
        entry=_yaml(entry).splitlines(),
        title=_yaml({"title": f"A study of {stem}"}).strip(),
    )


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
