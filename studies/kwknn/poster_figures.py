"""The poster's box plots, and accuracy against k."""

from matplotlib.figure import Figure

from knnlab.report.figures.style import COLOURS, COLUMN, MARKERS
from knnlab.report.results import Frame

from .poster_records import METHODS, POSTER_METHODS


def boxes(accuracy: Frame, title: str, k: int) -> Figure:
    poster = accuracy[accuracy.reading == "poster"]
    values = [
        100 * poster.accuracy[poster.method == method].to_numpy() for method in POSTER_METHODS
    ]
    figure = Figure((COLUMN, 2.6))
    axes = figure.subplots()
    drawn = axes.boxplot(
        values,
        tick_labels=[
            f"{v.mean():.1f}\n" + "\n" * (at % 2) + METHODS[m]
            for at, (m, v) in enumerate(zip(POSTER_METHODS, values, strict=True))
        ],
        patch_artist=True,
        showmeans=True,
        widths=0.55,
        medianprops={"color": "black", "linewidth": 1.4},
        meanprops={
            "marker": "D",
            "markerfacecolor": "white",
            "markeredgecolor": "black",
            "markersize": 4,
        },
        flierprops={"markersize": 3.5},
    )
    for box, colour in zip(drawn["boxes"], COLOURS, strict=False):
        box.set_facecolor((colour, 0.55))
    axes.axhline(values[0].mean(), color="black", linewidth=0.7, linestyle=":", zorder=0.6)
    axes.set_ylabel("accuracy (%)")
    axes.grid(axis="y")
    figure.set_label(
        f"{title}: accuracy over {len(values[0])} holdouts under the poster reading, with k = {k}. "
        "A diamond and the figure below it are a mean, and the dotted line is plain KNN's."
    )
    return figure


def k_curves(by_k: Frame, title: str, k: int) -> Figure:
    figure = Figure((COLUMN, 5.6))
    panels = figure.subplots(4, sharex=True, height_ratios=(2, 1, 2, 1)).reshape(2, 2)
    kinds = {"raw": "tf-idf as on the poster", "standardised": "rows of length 1"}
    for (above, below), (features, name) in zip(panels, kinds.items(), strict=True):
        rows = by_k[by_k.features == features]
        # Open markers of falling size keep curves visible where they coincide.
        for method, colour, (marker, size) in zip(POSTER_METHODS, COLOURS, MARKERS, strict=False):
            curve = rows[rows.method == method]
            style = {
                "color": colour,
                "marker": marker,
                "markersize": 0.75 * size,
                "fillstyle": "none",
                "linewidth": 1,
            }
            above.plot(curve.k, 100 * curve.accuracy, label=METHODS[method], **style)
        above.axvline(k, color="black", linewidth=0.7, linestyle=":")
        above.set(title=name, ylabel="mean test accuracy (%)")
        above.grid(axis="y")
        plain = rows[rows.method == "knn"]
        below.bar(plain.k, 100 * plain.chosen, color=COLOURS[0], width=1.2)
        below.set(xlabel="k", ylabel="chosen (%)", xticks=plain.k[::2])
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.set_label(
        f"{title}: test accuracy at each k, and in how many holdouts tuning on the training rows "
        f"chose it for plain KNN. Dotted: k = {k}."
    )
    return figure
