"""The claims of the two papers, each with a verdict that is computed from the results."""

from collections.abc import Iterator, Sequence

from knnlab.report import names, verdicts
from knnlab.report.records import Frame
from knnlab.report.table import Cell, Row, Table
from knnlab.report.verdicts import HOLDS, NOT_SELECTED, POSTER_K, RIVALS, RULES, Judge, Results


def _claims(results: Results) -> Iterator[tuple[str, str, Sequence[str], Judge]]:
    """Each claim's name and wording, the datasets to judge it on, and its judge."""
    ratings = list(results.ratings) or ["movielens"]
    classes, texts = list(results.classes) or ["wine"], results.texts or ["bbc"]
    compact, smooth = ["epanechnikov", "tricube"], ["gaussian", "exponential"]
    personal = ["kunn", *RIVALS[:-1]]
    yield (
        "five_of_seven",
        "KUNN is the best algorithm in five of Table 3's seven rows.",
        ["all"],
        verdicts.five_of_seven,
    )
    yield (
        "beats_neighbours",
        "KUNN outperforms the user-based and item-based algorithms.",
        ratings,
        verdicts.beats(["kunn"], ["user_based", "item_based"]),
    )
    yield (
        "beats_factorisation",
        "KUNN outperforms matrix factorisation.",
        ratings,
        verdicts.beats(["kunn"], ["wrmf", "bprmf"]),
    )
    yield "beats_ensemble", "KUNN outperforms UB+IB.", ratings, verdicts.beats(["kunn"], ["ub_ib"])
    yield (
        "user_beats_item",
        "On MovieLens, user-based clearly outperforms item-based.",
        ["movielens"],
        verdicts.beats(["user_based"], ["item_based"]),
    )
    yield (
        "item_beats_user",
        "On Yahoo! Music, item-based clearly outperforms user-based.",
        ["yahoo_user"],
        verdicts.beats(["item_based"], ["user_based"]),
    )
    yield (
        "ensemble",
        "UB+IB cannot outperform the better of its two parts.",
        ratings,
        verdicts.ensemble_adds_nothing,
    )
    yield (
        "bprmf",
        "BPRMF disappoints: it trails KUNN and WRMF.",
        ratings,
        verdicts.beats(["kunn", "wrmf"], ["bprmf"]),
    )
    yield (
        "beats_pop",
        "Every personalised algorithm outperforms pop.",
        ratings,
        verdicts.beats(personal, ["pop"]),
    )
    for reading in ("poster", "tuned"):
        yield (
            f"kernel_ranking_{reading}",
            f"Epanechnikov and tricube beat the other kernels and plain KNN ({reading} reading).",
            classes,
            verdicts.kernels_beat(reading, compact, ["knn", *smooth]),
        )
    yield (
        "kernels_help",
        "Kernel weights improve on plain KNN (poster reading).",
        classes,
        verdicts.kernels_help,
    )
    yield (
        "k_raw",
        f"k = {POSTER_K} is the best k for the news (tf-idf as on the poster).",
        texts,
        verdicts.k_is_chosen("raw"),
    )
    yield (
        "k_standardised",
        f"k = {POSTER_K} is the best k for the news (rows of length 1).",
        texts,
        verdicts.k_is_chosen("standardised"),
    )


def table(results: Results) -> Table:
    ran = {"all": "the paper's three"} | results.ratings | results.classes
    labels = {
        "movielens": "MovieLens",
        "yahoo_user": "Yahoo! Music (user)",
        "wine": "Wine",
        "bbc": "BBC News",
    } | ran
    data = []
    rows: list[Row] = []
    for claim, wording, datasets, judge in _claims(results):
        for dataset in datasets:
            if dataset in results.unlicensed or dataset not in ran:
                verdict, evidence = names.UNLICENSED if dataset in ran else NOT_SELECTED, ""
            else:
                verdict, evidence = judge(results, dataset)
            data.append((claim, dataset, verdict))
            rows.append([wording, labels[dataset], Cell(verdict, verdict == HOLDS), evidence])
    header = ["claim", "dataset", "verdict", "evidence"]
    return Table("Verdicts", Frame(data, columns=header[:3]), header, rows, RULES, prose=4)
