from pathlib import Path

from knnlab.report import kunn_figures, poster_figures, records
from knnlab.report.style import save


def grid(inputs: list[Path], outputs: list[Path], title: str) -> None:
    save(kunn_figures.grid(records.load(inputs, "grid"), title), outputs)


def explanations(inputs: list[Path], outputs: list[Path], title: str) -> None:
    save(kunn_figures.explanations(records.read_csv(inputs[0]), title), outputs)


def cost(
    inputs: list[Path],
    outputs: list[Path],
    title: str,
    dataset: str,
    algorithms: list[tuple[str, str]],
) -> None:
    measures, times = (_of(dataset, path) for path in inputs)
    save(kunn_figures.cost(measures, times, title, dict(algorithms)), outputs)


def boxes(inputs: list[Path], outputs: list[Path], dataset: str, title: str, k: int) -> None:
    save(poster_figures.boxes(_of(dataset, inputs[0]), title, k), outputs)


def k_curves(inputs: list[Path], outputs: list[Path], dataset: str, title: str, k: int) -> None:
    save(poster_figures.k_curves(_of(dataset, inputs[0]), title, k), outputs)


def _of(dataset: str, path: Path) -> records.Frame:
    rows = records.read_csv(path)
    return rows[rows.dataset == dataset]
