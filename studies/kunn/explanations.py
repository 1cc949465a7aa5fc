"""Exhibit: worked explanations of KUNN's and user-based recommendations (Section 6)."""

import numpy as np

from knnlab.config.description import Setup, Study
from knnlab.evaluate.seeds import derived
from knnlab.extend import Exhibit, Table, figure_files, table_files
from knnlab.report.exhibits.base import Shown
from knnlab.report.material import Material
from knnlab.report.results import Frame, Results

from .pop_protocols import leaves_one_out

EXPLAINED = ["kunn", "user_based"]
EXAMPLES, REASONS = 3, 4
READABLE_PROFILE = range(8, 21)  # preferences
COLUMNS = ["dataset", "example", "algorithm", "rank", "recommended", "because", "share"]
NOTE = (
    "The first recommendation for users drawn at random from those with 8 to 20 preferences, "
    "with the largest shares of its score. Only datasets whose items have names get examples."
)


class Explanations(Exhibit):
    def files(self, study: Study) -> list[str]:
        figures = [f"explanations_{s.name}" for s in study.setups if self.needs(study, s)]
        return table_files("explanations") + figure_files(*figures)

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        applies = (
            setup.has_names and leaves_one_out(setup) and set(EXPLAINED) <= set(setup.entrants)
        )
        return EXPLAINED if applies else None

    def record(self, material: Material) -> list[dict[str, object]]:
        """The first recommendation for a few random users, on the first split."""
        setup, R, names = material.setup.name, material.splits[1].train, material.names
        counts, rows = np.diff(R.indptr), []
        generator = np.random.default_rng(derived(material.seed, setup, "examples"))
        shuffled = generator.permutation(np.flatnonzero(counts))
        users = sorted(shuffled, key=lambda user: int(counts[user]) not in READABLE_PROFILE)
        models = {algorithm: material.fitted(algorithm, R) for algorithm in EXPLAINED}
        for example, user in enumerate(users[:EXAMPLES], 1):
            for algorithm, model in models.items():
                if model is None or not (hasattr(model, "explain") and hasattr(model, "recommend")):
                    continue
                item = model.recommend([user], n=1)[0, 0]
                shares = model.explain(user, item) if item >= 0 else {}
                reasons = [(names[j], share / sum(shares.values())) for j, share in shares.items()]
                recommended = names[item] if shares else "nothing"
                for rank, reason in enumerate(reasons[:REASONS] or [("nothing", 0)], 1):
                    values = setup, example, algorithm, rank, recommended, *reason
                    rows.append(dict(zip(COLUMNS, values, strict=True)))
        return rows

    def show(self, results: Results) -> Shown:
        from . import figures  # only here, so that a change of style records nothing again

        reasons = results.recorded("explanations", COLUMNS)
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
        title = "Explained recommendations"
        yield "explanations", Table(title, reasons, header, rows, [NOTE], prose=len(algorithms))
        for setup in [setup for setup in results.setups if self.needs(results.study, setup)]:
            own = reasons[reasons.dataset == setup.name]
            yield f"explanations_{setup.name}", figures.explanations(own, setup.label)


def _sentence(reasons: Frame) -> str:
    if reasons.empty:
        return ""
    liked = ", ".join(f"{row.because} {row.share:.0%}" for row in reasons.itertuples())
    more = ", …" if reasons.share.sum() < 0.995 else ""
    return f"{reasons.recommended.iloc[0]}, because you liked {liked}{more}"
