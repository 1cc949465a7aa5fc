"""What one of a study's exhibits records on one set-up."""

from collections.abc import Sequence
from pathlib import Path

from knnlab import papers
from knnlab.papers.material import Material
from knnlab.study.description import Settings, Setup


def run(
    *,
    prepared: Path,
    names: Path,
    train: list[Path],
    test: list[Path],
    outcomes: Sequence[Path] = (),
    folder: Path,
    exhibit: str,
    settings: Settings,
    setup: Settings,
    seed: int,
) -> None:
    material = Material(
        Setup.model_validate(setup), seed, prepared, names, train, test, [*outcomes]
    )
    folder.mkdir(parents=True)
    papers.load(exhibit).record(material, settings, folder)
