"""`verify` on small runs that are written here: what an honest rerun moves passes, and no more."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.evaluate.significance import holm, paired
from knnlab.publish.verify.comparison import DERIVED, compare

USERS = 1000
ALGORITHMS = ("kunn", "mine", "pop")  # `mine` is not exact


def hits(count, first=0):
    return np.roll(np.arange(USERS) < count, first).astype(float)


# KUNN leads `mine` by 20 users to 9, so that p is .041; with 19 to 9 it would be .059.
HITS = {"kunn": hits(300), "mine": hits(289, 20), "pop": hits(100)}


def write(root, changed=(), k=10, scores=(0.3, 0.2995), search="grid", points=(10, 20)):
    """The tables and records of a study whose users have these hits."""
    values = HITS | dict(changed)
    pairs = [("kunn", "mine"), ("kunn", "pop"), ("mine", "pop")]
    tests = pd.DataFrame(
        [("shop", "hr@10", a, b, USERS, *paired(values[a] - values[b])) for a, b in pairs],
        columns=[
            "dataset",
            "measure",
            "algorithm",
            "baseline",
            "users",
            "difference",
            "low",
            "high",
            "p",
        ],
    )
    means = pd.Series({name: row.mean() for name, row in values.items()})
    verdict = "holds" if tests.p[0] < 0.05 else "holds but within noise"
    claims = pd.DataFrame([{"claim": "wins", "dataset": "shop", "verdict": verdict}])
    claims["finding"] = "supported" if verdict == "holds" else "inconclusive"
    on_shop = {"dataset": "shop", "measure": "hr@10", "algorithm": list(values)}
    ranks = means.rank(ascending=False).to_numpy()
    tables = {
        "claims": claims,
        "s/claims": claims,
        "s/table": pd.DataFrame(on_shop | {"mean": means.to_numpy(), "std": 0.01}),
        "s/significance": tests.assign(p_holm=holm(tests.p.to_numpy())),
        "s/parameters": pd.DataFrame(on_shop | {"split": 1, "parameters": ["k=10", f"k={k}", ""]}),
        "s/mean_ranks": pd.DataFrame(
            {"algorithm": list(values), "mean_rank": ranks, "datasets": 1}
        ),
        "s/training_times": pd.DataFrame(on_shop | {"fit_seconds": len(str(root))}),
    }
    (root / "s").mkdir(parents=True)
    for name, table in tables.items():
        table.to_csv(root / f"{name}.csv", index=False, float_format="%.6g")

    setup = {"name": "shop", "label": "Shop", "dataset": "shop", "kind": "ratings", "protocol": {}}
    setup |= {"search": {"kind": search}, "measures": ["hr@10"], "select_by": ["hr@10"]}
    setup["entrants"] = {name: {"model": "KUNN", "grid": [{}]} for name in ALGORITHMS}
    study = {"name": "s", "title": "S", "task": "recommend", "seed": 1, "setups": [setup]}
    study["files"] = [f"{name[2:]}.csv" for name in tables if name.startswith("s/")]
    study["labels"] = {name: name for name in ALGORITHMS}
    study["claims"] = [{"name": "wins", "says": "It wins.", "winner": ["kunn"], "over": ["mine"]}]
    records = root / "records/s"
    for name in ALGORITHMS:
        (folder := records / "shop" / name).mkdir(parents=True)
        (folder / "model.json").write_text(json.dumps({"exact": name != "mine", "not_run": None}))
        trials = {"dataset": "shop", "algorithm": name, "split": 1, "inner": 1, "trial": [1, 2]}
        trials |= {"parameters": [json.dumps({"k": k}) for k in points], "hr@10": scores}
        pd.DataFrame(trials).to_csv(folder / "grid1.csv", index=False)
    (records / "study.json").write_text(json.dumps(study))
    (records / "shop/counts1.json").write_text(json.dumps([{"test_users": USERS, "overlap": 3}]))
    return root


def edit(file, change):
    table = pd.read_csv(file, keep_default_na=False)
    change(table).to_csv(file, index=False)


def moved(row, column, by):
    def change(table):
        table.loc[row, column] += by
        return table

    return change


@pytest.fixture
def reference(tmp_path):
    """As in results/reference/: tables, and no records."""
    shutil.rmtree(write(tmp_path / "the reference") / "records")
    return tmp_path / "the reference"


@pytest.fixture
def run(tmp_path):
    return write(tmp_path / "run")


def flipped(name, *users):
    values = HITS[name].copy()
    values[list(users)] = 1 - values[list(users)]
    return {name: values}


def test_the_same_run_passes_whatever_its_times(run, reference):
    outcome = compare(run, reference)
    assert outcome.text() == "37 cells compared, 0 differ."


@pytest.mark.parametrize("users", [(900,), (100,), (100, 900), (305,)])
def test_an_inexact_model_may_rank_a_user_or_two_differently(tmp_path, reference, users):
    outcome = compare(write(tmp_path / "run", flipped("mine", *users)), reference)
    assert outcome.differences == []
    assert outcome.cells + outcome.not_compared[DERIVED] == 37


def test_an_exact_model_may_not(tmp_path, reference):
    outcome = compare(write(tmp_path / "run", flipped("kunn", 900)), reference)
    assert "s/table.csv [shop, hr@10, kunn] mean: 0.301, expected 0.3" in outcome.differences


def test_an_inexact_model_that_changed_fails(tmp_path, reference):
    outcome = compare(write(tmp_path / "run", flipped("mine", 900, 901, 902)), reference)
    assert "s/table.csv [shop, hr@10, mine] mean: 0.292, expected 0.289" in outcome.differences


@pytest.mark.parametrize(
    ("exact", "splits", "by", "passes"),
    [
        (False, 1, 0.029, True),
        (False, 1, 0.031, False),
        (False, 2, 0.003, False),
        (True, 1, 0.003, False),
    ],
)
def test_a_seeded_inexact_model_on_one_split_may_move_by_three_deviations(
    run, reference, exact, splits, by, passes
):
    model = {"exact": exact, "not_run": None, "seed": "varied"}
    (run / "records/s/shop/mine/model.json").write_text(json.dumps(model))
    (run / "records/s/shop/counts1.json").write_text(json.dumps([{"test_users": USERS}] * splits))
    edit(run / "s/table.csv", moved(1, "mean", by))
    assert (compare(run, reference).differences == []) == passes


def test_a_groups_mean_is_set_aside_only_for_an_inexact_model(run, reference):
    groups = {"dataset": "shop", "algorithm": ["kunn", "mine"], "by": "activity", "group": 1}
    for root, mean in (run, 0.21), (reference, 0.2):
        pd.DataFrame(groups | {"mean": mean}).to_csv(root / "s/groups.csv", index=False)
    outcome = compare(run, reference)
    assert outcome.differences == [
        "s/groups.csv [shop, kunn, activity, 1] mean: 0.21, expected 0.2"
    ]
    assert outcome.not_compared[DERIVED] == 1


@pytest.mark.parametrize(
    ("table", "row", "column"),
    [
        *(("table", 0, column) for column in ("mean", "std")),
        *(("significance", 1, column) for column in ("difference", "low", "high", "p")),
    ],
)
def test_a_cell_of_exact_models_that_is_altered_by_a_thousandth_fails(
    run, reference, table, row, column
):
    edit(run / f"s/{table}.csv", lambda t: moved(row, column, 0.001)(t.astype({column: float})))
    assert any(f"] {column}: " in line for line in compare(run, reference).differences)


def test_holms_p_of_exact_models_moves_with_an_inexact_member_of_its_family(tmp_path):
    # `pop` trails KUNN with p .04 too, so the inexact pair's p decides its corrected p.
    close = {"pop": hits(288, 23), "mine": hits(289, 20)}
    before = write(tmp_path / "before", close)
    after = write(tmp_path / "after", close | flipped("mine", 100))
    a, b = (pd.read_csv(root / "s/significance.csv").iloc[1] for root in (before, after))
    assert a.p == b.p and abs(a.p_holm - b.p_holm) > 0.01
    assert compare(after, before).differences == []


@pytest.mark.parametrize(("value", "passes"), [("", True), (1, False)])
def test_a_column_that_one_side_lacks_differs_only_where_it_is_filled(
    run, reference, value, passes
):
    edit(run / "s/table.csv", lambda table: table.assign(dislikes=value))
    assert (compare(run, reference).differences == []) == passes


def test_a_verdict_on_its_threshold_is_reported_and_passes(tmp_path, reference):
    outcome = compare(write(tmp_path / "run", flipped("mine", 0)), reference)
    assert outcome.differences == []
    assert len(outcome.near_ties) == 4  # verdict and finding: in the study's folder, and above it
    assert "a p-value near 0.05 changed sides" in outcome.text()


@pytest.mark.parametrize("table", ["claims.csv", "s/claims.csv"])
@pytest.mark.parametrize("verdict", ["does not hold", "holds but within noise"])
def test_a_verdict_that_no_test_explains_fails(run, reference, table, verdict):
    edit(run / table, lambda claims: claims.assign(verdict=verdict))
    assert compare(run, reference).differences == [
        f"{table} [wins, shop] verdict: {verdict}, expected holds"
    ]


def test_a_rank_may_move_if_two_means_changed_places(tmp_path):
    before = write(tmp_path / "before", {"mine": hits(299)})
    after = write(tmp_path / "after", {"mine": hits(300)})
    assert (before / "s/mean_ranks.csv").read_text() != (after / "s/mean_ranks.csv").read_text()
    assert compare(after, before).differences == []


def test_a_near_tie_that_fell_the_other_way_is_reported_as_such(tmp_path, reference):
    run = write(tmp_path / "run", {"mine": hits(280, 20)}, k=20, scores=(0.2995, 0.3))
    outcome = compare(run, reference)
    assert outcome.differences == []
    assert "k=20, expected k=10 (a near tie fell the other way)" in outcome.text()
    assert "cells: a near tie fell the other way" in outcome.text()
    edit(run / "s/table.csv", moved(0, "mean", 0.001))  # the other algorithms are still held
    assert compare(run, reference).differences


def test_another_choice_is_no_near_tie_if_it_won_clearly_or_the_model_is_exact(tmp_path, reference):
    clear = write(tmp_path / "clear", k=20, scores=(0.29, 0.3))
    assert "parameters: k=20, expected k=10" in compare(clear, reference).differences[0]
    exact = write(tmp_path / "exact")
    edit(exact / "s/parameters.csv", lambda t: t.assign(parameters=["k=20", "k=10", ""]))
    assert "kunn, 1] parameters: k=20" in compare(exact, reference).differences[0]


@pytest.mark.parametrize(("first_score", "passes"), [(0.301, True), (0.3, False), (0.31, False)])
def test_an_adaptive_search_may_part_only_after_a_score_moved_a_little(
    tmp_path, first_score, passes
):
    before = write(tmp_path / "before", search="tpe")
    after = write(
        tmp_path / "after", k=35, scores=(first_score, 0.4), search="tpe", points=(10, 35)
    )
    assert (compare(after, before).differences == []) == passes


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table[:-1],
        lambda table: table[:0],
        lambda table: table.drop(columns="std"),
        lambda table: table.assign(mean=""),
        lambda table: table.assign(mean=["nan", 0.289, 0.1]),
        lambda table: pd.concat([table[:1].assign(mean=0.9), table]),
        lambda table: pd.concat([table, table[:1]]),
    ],
)
def test_a_table_that_lost_or_repeats_rows_fails_on_either_side(run, reference, change):
    edit(run / "s/table.csv", change)
    assert compare(run, reference).differences
    assert compare(reference, run).differences


def test_a_table_that_is_gone_or_cut_within_a_row_fails(run, reference):
    file = run / "s/significance.csv"
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(InputError, match=r"significance\.csv is damaged"):
        compare(run, reference)
    file.unlink()
    assert "s/significance.csv: this run lacks 3 rows" in compare(run, reference).differences[0]


def test_what_was_not_run_is_listed_and_passes(run, reference):
    shutil.rmtree(run / "records/s/shop/pop")
    for file in (run / "s").iterdir():
        lines = file.read_text().splitlines(keepends=True)
        file.write_text("".join(line for line in lines if "pop" not in line))
    shutil.copytree(reference / "s", reference / "other")
    outcome = compare(run, reference)
    assert outcome.differences == []
    assert {"other/", "s/table.csv: 1 row (shop, hr@10, pop)"} <= set(outcome.not_run)


def test_a_study_folder_is_compared_with_that_study_under_any_name(tmp_path, reference):
    run = write(tmp_path / "run", flipped("mine", 100))
    shutil.copytree(reference / "s", tmp_path / "copy")
    for other in reference, reference / "s", tmp_path / "copy":
        outcome = compare(run / "s", other)
        assert outcome.differences == [] and outcome.cells + outcome.not_compared[DERIVED] == 35


def test_nothing_to_compare_is_no_pass(tmp_path, reference):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no result in common"):
        compare(tmp_path / "empty", reference)


def test_archives_open_packed_or_not_and_later_formats_are_refused(tmp_path, reference):
    root = write(tmp_path / "archive/archived", flipped("mine", 100)).parent
    (root / "archive.json").write_text(json.dumps({"format_version": 2}))
    shutil.make_archive(tmp_path / "packed", "zip", root)
    for archive in root, tmp_path / "packed.zip":
        outcome = compare(archive, reference)
        assert outcome.differences == [] and outcome.cells + outcome.not_compared[DERIVED] == 37
    (root / "archive.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade knnlab"):
        compare(root, reference)


def test_the_command_exits_with_1_on_a_difference(run, reference, capsys):
    for status in 0, 1:
        with pytest.raises(SystemExit) as stopped:
            main(["verify", str(run), str(reference)])
        assert stopped.value.code == status
        edit(run / "s/table.csv", moved(0, "mean", 0.001))
    assert "DIFFERS    s/table.csv [shop, hr@10, kunn] mean" in capsys.readouterr().out


@pytest.mark.parametrize("table", ["claims.csv", "s/claims.csv"])
@pytest.mark.parametrize("verdict", ["not run", "not run: needs a licence"])
def test_a_verdict_that_was_edited_to_not_run_fails_on_either_side(run, reference, table, verdict):
    edit(run / table, lambda claims: claims.assign(verdict=verdict, finding="not run"))
    assert compare(run, reference).differences and compare(reference, run).differences


def test_a_verdict_may_be_not_run_if_its_rival_really_was_not(run, reference):
    shutil.rmtree(run / "records/s/shop/mine")
    for file in (run / "s").iterdir():
        file.write_text("".join(line for line in file.open() if "mine" not in line))
    for table in "claims.csv", "s/claims.csv":
        edit(run / table, lambda claims: claims.assign(verdict="not run: not selected"))
    assert compare(run, reference).differences == []


def test_a_finding_may_move_only_if_one_run_lacks_a_rival(run, reference):
    for table in "claims.csv", "s/claims.csv":
        edit(run / table, lambda claims: claims.assign(verdict="does not hold", finding="refuted"))
        edit(reference / table, lambda claims: claims.assign(verdict="does not hold"))
    assert compare(run, reference).differences
    shutil.rmtree(run / "records/s/shop/mine")
    for file in (run / "s").iterdir():
        file.write_text("".join(line for line in file.open() if "mine" not in line))
    assert compare(run, reference).differences == []


@pytest.mark.parametrize(("table", "column"), [("significance", "p"), ("mean_ranks", "mean_rank")])
def test_what_is_derived_from_an_inexact_model_is_set_aside_and_counted(
    run, reference, table, column
):
    edit(run / f"s/{table}.csv", lambda t: moved(0, column, 0.0005)(t.astype({column: float})))
    assert compare(run, reference).text().splitlines() == [
        "set aside  1 cells: derived from an inexact algorithm",
        "36 cells compared, 0 differ.",
    ]


def test_an_inexact_models_edited_mean_choice_or_finding_is_caught(run, reference):
    edit(run / "s/table.csv", moved(1, "mean", 0.003))
    edit(run / "s/parameters.csv", lambda t: t.assign(parameters=["k=10", "k=99", ""]))
    edit(run / "s/claims.csv", lambda claims: claims.assign(finding="refuted"))
    assert [line.partition(":")[0] for line in compare(run, reference).differences] == [
        "s/claims.csv [wins, shop] finding",
        "s/parameters.csv [shop, hr@10, mine, 1] parameters",
        "s/table.csv [shop, hr@10, mine] mean",
    ]


def test_a_column_that_an_archive_of_an_earlier_format_lacks_is_new(tmp_path, run):
    old = write(tmp_path / "archive/archived").parent
    (old / "archive.json").write_text(json.dumps({"format_version": 2}))
    edit(old / "archived/s/claims.csv", lambda claims: claims.drop(columns="finding"))
    for outcome in compare(run, old), compare(old, run):
        assert (outcome.differences, outcome.new) == ([], ["s/claims.csv, column finding"])
