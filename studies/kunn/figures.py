"""KUNN's grid, and worked explanations."""

import json
from textwrap import shorten

import numpy as np
from matplotlib.figure import Figure

from knnlab.report import names
from knnlab.report.figures import panels
from knnlab.report.figures.style import COLOURS, COLUMN
from knnlab.report.results import Frame


def grid(scores: Frame, measures: dict[str, str], title: str) -> Figure:
    """The mean of each measure, given with its label, over KUNN's trials on the inner splits."""
    if scores.empty:
        return panels.empty(title, "KUNN ran at one setting, so there is no grid.")
    points = Frame(map(json.loads, scores.parameters), index=scores.index)
    points = points.reindex(columns=["k_users", "k_items"])
    points = points.astype(object).fillna("default")
    figure = Figure((COLUMN, 0.3 + 1.6 * len(measures)))
    placed = figure.subplots(len(measures), squeeze=False)[:, 0]
    by_size = scores.groupby([points.k_users, points.k_items], sort=False)
    for axes, measure in zip(placed, measures, strict=True):
        means = by_size[measure].mean().unstack(sort=False)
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
                size=7,
                color=colour,
                weight=weight,
            )
        axes.set_xticks(range(means.shape[1]), map(str, means.columns))
        axes.set_yticks(range(means.shape[0]), map(str, means.index))
        axes.set(title=measures[measure], xlabel="item neighbours", ylabel="user neighbours")
    figure.set_label(
        f"{title}: KUNN's mean over the inner splits at each pair of neighbourhood sizes."
    )
    return figure


def explanations(reasons: Frame, title: str) -> Figure:
    examples = reasons.groupby("example")
    models = {"kunn": ("KUNN", COLOURS[4]), "user_based": ("user-based", COLOURS[3])}
    if reasons.empty:
        return panels.empty(title, "These models give no explanations.")
    blocks = [
        (example, *models[algorithm], shown)
        for example, block in examples
        for algorithm in models
        if len(shown := block[block.algorithm == algorithm])
    ]
    figure = Figure((COLUMN, 0.3 + 0.95 * len(blocks)))
    placed = figure.subplots(len(blocks), squeeze=False)[:, 0]
    for axes, (example, label, colour, shown) in zip(placed, blocks, strict=True):
        bars = axes.barh(-shown["rank"], shown.share, color=colour, height=0.7)
        texts = [f"{r.share:.0%}  {shorten(r.because, 40)}" for r in shown.itertuples()]
        axes.bar_label(bars, texts, padding=3, size=7)
        pick = shorten(f"User {example}, {label}: {shown.recommended.iloc[0]}", 56)
        axes.set_title(pick, loc="left", size=7, weight="bold")
        axes.set(yticks=[], xticks=[], xlim=(0, 4.5 * max(reasons.share.max(), 0.01)))
        axes.spines["bottom"].set_visible(False)
    figure.set_label(
        f"{title}: each user's first recommendation, and the preferences with the largest shares "
        "of its score."
    )
    return figure
