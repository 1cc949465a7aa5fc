"""Each figure of the README and the findings is the one that results/reference/ holds."""

from functools import partial

import numpy as np
import pytest
from findings import Page, cell, rows, up
from lab import ROOT

CLASSIFIERS = ["plain_knn", "kernel_knn", "learned_knn", "logistic", "linear_svm"]
CORPORA = ["r8", "mr", "banking77", "bbc_all"]
AMAZON = ["amazon_beauty", "amazon_sports", "amazon_toys"]
BENCHMARKS = {  # with the main measure of each
    "movielens_folds": "ndcg@10",
    "epinions": "ndcg@10",
    "gowalla": "recall@20",
    "allrecipes": "recall@20",
    "citeulike": "recall@50",
}


def mean(study, dataset, measure, algorithm, column="mean"):
    return cell(study, "table", column, dataset=dataset, measure=measure, algorithm=algorithm)


def printed(study, dataset, measure, algorithm=None):
    """That of one algorithm, or else the best."""
    found = rows(study, "among_printed", dataset=dataset, measure=measure, origin="printed")
    return found.value[found.algorithm == algorithm].max() if algorithm else found.value.max()


def p_of(study, dataset, measure, *pair):
    pair = list(pair)
    where = {"dataset": dataset, "measure": measure, "algorithm": pair, "baseline": pair}
    return cell(study, "significance", "p", **where)


def gains(study, datasets, measure, algorithm, baseline):
    """As shares of the baseline's mean."""
    score = partial(mean, study, measure=measure)
    found = [score(d, algorithm=algorithm) / score(d, algorithm=baseline) - 1 for d in datasets]
    return np.array([gain for gain in found if not np.isnan(gain)])


def points(study, datasets, algorithm, baseline):
    score = partial(mean, study, measure="accuracy")
    leads = [score(d, algorithm=algorithm) - score(d, algorithm=baseline) for d in datasets]
    return 100 * np.array(leads)


def gain_in_points(algorithm, group):
    return 100 * cell("kernels", "weighting", "gain", algorithm=algorithm, group=group)


def test_every_page_of_findings_has_its_test():
    pages = {f"test_{page.stem}" for page in ROOT.glob("docs/findings/*.md")}
    assert pages and pages <= globals().keys()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("It has .223.", "the page has .223, and the reference 0.222"),
        ("It has 22%, and\nothers .3.", "not compared: others .3."),
        ("It scores .222.", "the page lacks 'It has #'"),
    ],
)
def test_a_wrong_or_unknown_or_missing_figure_fails(tmp_path, text, fault):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(AssertionError, match=fault), Page(tmp_path / "page.md") as page:
        page.says("It has #", 0.222)


def test_readme():
    hit_rate = partial(mean, "kunn", "movielens", "hr@10")
    news = partial(mean, "kwknn", "bbc", "accuracy")
    table3 = rows("kunn", "table3", dataset="movielens", measure="hr@10").set_index("algorithm")
    on_text = points("texts", CORPORA, "learned_knn", "plain_knn")
    with Page("README.md") as page:
        page.says(
            "for # of users, where the paper has #", hit_rate("kunn"), table3.paper_mean["kunn"]
        )
        page.says("WRMF, reaches #", hit_rate("wrmf"))
        page.says("kernels have #", news("poster_knn"))
        page.says("Epanechnikov #", news("poster_epanechnikov"))
        page.says("tricube #", news("poster_tricube"))
        page.says("gains # points", gain_in_points("learned_knn", "new"))
        page.says("[# to # points", on_text.min(), on_text.max())


def test_kunn():
    ours = rows("kunn", "table3", dataset="movielens").set_index(["algorithm", "measure"])
    gaps = ours["mean"] - ours.paper_mean
    ranked = rows("kunn", "pop_protocols", dataset="movielens", known_items="ranked")
    pop_gaps = ranked.set_index("measure")["mean"] - ours.paper_mean["pop"]
    close = ["kunn", "wrmf", "user_based", "item_based"]
    reading = rows("kunn", "auc_reading", dataset="movielens", algorithm=close)
    reading_gaps = reading.by_candidates - reading.paper_mean
    with Page("docs/findings/kunn.md") as page:
        page.says("HR@10 is #", ours["mean"]["kunn", "hr@10"])
        page.says("the paper has #", ours.paper_mean["kunn", "hr@10"])
        page.says("WRMF, which has #", ours["mean"]["wrmf", "hr@10"])
        page.says("both are within #", up(gaps[["kunn", "user_based"]].abs().max(), 3))
        page.says("ARHR@10 to within #", up(pop_gaps[["hr@10", "arhr@10"]].abs().max(), 3))
        page.says("by # for KUNN", gaps["kunn", "auc_aman"])
        page.says("item-based to within #", up(reading_gaps.abs().max(), 3))
        page.quotes("by exactly 1.00", "we allow 0.1", "with deviation .1")


def test_kwknn():
    with Page("docs/findings/kwknn.md") as page:
        for dataset, stated in ("ionosphere", "have # and"), ("wine", "and # rows"):
            first = rows("kwknn", "splits", dataset=dataset, split=1)
            page.says(stated, *(first.train_rows + first.test_rows))


def test_kernels():
    compared = ["poster_tricube", "tuned_triangular", "tuned_knn", "learned_knn", "svm"]
    with Page("docs/findings/kernels.md") as page:
        page.table("Mean gain in accuracy, in points", gain_in_points, compared, ["poster", "new"])


def test_texts():
    def accuracy(algorithm, corpus):
        if algorithm in CLASSIFIERS:
            return mean("texts", corpus, "accuracy", algorithm)
        return printed("texts", corpus, "accuracy", algorithm)

    def encoded(corpus, algorithm):
        return mean("encoded", corpus, "accuracy", algorithm)

    solved, kernels = (
        points("texts", CORPORA, a, "plain_knn") for a in ("learned_knn", "kernel_knn")
    )
    theirs = ["TextGCN", "tf-idf with logistic regression", "CNN"]
    copies = [cell("texts", "splits", "duplicates", dataset=corpus) for corpus in CORPORA[:3]]
    with Page("docs/findings/texts.md") as page:
        page.says("gain # to # points", solved.min(), solved.max())
        page.says("kernels up to #", kernels.max())
        page.table("Accuracy", accuracy, [*CLASSIFIERS, *theirs], [None, *CORPORA])
        page.table("Accuracy with the encoder", encoded, ["banking77"], CLASSIFIERS)
        page.says("# in R8, # in MR and # in Banking77", *copies)


def test_extended():
    def hit_rates(*algorithms, dataset="movielens"):
        return [mean("extended", dataset, "hr@10", algorithm) for algorithm in algorithms]

    p = p_of("extended", "movielens", "hr@10", "kunn", "rp3beta_normalised")
    drawn = rows("extended", "table", dataset="coat_random").set_index("algorithm")["mean"]
    leaders = ["bprmf", "adaptive"]
    with Page("docs/findings/extended.md") as page:
        page.says("at # against KUNN's #", *hit_rates("learned", "kunn"))
        page.says("level with it, at #", *hit_rates("adaptive"))
        page.says("Its HR@10 is #", *hit_rates("family"))
        page.says("top 10, at # and #", *hit_rates("ease", "wrmf"))
        page.says("comparisons: # (p #)", *hit_rates("rp3beta_normalised"), p)
        page.says("steps it has #", *hit_rates("rp3beta"))
        page.says(", for #", *hit_rates("kunn_exponents"))
        page.says("gives # and the item part #", *hit_rates("kunn_users", "kunn_items"))
        page.says("(# against #,", *hit_rates("family", "kunn", dataset="coat_user"))
        page.says("there, #, within", *hit_rates("learned", dataset="coat_user"))
        page.says("AUCs of # and #", *drawn[leaders])
        page.says("The next has #", drawn.drop(leaders).max())
        page.quotes("−.75 over KUNN's −.5")
        page.quotes("is .234 and KUNN's .218")  # the reference has no split's own mean


def test_published():
    def result(algorithm, dataset):
        where = {"dataset": dataset, "measure": BENCHMARKS[dataset]}
        if algorithm == "printed":
            found = rows("published", "among_printed", **where, origin="printed")
            return found.value[found.note != "later paper"].max()
        if algorithm == "rank":
            kunn = rows("published", "standing", **where, algorithm="kunn")
            return *kunn.rank_printed, *kunn.of_printed
        return mean("published", algorithm=algorithm, **where)

    def on_gowalla(find, *arguments):
        return [find("published", "gowalla", m, *arguments) for m in ("recall@20", "ndcg@20")]

    ours = ["adaptive", "learned", "kunn", "family"]
    models = ["printed", *ours, "ease", "rp3beta", "item_based", "user_based", "pop", "rank"]
    again = rows("published", "reproduced")
    again = again[again.measure == again.dataset.map(BENCHMARKS)].set_index("algorithm").difference
    [walk] = rows("published", "validation", dataset="movielens_folds", algorithm="rp3beta").iloc
    by_exponent = rows("published", "exponent", dataset="allrecipes").set_index("p_i")
    untuned = [result("learned_defaults", d) - result("learned", d) for d in BENCHMARKS]
    with Page("docs/findings/published.md") as page:
        page.says("are within #", up(again.drop("ease_authors").abs().max(), 3))
        page.says("rows are # and # above", *-again["ease_authors"])
        page.says("folds is # below", 1 - walk.tuned / walk.authors)
        page.table("Algorithm", result, models, BENCHMARKS)
        page.says("mean of # preferences", by_exponent.listed_count[-0.5])
        page.says("targets have #", by_exponent.target_count[-0.5])
        page.says("there from # to #", *by_exponent["mean"][[-0.5, 0.5]])
        page.says("up to # above", max(untuned))
        page.says("a Recall@20 of # and an nDCG@20 of #", *on_gowalla(printed, "ChebyCF"))
        for name in "BSPM", "NESCL":
            page.says(f"{name} # and #", *on_gowalla(printed, name))
        page.says("AdaptiveKNN has # and #", *on_gowalla(mean, "adaptive"))
        page.says("deviate by #", max(on_gowalla(mean, "adaptive", "std")))
        page.quotes("0.1 to 10,000", "0.01 to 100", "−.5 to .5", "7.0 GB", "prints .2081 and .1640")


def test_ablation():
    def loss(variant, column):
        return mean("ablation", *column, "whole") - mean("ablation", *column, variant)

    variants = ["formula", "equal_users", "no_popularity", "no_mirror", "k150", "k50"]
    columns = [("epinions", "ndcg@10"), ("movielens_100k", "ndcg@10"), ("allrecipes", "recall@20")]
    with Page("docs/findings/ablation.md") as page:
        page.table("Without", loss, variants, columns)


def test_baskets():
    whole = partial(mean, "baskets", "tafeng", "recall@10")

    def recall(algorithm, targets):
        if targets == "all":
            return whole(algorithm)
        return cell("baskets", "repeats", "recall", algorithm=algorithm, targets=targets)

    models = ["adaptive_sequence", "buy_again", "sequence", "own_top", "kunn", "pctm", "pop"]
    with Page("docs/findings/baskets.md") as page:
        page.says("finds # of", whole("buy_again"))
        page.says(
            "against # for their own most frequent items and #", whole("own_top"), whole("pop")
        )
        page.table("Recall@10", recall, models, ["all", "repeats", "first purchases"])
        page.says(", has #, which", whole("adaptive_counts"))


def test_temporal():
    def ndcg(algorithm, split):
        return mean("temporal", f"movielens_100k_{split}", "ndcg@10", algorithm)

    unordered = ["adaptive", "learned", "ease", "rp3beta", "user_based", "kunn", "item_based"]
    ordered = ["sequence", "pctm", "rules", "adaptive_sequence", "adaptive_counts", "markov"]
    tested = rows("temporal", "splits").test_users.unique()
    with Page("docs/findings/temporal.md") as page:
        page.table("Algorithm", ndcg, [*unordered, *ordered, "pop"], ["random", "latest", "cut"])
        page.says("test # users, but the cut tests only #", *tested)
        page.quotes("Differences of .01")


def test_libraries():
    score = partial(mean, "libraries", "movielens_100k")
    ndcg = partial(score, "ndcg@10")

    def of_tuned(algorithm, column):
        if column == "seconds":
            return cell("libraries", "training_times", "fit_seconds", algorithm=algorithm)
        return score(column, algorithm)

    libraries = ["ours", "implicit", "irspack", "lenskit", "cornac", "recbole", "rectools"]
    item_based, bpr = ([ndcg(f"{model}_{name}") for name in libraries] for model in ("item", "bpr"))
    tuned = ["adaptive", "slim", "kunn", "multvae", "lightgcn", "pop"]
    with Page("docs/findings/libraries.md") as page:
        page.says("score from # to #", np.nanmin(item_based), np.nanmax(item_based))
        page.says("BPR from # to #", np.nanmin(bpr), np.nanmax(bpr))
        page.table(
            "nDCG@10",
            lambda model, name: ndcg(f"{model}_{name}"),
            ["item", "ease", "ials", "bpr"],
            libraries,
        )
        page.says("Ours with has #", ndcg("target_ours"))
        page.says("both have #", ndcg("long_implicit"))
        page.says("and ours #", ndcg("long_ours"))
        page.says("negatives has #", ndcg("popular_cornac"))
        page.says("stays # above", ndcg("item_recbole") - ndcg("target_ours"))
        page.table("[On the same split]", of_tuned, tuned, ["ndcg@10", "recall@20", "seconds"])
        page.says("(p #)", p_of("libraries", "movielens_100k", "ndcg@10", "adaptive", "slim"))
        # The controls that are marked as no part of the study, and a library's default.
        page.quotes("82% of", "the same .3164", "from .291 to .277", "seed has .283", "of .01 is")


def test_sequences():
    set_ups = [f"{dataset}_{protocol}" for dataset in AMAZON for protocol in ("frozen", "refit")]
    change = partial(gains, "next_item", set_ups, "ndcg@10")

    def ndcg(protocol, algorithm, dataset):
        where = "next_item", f"{dataset}_{protocol}", "ndcg@10"
        return printed(*where) if algorithm == "printed" else mean(*where, algorithm)

    def span(values):
        return 100 * values.min(), values.max()

    ours = [
        "adaptive_counts",
        "adaptive_sequence",
        "sequence_counts",
        "sequence",
        "sequence_titles",
    ]
    models = ["printed", *ours, "pctm_authors", "rules_authors", "learned"]
    seeded = rows("next_item", "table", measure="ndcg@10", algorithm=ours[:2])
    counting = rows("next_item", "reproduced", measure="ndcg@10", algorithm=models[-3:-1])
    hit_rate = "next_item", "amazon_beauty_frozen", "hr@10"
    small = [
        change(name, "sequence_defaults") for name in ("no_walk", "no_exponents", "no_logarithm")
    ]
    with Page("docs/findings/sequences.md") as page:
        page.says("deviate by at most #", seeded["std"].max())
        for protocol in "frozen", "refit":
            page.table(f"nDCG@10, {protocol}", partial(ndcg, protocol), models, [None, *AMAZON])
        page.says("printed figure is #", printed(*hit_rate))
        page.says("without item data, at #", mean(*hit_rate, "adaptive_counts"))
        page.says("with attributes, at #", mean(*hit_rate, "adaptive_sequence"))
        page.says("within # in nDCG@10", up(counting.difference.abs().max(), 4))
        page.says("again loses # to #", *span(-change("shuffled", "sequence")))
        page.says("model loses # to #", *span(-change("sequence_counts", "sequence")))
        page.says("Titles add # to #", *span(change("sequence_titles", "sequence")))
        page.says("alone loses # to #", *span(-change("latest_only", "sequence_defaults")))
        page.says("each add at most #", -np.min(small))
        page.quotes("For 71 to 75% of users")  # a fact of the data


def test_transformer():
    def result(algorithm, column):
        score = partial(mean, "transformer", measure="ndcg@10", algorithm=algorithm)
        if column == "gain":
            return score("amazon_beauty_refit") / score("amazon_beauty_frozen") - 1
        return score(f"amazon_beauty_{column}"), score(f"amazon_beauty_{column}", column="std")

    models = ["sasrec", "pctm_authors", "sequence_counts", "sequence"]
    frozen = "amazon_beauty_frozen"
    ours, theirs = partial(mean, "transformer", frozen), partial(printed, "next_item", frozen)
    petrov = theirs("ndcg@10", "SAS+")
    with Page("docs/findings/transformer.md") as page:
        page.says("it gains #", result("sasrec", "gain"))
        page.says(
            "print # for PCTM", printed("next_item", "amazon_beauty_refit", "ndcg@10", "PCTM")
        )
        page.table("nDCG@10 on Beauty", result, models, ["frozen", "refit", "gain"])
        page.says("and # for SASRec", petrov)
        page.says("is within # of", up(ours("ndcg@10", "sasrec") / petrov - 1, 2))
        page.says("of # is below the #", ours("hr@10", "sasrec"), theirs("hr@10", "SASRec+SS"))
        page.quotes("a dropout of .5")


def test_weights():
    def change(variants, at):
        dataset, measure, whole = [
            ("gowalla", "recall@20", "adaptive"),
            ("amazon_beauty", "ndcg@10", "adaptive_sequence"),
        ][at]
        return tuple(gains("weights", [dataset], measure, variants[at], whole))

    def exponent(against):
        line = rows(
            "weights", "learnt_weights", dataset="gowalla", weight="learnt", against=against
        )
        return np.polyfit(np.log(line["count"]), np.log(line.factor), 1, w=np.sqrt(line.links))[0]

    groups = ["weights", "overlaps", "counts", "walks", "recency", "features", "facts"]
    variants = [(f"no_{group}", f"ordered_no_{group}") for group in groups]
    learning = gains("weights", ["epinions", "movielens_folds"], "ndcg@10", "adaptive", "formula")
    with Page("docs/findings/weights.md") as page:
        page.says("with exponents of # and #", exponent("source"), exponent("target"))
        page.table("Without", change, [*variants, ("formula", "sequence_formula")], [0, 1])
        page.says("by # and #", *learning)
        page.quotes("exponents of 1 and −.5", "under about 2%")
