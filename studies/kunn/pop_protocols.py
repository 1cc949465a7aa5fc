"""Exhibit: pop with the user's known items left out of the ranking, and left in it."""

from scipy import sparse

from knnlab.config.description import Setup, Study
from knnlab.evaluate.measures import parse
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split
from knnlab.extend import Exhibit, Table, table_files
from knnlab.recommend.models.popularity import Popularity
from knnlab.recommend.ranks import rank_targets
from knnlab.report import names
from knnlab.report.exhibits.base import Shown
from knnlab.report.material import Material
from knnlab.report.results import Results

KEYS = ["dataset", "measure", "known_items"]


class PopProtocols(Exhibit):
    def files(self, study: Study) -> list[str]:
        return table_files("pop_protocols")

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        return [] if leaves_one_out(setup) else None

    def record(self, material: Material) -> list[dict[str, object]]:
        measures = [parse(name, "recommend") for name in material.setup.measures]
        measures = [measure for measure in measures if not measure.needs_lists]
        rows = []
        for number, split in material.splits.items():
            for known_items in "excluded", "ranked":
                ranking = pop_ranking(split, known_items)
                for measure in measures:
                    value = float(measure.of(ranking).mean())
                    row = material.setup.name, measure.name, known_items, number, value
                    rows.append(dict(zip([*KEYS, "split", "value"], row, strict=True)))
        return rows

    def show(self, results: Results) -> Shown:
        rows = results.recorded("pop_protocols", [*KEYS, "value"])
        means = rows.groupby(KEYS, sort=False).value.mean().rename("mean").reset_index()
        shown = [
            [
                results.dataset_labels[dataset],
                results.measure_labels[measure],
                *map(names.short, block["mean"]),
                names.short(results.printed_figure(dataset, measure, "pop")),
            ]
            for (dataset, measure), block in means.groupby(KEYS[:2], sort=False)
        ]
        by_measure = means.measure.factorize()[0].argsort(kind="stable")
        header = ["dataset", "measure", "known items excluded", "known items ranked", "paper"]
        note = (
            "The paper's protocol excludes a user's known items from the ranking, and so does "
            "Table 3."
        )
        title = "pop, with and without the user's known items"
        yield "pop_protocols", Table(title, means.iloc[by_measure], header, shown, [note])


def leaves_one_out(setup: Setup) -> bool:
    """Whether a set-up runs, and under the paper's user-selected protocol."""
    return not setup.not_run and setup.protocol["kind"] == "leave_one_out"


def pop_ranking(split: Split, known_items: str) -> Ranking:
    """pop's ranks, with the known items "excluded" or "ranked"."""
    hidden = split.train if known_items == "excluded" else sparse.csr_array(split.train.shape)
    ranks = rank_targets(Popularity().fit(split.train), hidden, split.targets)
    return Ranking(split, ranks.above[0], ranks.tied[0])
