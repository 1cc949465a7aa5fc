"""KUNN's grid, and worked explanations."""

import json
from textwrap import shorten

import numpy as np
from matplotlib.figure import Figure

from knnlab.report import names
from knnlab.report.figures.style import COLOURS
from knnlab.report.results import Frame


def grid(scores: Frame, measures: dict[str, str], title: str) -> Figure:
    """The mean of each measure, given with its label, over KUNN's trials on the inner splits."""
    if scores.empty:
        figure = Figure((6, 0.6))
        figure.suptitle(f"{title}: KUNN ran at one setting, so there is no grid")
        return figure
    points = Frame(map(json.loads, scores.parameters), index=scores.index)
    points = points.reindex(columns=["k_users", "k_items"])
    points = points.astype(object).fillna("default")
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
        axes.set(title=measures[measure], xlabel="item neighbours", ylabel="user neighbours")
    figure.suptitle(f"{title}: KUNN on the inner splits")
    figure.set_label("The mean over the inner splits at each pair of neighbourhood sizes.")
    return figure


def explanations(reasons: Frame, title: str) -> Figure:
    examples = reasons.groupby("example")
    models = {"kunn": ("KUNN", COLOURS[4]), "user_based": ("user-based", COLOURS[3])}
    figure = Figure((9.8, 0.6 + 1.6 * len(examples)))
    if reasons.empty:
        figure.suptitle(f"{title}: these models give no explanations")
        return figure
    panels = figure.subplots(len(examples), 2, sharex=True, squeeze=False)
    for row, (example, block) in zip(panels, examples, strict=True):
        for axes, (algorithm, (label, colour)) in zip(row, models.items(), strict=True):
            shown = block[block.algorithm == algorithm]
            if shown.empty:
                axes.set_axis_off()
                continue
            bars = axes.barh(-shown["rank"], 100 * shown.share, color=colour, height=0.7)
            texts = [f"{r.share:.0%}  {shorten(r.because, 56)}" for r in shown.itertuples()]
            axes.bar_label(bars, texts, padding=3, size=8)
            pick = shorten(shown.recommended.iloc[0], 60)
            axes.set_title(f"User {example}, {label}:\n{pick}", loc="left", size=8.5, weight="bold")
            axes.set(yticks=[], xticks=[], xlim=(0, 300 * max(reasons.share.max(), 0.01)))
            axes.spines["bottom"].set_visible(False)
    figure.suptitle(f"{title}: recommended because you liked … (share of the score)")
    figure.set_label("Each user's first recommendation, and the preferences that it owes most to.")
    return figure
