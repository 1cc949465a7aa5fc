import shutil
import subprocess

import pandas as pd
import pytest

from knnlab.report import claims, comparisons, paper_tables
from knnlab.report.records import Labels
from knnlab.report.table import Table, write_tables
from knnlab.report.verdicts import RIVALS, Results

AWKWARD = r"=1+1 a_b 5% & <i> #$ {x} ~^ \input|*"
ALGORITHMS = ("kunn", *RIVALS)


def per_user(levels, noise=0.01, splits=1):
    """Generated results, in which each algorithm is at its level plus noise with a mean of 0."""
    rows = [
        ("movielens", algorithm, split, user, measure, level + noise * ((user + at) % 7 - 3))
        for at, (algorithm, level) in enumerate(zip(ALGORITHMS, levels, strict=True))
        for split in range(splits)
        for user in range(70)
        for measure in ("hr@10", "arhr@10", "auc_aman")
    ]
    return pd.DataFrame(rows, columns=["dataset", "algorithm", "split", "user", "measure", "value"])


def significance(users):
    return comparisons.significance(
        users, Labels({"movielens": "ML"}, {a: a for a in ALGORITHMS})
    ).data


def verdicts(**given):
    empty = pd.DataFrame({"dataset": []})
    fields = {"ratings": {}, "unlicensed": [], "classes": {}, "texts": []}
    fields |= {"significance": empty, "differences": empty, "by_k": empty}
    return claims.table(Results(**fields | given)).data.set_index(["claim", "dataset"]).verdict


@pytest.mark.parametrize(
    ("kunn", "verdict", "overall"),
    [
        (0.7, "holds", "not run: needs a licence"),
        (0.601, "holds but within noise", "not run: needs a licence"),
        (0.5, "does not hold", "does not hold"),
    ],
)
def test_verdicts_on_kunn_follow_the_results(kunn, verdict, overall):
    tests = significance(per_user([kunn, 0.6, 0.4, 0.35, 0.2, 0.3, 0.1]))
    found = verdicts(
        ratings={"movielens": "", "yahoo_user": ""}, unlicensed=["yahoo_user"], significance=tests
    )
    assert found["beats_factorisation", "movielens"] == verdict
    assert found["five_of_seven", "all"] == overall
    assert found["beats_factorisation", "yahoo_user"] == "not run: needs a licence"
    assert found["user_beats_item", "movielens"] == "holds"
    assert found["ensemble", "movielens"] == "does not hold"
    assert found["k_raw", "bbc"] == "not run: not selected"


@pytest.mark.parametrize(
    ("gain", "p", "shares", "verdict"),
    [
        (0.02, 0.01, [0.1, 0.8, 0.1], "holds"),
        (0.02, 0.3, [0.3, 0.4, 0.3], "holds but within noise"),
        (0.0, 1.0, [0.6, 0.3, 0.1], "does not hold"),
    ],
)
def test_verdicts_on_the_poster_follow_the_results(gain, p, shares, verdict):
    pairs = [
        (a, b) for a in ("epanechnikov", "tricube") for b in ("knn", "gaussian", "exponential")
    ]
    tests = pd.DataFrame(pairs, columns=["method", "baseline"]).assign(
        dataset="bbc", reading="poster", difference=gain, p=p
    )
    by_k = pd.DataFrame({"k": [1, 3, 5], "chosen": shares}).assign(
        dataset="bbc", features="raw", method="knn"
    )
    found = verdicts(classes={"bbc": ""}, texts=["bbc"], differences=tests, by_k=by_k)
    assert found["kernel_ranking_poster", "bbc"] == found["k_raw", "bbc"] == verdict


def test_the_same_user_in_five_splits_is_one_observation():
    levels = [0.603, 0.6, 0.4, 0.35, 0.2, 0.3, 0.1]
    once, five_times = (significance(per_user(levels, splits=n)) for n in (1, 5))
    pd.testing.assert_frame_equal(once, five_times)


def test_counts_are_compared_with_the_papers_and_missing_rows_say_why():
    labels = Labels({"yahoo_user": "Y", "yahoo_random": "R"}, {})
    counts = pd.DataFrame(
        [{"dataset": "yahoo_user", "users": 15400, "test_users": 13000, "items": 1000}]
    )
    notes = paper_tables.table2(counts, labels).data.note.tolist()
    assert notes == ["warning: differs from the paper in test_users", "not run: needs a licence"]


@pytest.fixture
def awkward(tmp_path):
    table = Table(
        AWKWARD,
        pd.DataFrame({"name": [AWKWARD, "-1.5"]}),
        ["name"],
        [[AWKWARD], ["[x]"]],
        [AWKWARD],
    )
    write_tables({"t": table}, [tmp_path / f"t.{suffix}" for suffix in ("csv", "md", "tex")])
    return tmp_path


def test_names_stay_text(awkward):
    assert (awkward / "t.csv").read_text() == f"name\n'{AWKWARD}\n-1.5\n"
    assert r"| =1+1 a_b 5% & \<i> #\$ {x} ~^ \\input\|\* |" in (awkward / "t.md").read_text()
    assert r"a\_b 5\% \& \textless{}i\textgreater{} \#\$ \{x\}" in (awkward / "t.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(awkward, pytestconfig):
    tables = [awkward / "t.tex", *pytestconfig.rootpath.glob("results/reference/**/*.tex")]
    body = "\n\n".join(rf"\input{{{path}}}" for path in tables)
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (awkward / "all.tex").write_text(preamble + body + r"\end{document}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"],
        cwd=awkward,
        capture_output=True,
    )
    assert done.returncode == 0, done.stdout[-2000:]
