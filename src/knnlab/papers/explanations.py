"""Exhibit: worked explanations of KUNN's and user-based recommendations (Section 6)."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from knnlab.papers import figure_files, leaves_one_out, table_files
from knnlab.study.description import Settings, Setup, Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from knnlab.papers.material import Material
    from knnlab.report.results import Frame, Results
    from knnlab.report.table import Table

EXPLAINED = ["kunn", "user_based"]
EXAMPLES, REASONS = 3, 4
READABLE_PROFILE = range(8, 21)  # preferences
COLUMNS = ["dataset", "example", "algorithm", "rank", "recommended", "because", "share"]


def files(study: Study, settings: Settings) -> list[str]:
    figures = [f"explanations_{s.name}" for s in study.setups if needs(study, s, settings)]
    return table_files("explanations") + figure_files(*figures)


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    applies = setup.has_names and leaves_one_out(setup) and set(EXPLAINED) <= set(setup.entrants)
    return EXPLAINED if applies else None


def record(material: Material, settings: Settings, folder: Path) -> None:
    """The first recommendation for a few random users, on the first split."""
    import numpy as np

    from knnlab.evaluate.seeds import derived
    from knnlab.steps.io import write_json

    setup, R, names = material.setup.name, material.splits[1].train, material.names
    counts, rows = np.diff(R.indptr), []
    generator = np.random.default_rng(derived(material.seed, setup, "examples"))
    shuffled = generator.permutation(np.flatnonzero(counts))
    users = sorted(shuffled, key=lambda user: int(counts[user]) not in READABLE_PROFILE)[:EXAMPLES]
    models = {algorithm: material.fitted(algorithm, R) for algorithm in EXPLAINED}
    for example, user in enumerate(users, 1):
        for algorithm, model in models.items():
            if model is None or not (hasattr(model, "explain") and hasattr(model, "recommend")):
                continue
            item = model.recommend([user], n=1)[0, 0]
            shares = model.explain(user, item) if item >= 0 else {}
            reasons = [(names[j], share / sum(shares.values())) for j, share in shares.items()]
            rows += [
                {"dataset": setup, "example": example, "algorithm": algorithm}
                | {"rank": rank, "recommended": names[item] if shares else "nothing"}
                | {"because": because, "share": share}
                for rank, (because, share) in enumerate(reasons[:REASONS] or [("nothing", 0)], 1)
            ]
    write_json(folder / "rows.json", rows)


def show(results: Results, settings: Settings) -> dict[str, Table | Figure]:
    from knnlab.papers import kunn_figures
    from knnlab.papers.recorded import rows_of
    from knnlab.report.table import Table

    setups = [setup for setup in results.setups if needs(results.study, setup, settings)]
    reasons = rows_of(results, "explanations", setups, COLUMNS)
    algorithms = list(reasons.algorithm.unique())
    rows = [
        [
            results.dataset_labels[dataset],
            str(example),
            *(_sentence(block[block.algorithm == name]) for name in algorithms),
        ]
        for (dataset, example), block in reasons.groupby(["dataset", "example"], sort=False)
    ]
    header = ["dataset", "user", *(results.labels[name] for name in algorithms)]
    note = (
        "The first recommendation for users drawn at random from those with 8 to 20 preferences, "
        "with the largest shares of its score. Only datasets whose items have names get "
        "examples."
    )
    table = Table("Explained recommendations", reasons, header, rows, [note], prose=len(algorithms))
    shown: dict[str, Table | Figure] = {"explanations": table}
    for setup in setups:
        figure = kunn_figures.explanations(reasons[reasons.dataset == setup.name], setup.label)
        shown[f"explanations_{setup.name}"] = figure
    return shown


def _sentence(reasons: Frame) -> str:
    if reasons.empty:
        return ""
    liked = ", ".join(f"{row.because} {row.share:.0%}" for row in reasons.itertuples())
    more = ", …" if reasons.share.sum() < 0.995 else ""
    return f"{reasons.recommended.iloc[0]}, because you liked {liked}{more}"
