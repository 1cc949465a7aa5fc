"""KUNN's grid, worked explanations, and accuracy against training time."""

import json
from itertools import cycle
from textwrap import shorten

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from knnlab.report import names
from knnlab.report.records import Frame
from knnlab.report.style import COLOURS


def grid(scores: Frame, title: str) -> Figure:
    points = Frame(map(json.loads, scores.parameters)).reindex(columns=["k_users", "k_items"])
    points = points.astype(object).fillna("default")
    measures = [name for name in scores if name.startswith(("hr@", "arhr@", "auc_"))]
    figure = Figure((0.6 + 3 * len(measures), 3.1))
    for axes, measure in zip(
        figure.subplots(1, len(measures), squeeze=False)[0], measures, strict=True
    ):
        means = (
            scores[measure]
            .groupby([points.k_users, points.k_items], sort=False)
            .mean()
            .unstack(sort=False)
        )
        values = means.to_numpy()
        image = axes.imshow(values, cmap="cividis", origin="lower", aspect="auto")
        for (y, x), value in np.ndenumerate(values):
            colour = "black" if image.norm(value) > 0.55 else "white"
            weight = "bold" if value == np.nanmax(values) else "normal"
            axes.text(
                x,
                y,
                names.short(value, 4),
                ha="center",
                va="center",
                size=7.5,
                color=colour,
                weight=weight,
            )
        axes.set_xticks(range(means.shape[1]), map(str, means.columns))
        axes.set_yticks(range(means.shape[0]), map(str, means.index))
        axes.set(title=names.measure(measure), xlabel="item neighbours", ylabel="user neighbours")
    figure.suptitle(f"{title}: KUNN on the inner splits")
    return figure


def explanations(reasons: Frame, title: str) -> Figure:
    examples = reasons.groupby("example")
    models = {"kunn": ("KUNN", COLOURS[4]), "user_based": ("user-based", COLOURS[3])}
    figure = Figure((9.8, 0.6 + 1.6 * len(examples)))
    panels = figure.subplots(len(examples), 2, sharex=True, squeeze=False)
    for row, (example, block) in zip(panels, examples, strict=True):
        for axes, (algorithm, (label, colour)) in zip(row, models.items(), strict=True):
            shown = block[block.algorithm == algorithm]
            bars = axes.barh(-shown["rank"], 100 * shown.share, color=colour, height=0.7)
            texts = [f"{r.share:.0%}  {shorten(r.because, 56)}" for r in shown.itertuples()]
            axes.bar_label(bars, texts, padding=3, size=8)
            pick = shorten(shown.recommended.iloc[0], 60)
            axes.set_title(f"User {example}, {label}:\n{pick}", loc="left", size=8.5, weight="bold")
            axes.set(yticks=[], xticks=[], xlim=(0, 300 * max(reasons.share.max(), 0.01)))
            axes.spines["bottom"].set_visible(False)
    figure.suptitle(f"{title}: recommended because you liked … (share of the score)")
    return figure


def cost(measures: Frame, times: Frame, title: str, labels: dict[str, str]) -> Figure:
    hits = measures[measures.measure.str.startswith("hr@")].merge(times)
    figure = Figure((7, 4.4))
    axes = figure.subplots()
    # The numbers of shapes and of colours share no factor, so no pair repeats among the first 35.
    for row, shape, colour in zip(
        hits.sort_values("mean", ascending=False).itertuples(), cycle("osD^vPX"), cycle(COLOURS)
    ):
        point = max(row.fit_seconds, 1e-3), row.mean
        axes.errorbar(*point, row.std, color=colour, elinewidth=0.8)
        label = f"{names.short(row.mean)}  {labels[row.algorithm]}"
        axes.scatter(*point, 36, colour, marker=shape, ec="black", lw=0.4, label=label, zorder=3)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1)
    axes.grid()
    axes.set(
        xscale="log", xlabel="CPU seconds for one fit", ylabel=names.measure(hits.measure.iloc[0])
    )
    axes.xaxis.set(
        major_formatter=FuncFormatter(lambda x, _: f"{x:g}"), minor_formatter=NullFormatter()
    )
    figure.suptitle(f"{title}: accuracy against training time")
    return figure
