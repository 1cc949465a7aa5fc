"""Exhibit: the weight that AdaptiveKNN learns, beside the one that KUNN's formula gives."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from scipy import optimize, sparse

from knnlab import AdaptiveKNN
from knnlab.config.description import Setup, Study
from knnlab.evaluate.seeds import derived
from knnlab.extend import Exhibit, Table, figure_files, table_files
from knnlab.recommend.kernels.rows import rows_of
from knnlab.recommend.matrices import scaled
from knnlab.recommend.models.adaptive.facts import Pairs
from knnlab.recommend.neighbours.search import power
from knnlab.report.exhibits.base import Shown
from knnlab.report.figures import panels, style
from knnlab.report.material import Material
from knnlab.report.results import Frame, Results

NAME, TITLE = "learnt_weights", "What the weight of a link depends on"
# `algorithm` tells `verify` that the rows come from an inexact model.
COLUMNS = ["dataset", "algorithm", "weight", "against", "count", "links", "factor"]
AXES = {
    "common": "users in common",
    "source": "count of the user's item",
    "target": "count of the recommended item",
}
LABELS = {"learnt": "AdaptiveKNN", "kunn": "KUNN's formula"}
LINKS, FEWEST = 300_000, 200  # in the sample, and near a count that is shown
RIDGE = 0.1  # which settles the factors of counts that hardly any link has
METHOD = (
    "A link's weight is fitted as a product of three factors, one for each count, so that each "
    "shows the effect of its count while the other two stay the same. The links are a sample of "
    "AdaptiveKNN's on the first validation split, so no test data is used."
)

Line = list[tuple[int, int, float]]  # counts, each with the links near it and its factor


class LearntWeights(Exhibit):
    datasets: list[str]

    def files(self, study: Study) -> list[str]:
        return figure_files(NAME) + table_files(NAME)

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        is_asked = setup.name in self.datasets and "adaptive" in setup.entrants
        return ["adaptive"] if is_asked else None

    def record(self, material: Material) -> Iterator[dict[str, object]]:
        R, name = material.validation.train, material.setup.name
        model = AdaptiveKNN(seed=derived(material.seed, name, NAME)).fit(R)
        W = model._B[:-1].tocoo()
        drawn = np.sort(np.random.default_rng(0).permutation(W.nnz)[:LINKS])
        pairs = Pairs(W.row[drawn], W.col[drawn], W.data[drawn])
        common, kunn = _overlaps(model.R_, pairs)
        c = model.R_.sum(axis=0)
        counts = dict(zip(AXES, (common, c[pairs.j], c[pairs.i]), strict=True))
        for weight, values in zip(LABELS, (pairs.formula, kunn), strict=True):
            for axis, line in factors(values, counts).items():
                for count, links, factor in line:
                    row = name, "adaptive", weight, axis, count, links, factor
                    yield dict(zip(COLUMNS, row, strict=True))

    def show(self, results: Results) -> Shown:
        data = results.recorded(NAME, COLUMNS)
        yield NAME, figure(data, results)
        yield NAME, table(data, results)


def _overlaps(R: sparse.csr_array, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's users in common, and KUNN's similarity of its items (Eq. 7)."""
    users, c = rows_of(R.T.tocsr()), R.sum(axis=0)
    weighed = pairs.of(users, rows_of(scaled(R, power(np.diff(R.indptr), -0.5))))
    return pairs.of(users, rows_of(R)), weighed / np.sqrt(c[pairs.j] * c[pairs.i])


def factors(weights: np.ndarray, counts: dict[str, np.ndarray]) -> dict[str, Line]:
    """A Poisson regression, which takes weights near 0 and below. Between two powers of 2, each
    factor is a power of its count. It is scaled to be 1 where most links are.
    """
    parts = {axis: _between_powers(count) for axis, count in counts.items()}
    X, y = sparse.hstack([*parts.values()], "csr"), weights / weights.mean(dtype=float)
    logs = optimize.minimize(
        lambda b: np.exp(X @ b).sum() - y @ (X @ b) + RIDGE * b @ b / 2,
        np.zeros(X.shape[1]),
        method="trust-exact",
        jac=lambda b: X.T @ (np.exp(X @ b) - y) + RIDGE * b,
        hess=lambda b: (X.T * np.exp(X @ b) @ X).toarray() + RIDGE * np.eye(len(b)),
    ).x
    lines, first = {}, 0
    for axis, part in parts.items():
        own, links = logs[first : first + part.shape[1]], part.sum(axis=0)
        factor, first = np.exp(own - own[links.argmax()]), first + len(own)
        shown = np.flatnonzero(links >= FEWEST).tolist()
        lines[axis] = [(2**at, round(links[at]), float(factor[at])) for at in shown]
    return lines


def _between_powers(counts: np.ndarray) -> sparse.csr_array:
    """Links × powers of 2: each link's shares of the two powers that its count lies between."""
    share, below = np.modf(np.log2(counts))
    cells = np.tile(np.arange(len(counts)), 2), np.r_[below, below + 1].astype(int)
    return sparse.csr_array((np.r_[1 - share, share], cells))


def table(data: Frame, results: Results) -> Table:
    rows = []
    for (dataset, weight), block in data.groupby(["dataset", "weight"], sort=False):
        slopes = [_exponent(block[block.against == axis]) for axis in AXES]
        rows.append([results.dataset_labels[dataset], LABELS[weight], *slopes])
    note = f"Each cell is the exponent of the power law that is nearest to a factor. {METHOD}"
    return Table(TITLE, data, ["dataset", "weight", *AXES.values()], rows, [note], stub=2)


def _exponent(line: Frame) -> str:
    if len(line) < 2:
        return ""
    slope, _ = np.polyfit(np.log(line["count"]), np.log(line.factor), 1, w=np.sqrt(line.links))
    return f"{slope:+.2f}".replace("-", "−")


def figure(data: Frame, results: Results) -> Figure:
    if data.empty:
        return panels.empty(TITLE, "AdaptiveKNN did not run.")
    looks, blocks = style.lines(LABELS, "learnt"), data.groupby(["dataset", "against"], sort=False)
    titles = [results.dataset_labels[dataset] for (dataset, _), _ in blocks]
    key = [(label, looks[weight]) for weight, label in LABELS.items()]
    caption = f"{METHOD} Each factor is 1 where most links are."
    whole, placed = panels.panels(titles, TITLE, caption, key)
    for axes, ((dataset, axis), block) in zip(placed, blocks, strict=True):
        for weight, line in block.groupby("weight"):
            axes.loglog(line["count"], line.factor, **looks[weight])
        axes.xaxis.set(major_formatter=panels.PLAIN, minor_formatter="")
        axes.yaxis.set(major_formatter=_power_of_ten, minor_formatter="")
        span = data[data.dataset == dataset].factor.agg(["min", "max"]) * [0.5, 2]
        axes.set(xlabel=AXES[axis], ylabel="factor of the weight", ylim=span)
    return whole


def _power_of_ten(value: float, place: int) -> str:
    text = f"{value:g}" if 0.01 <= value <= 1000 else f"1e{np.log10(value):.0f}"
    return text.replace("-", "−")
