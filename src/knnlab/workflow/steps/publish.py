"""Archive a run, compare it with another, or make it the reference."""

import shutil
from pathlib import Path

from knnlab.config.description import Settings
from knnlab.core.errors import InputError
from knnlab.workflow.runner import seals


def pack(
    *,
    results: list[Path],
    archive: Path,
    run: str,
    folder: str,
    config: Settings,
    own: list[str],
    data: list[str],
    commit: object,  # only so that a new commit packs again
    anonymous: bool,
) -> None:
    from knnlab.publish.archive import Holdings, write

    inside = (file for path in results for file in (path, *path.rglob("*")) if file.is_file())
    files = {f.relative_to(run).as_posix(): f for f in inside if not f.name.startswith(".")}
    read, packages = seals.sources(*results)
    # A file that the code merely opened could be anything, so it goes in only if it is declared.
    code = [path for path in read if path.suffix == ".py"]
    held = [*map(Path, own), *code]
    material = Holdings(Path(folder), files, config, held, data, read, packages, anonymous)
    for warning in write(archive, material):
        print(f"Warning: {warning}")


def verify(*, run: str, against: str) -> None:
    from knnlab.publish.verify.comparison import compare

    outcome = compare(Path(run), Path(against))
    print(outcome.text())
    if outcome.differences:
        raise InputError(f"{run} differs from {against}.")


def reference(*, results: list[Path], run: str) -> None:
    """The reference of a study that is not among the `results` stays as it is."""
    root = Path(run, "reference")
    kept = [path.relative_to(run) for path in results if path.suffix not in (".html", ".json")]
    for study in {name.parts[0] for name in kept if name.parent.name}:
        shutil.rmtree(root / study, ignore_errors=True)
    for name in kept:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(run / name, root / name)
