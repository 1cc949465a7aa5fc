"""What one of a study's exhibits records on one set-up."""

from collections.abc import Sequence
from pathlib import Path

from knnlab.config.description import Settings, Setup
from knnlab.core import user_code
from knnlab.report import exhibits
from knnlab.report.material import Material
from knnlab.workflow.steps.io import write_json, write_rows


def run(
    *,
    names: Path,
    train: Path,
    test: list[Path],
    outcomes: Sequence[Path] = (),
    environments: Sequence[Path] = (),
    folder: Path,
    exhibit: str,
    settings: Settings,
    setup: Settings,
    seed: int,
) -> None:
    described = Setup.model_validate(setup)
    material = Material(described, seed, names, train, test, [*outcomes], environments)
    folder.mkdir(parents=True)
    recorder = exhibits.build(exhibit, settings)
    write = write_rows if recorder.record_file.endswith(".csv") else write_json
    with user_code.running(exhibit):
        write(folder / recorder.record_file, list(recorder.record(material)))
