"""Worked explanations as a table."""

from knnlab.report.records import Frame, Labels
from knnlab.report.table import Table

COLUMNS = ["dataset", "example", "algorithm", "rank", "recommended", "because", "share"]


def table(reasons: Frame, labels: Labels) -> Table:
    reasons = reasons.reindex(columns=COLUMNS)
    algorithms = list(reasons.algorithm.unique())
    rows = [
        [
            labels.datasets[dataset],
            str(example),
            *(_sentence(block[block.algorithm == a]) for a in algorithms),
        ]
        for (dataset, example), block in reasons.groupby(["dataset", "example"], sort=False)
    ]
    header = ["dataset", "user", *(labels.algorithms[name] for name in algorithms)]
    note = (
        "The first recommendation for users drawn at random from those with 8 to 20 preferences, "
        "with the largest shares of its score. Only datasets whose items have names get "
        "examples."
    )
    return Table("Explained recommendations", reasons, header, rows, [note], prose=len(algorithms))


def _sentence(reasons: Frame) -> str:
    liked = ", ".join(f"{row.because} {row.share:.0%}" for row in reasons.itertuples())
    more = ", …" * bool(reasons.share.sum() < 0.995)
    return f"{reasons.recommended.iloc[0]}, because you liked {liked}{more}"
