import shutil
from pathlib import Path

from knnlab.errors import InputError
from knnlab.publish import archive, comparison
from knnlab.publish.layout import source_files


def pack(
    inputs: list[Path], outputs: list[Path], run: str, basedir: str, own: list[str], data: list[str]
) -> None:
    results = {path.relative_to(run).as_posix(): path for path in inputs}
    archive.write(outputs[0], Path(basedir), source_files(Path(basedir), own, data), results)


def verify(inputs: list[Path], outputs: list[Path], run: str, against: str) -> None:
    outcome = comparison.compare(Path(run), Path(against))
    print(outcome.text())
    if outcome.differences:
        raise InputError(f"{run} differs from {against}.")


def reference(inputs: list[Path], outputs: list[Path], run: str) -> None:
    shutil.rmtree(Path(run, "reference"), ignore_errors=True)
    for path in inputs:
        if path.suffix not in (".html", ".json"):
            target = Path(run, "reference", path.relative_to(run))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
