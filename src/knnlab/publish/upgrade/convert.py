"""Turning a folder of knnlab 1.0, which holds copies of the rules, into a thin one."""

import hashlib
import shutil
from itertools import chain, count
from pathlib import Path

import yaml

from knnlab.core.errors import InputError
from knnlab.core.files import write_whole
from knnlab.publish import folder as thin
from knnlab.publish.upgrade import overlay

RELEASE = Path(__file__).with_name("release1")  # its config, and the checksums of what it copied
RULES = ("Snakefile", "workflow", "envs")


def upgrade(folder: Path) -> list[str]:
    """Returns an account of what was done. Whatever the user changed is kept."""
    if not _needs_upgrade(folder):
        return [f"{folder} already takes its rules from the installed knnlab. Nothing was changed."]
    lines = (RELEASE / "SHA256SUMS").read_text().splitlines()
    released = {name: digest for digest, name in map(str.split, lines)}
    present = [name for name in released if (folder / name).is_file()]
    edited = [name for name in present if _digest(folder / name) != released[name]]
    config, has_comments = _config(folder / "config.yaml", "config.yaml" in edited)

    aside = _unused(folder, "before-upgrade")
    retired = [name for name in present if Path(name).parts[0] in RULES]
    kept = [name for name in edited if name in retired or name == "config.yaml"]
    for name in kept:
        (aside / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, aside / name)
    if has_results := (folder / "results").is_dir():
        internal = shutil.ignore_patterns("work", "logs")
        shutil.copytree(folder / "results", aside / "results", ignore=internal)

    fresh = thin.copied_files()
    for name, content in fresh.items():
        is_users = name in edited or (name not in released and (folder / name).exists())
        was_deleted = name in released and name not in present
        if not (is_users or was_deleted):
            write_whole(folder / name, content.decode())
    write_whole(folder / "Snakefile", thin.snakefile().decode())
    write_whole(folder / "config.yaml", config)
    _remove(folder, [name for name in retired if name != "Snakefile"])

    account = [f"Upgraded {folder}: its rules now come from the installed knnlab."]
    if "config.yaml" in edited:
        comments = "" if has_comments else ", but not its comments"
        account.append(f"config.yaml keeps your settings{comments}. It was {aside}/config.yaml.")
    if rules := [name for name in kept if name != "config.yaml"]:
        account.append(f"Your edits to {', '.join(rules)} no longer apply. They are in {aside}.")
    if own := sorted(str(path.relative_to(folder)) for path in folder.glob("workflow/**/*.smk")):
        account.append(f"Your own {', '.join(own)} will run only if the Snakefile includes it.")
    for name in (name for name in edited if name.startswith("profiles/")):
        account.append(f"{name} stays as you left it. Check its rules: snakemake --list-rules")
    if has_results:
        account.append(
            f"The next run replaces the results. To compare them with the copy in {aside}:\n"
            f"  snakemake verify --cores 8 --config against={aside.name}/results"
        )
    return account


def _needs_upgrade(folder: Path) -> bool:
    snakefile = folder / "Snakefile"
    if not (snakefile.is_file() and (folder / "config.yaml").is_file()):
        raise InputError(f"{folder} lacks Snakefile or config.yaml: `knnlab init` did not make it.")
    if (folder / "src/knnlab").is_dir():
        raise InputError(f"{folder} runs its own copy of knnlab, in src/, and needs no upgrade.")
    if b"SNAKEFILE" in snakefile.read_bytes():
        return False
    rules = [snakefile, *folder.glob("workflow/**/*.smk")]
    if not any(b"knnlab.workflow" in path.read_bytes() for path in rules):
        raise InputError(f"{folder} does not hold the rules of knnlab 1.0. Nothing was changed.")
    return True


def _config(path: Path, is_edited: bool) -> tuple[str, bool]:
    if not is_edited:
        return thin.empty_config(), True
    try:
        text = path.read_text(encoding="utf-8-sig")
        if not isinstance(yaml.safe_load(text), dict):
            raise InputError(f"{path} must map keys to values. Nothing was changed.")
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"{path} is not valid YAML, so nothing was changed: {error}") from None
    return overlay.convert(text, yaml.safe_load((RELEASE / "config.yaml").read_bytes()))


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _unused(folder: Path, name: str) -> Path:
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(folder / name for name in names if not (folder / name).exists())


def _remove(folder: Path, names: list[str]) -> None:
    """These files, and the folders that they leave empty."""
    for name in names:
        (folder / name).unlink()
        for parent in (folder / above for above in Path(name).parents[:-1]):
            if not any(parent.iterdir()):
                parent.rmdir()
