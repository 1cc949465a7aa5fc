import json
import re

import made_up
import numpy as np
import pandas as pd
import pytest
from forks import leave_unpainted
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import stats

from knnlab.data.prepare import ratings
from knnlab.data.prepare.account import Account
from knnlab.data.settings import RatingsData
from knnlab.report import brief, claims, generated, methods
from knnlab.report.contents import OVERVIEW, files, items
from knnlab.report.figures import style
from knnlab.report.standard import cost, datasets, groups, mean_ranks, scores, trials, tuning
from knnlab.workflow.steps import overview, prepare

LEVELS = {"mine": 0.30, "best": 0.40, "NA": 0.2999, "weak": 0.15}
HOSTILE = "<b>R&D</b> 100%_$x$"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    searching = {"first_split_only": True, "sample_users": 500}
    setups = [
        made_up.setup("shop", LEVELS, measures=["hr@10", "coverage@10"], generated=True),
        made_up.setup("films", LEVELS, measures=["recall@20"], searching=searching),
        made_up.setup("closed", LEVELS, not_run="needs a licence"),
    ]
    labels = {name: name for name in LEVELS} | {"weak": HOSTILE}
    claims = [{"name": "wins", "says": f"Beats {HOSTILE}.", "winner": ["mine"], "over": ["weak"]}]
    study = made_up.study(setups, ours="mine", labels=labels, claims=claims)
    root = tmp_path_factory.mktemp("report")
    return study, made_up.written(study, root, LEVELS, too_large=[("films", "best")])


@pytest.fixture
def undrawn(monkeypatch):
    """Figures are made but not painted, which is most of a report's time."""
    monkeypatch.setattr(Figure, "savefig", leave_unpainted)


def read(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def methods_of(results):
    return " ".join(methods.paragraphs(results, "1", {}))


def text_of(path):
    return re.sub(r"<style>.*?</style>|src=\"data:[^\"]*\"", "", path.read_text(), flags=re.S)


def test_the_report_writes_the_files_that_were_planned(report):
    study, folder = report
    assert sorted(path.name for path in folder.iterdir()) == sorted(files(study))
    assert {"cost_shop.pdf", "leads.png", "mean_ranks.csv", "groups.pdf"} < set(files(study))
    for path in folder.glob("*.csv"):
        assert ("seconds" in path.read_text()) == ("times" in path.name)


def test_the_table_holds_the_means_of_what_ran(report):
    table = read(report[1] / "table.csv")
    assert list(table) == ["dataset", "measure", "algorithm", "mean", "std"]
    assert len(table) == 4 + 4 + 3
    np.testing.assert_allclose(table["mean"], table.algorithm.map(LEVELS))


def test_the_table_marks_ours_the_best_the_second_significance_and_gain(tmp_path):
    setups = [made_up.setup("shop", LEVELS, measures=["hr@10", "popularity@10"], splits=1)]
    results = made_up.results(made_up.study(setups, ours="mine"), tmp_path, LEVELS)
    (block,) = scores.table(results).blocks()
    assert [(name.text, c.text, c.bold, c.underline, c.mark) for name, c, _ in block.rows] == [
        ("MINE (ours)", ".3000", False, True, ""),
        ("BEST", ".4000", True, False, "†"),
        ("NA", ".2999", False, False, ""),
        ("WEAK", ".1500", False, False, "*"),
        ("gain on best rival", "−25.0%", False, False, "†"),
    ]
    assert not any(cell.bold or cell.underline or cell.mark for *_, cell in block.rows)


def test_the_page_opens_with_the_answer_and_speaks_of_its_own_study(report):
    page = text_of(report[1] / "report.html")
    marks = ["verdict holds", "mine minus each rival", "<circle", "<table", "Methods</h2>"]
    assert (places := [page.index(mark) for mark in marks]) == sorted(places)
    for said in "Closed was not run: needs a licence", "needs 9 GB", "7 rows repeat", "cold users":
        assert said in page
    for path in [*report[1].glob("*.md"), *report[1].glob("*.tex"), report[1] / "report.html"]:
        assert not re.search("kunn|poster|kernel|paper", text_of(path), re.I), path.name


def test_links_lead_to_files_and_names_stay_text(report):
    page = text_of(report[1] / "report.html")
    assert set(re.findall(r'href="([^#"]+)"', page)) <= set(files(report[0]))
    assert "<b>R&" not in page
    assert "&lt;b&gt;R&amp;D" in page


def test_generated_data_is_labelled_wherever_it_shows(report):
    study, folder = report
    for path in [*folder.glob("*.md"), *folder.glob("*.tex"), folder / "report.html"]:
        assert "generated" in text_of(path).lower(), path.name
    results = made_up.results(study, folder.parent / "again", LEVELS)
    stamps = [generated.stamp(results, name) for name in ("leads", "cost_shop", "cost_films")]
    assert stamps == ["Generated data, not observed: Shop."] * 2 + [""]
    style.save(figure := Figure(layout="none"), [], stamps[0])
    assert [text.get_text() for text in figure.texts] == stamps[:1]


def test_the_methods_say_what_was_done(report):
    methods = (report[1] / "methods.md").read_text()
    for said in [
        "Films has 1,234 users, 50 items and 9,000 preferences.",
        "Filtering (at least 5 each) leaves 60 users, 40 items and 700 preferences.",
        "We leave out Closed, whose data needs a licence.",
        "(2 splits)",
        "HR@10",
        "at most 500",
        "first split",
        "base seed, 7.",
        "paired t-test over users",
        "knnlab 9.9, with Python 3",
    ]:
        assert said in methods
    table = (report[1] / "table.md").read_text()
    assert "On Films, parameters were chosen on the first split only" in table


def test_the_methods_give_the_threshold_that_the_data_was_prepared_with(tmp_path):
    results = made_up.results(made_up.study([made_up.setup("shop", "a")]), tmp_path, {"a": 1})
    rows = [f"u{user},i{item},{1 + (user + item) % 5}" for user in range(9) for item in range(9)]
    (tmp_path / "shop.csv").write_text("\n".join(["user,item,rating", *rows]))
    prepare.run(
        prepared=tmp_path / "prepared.npz",
        names=tmp_path / "names.json",
        record=tmp_path / "records/shop/dataset.json",
        dataset="shop",
        settings={"kind": "ratings", "path": str(tmp_path / "shop.csv"), "like_from": 3.5},
    )
    assert "The 33 pairs that are rated 3.5 or more count as preferences." in methods_of(results)


def test_the_search_is_accounted_for(report):
    budget, progress, effects = (
        read(report[1] / f"{name}.csv").query("dataset == 'shop' and algorithm == 'mine'")
        for name in ("budget", "search_progress", "parameter_effects")
    )
    assert budget.iloc[0, 2:].tolist() == ["grid", 6, 1, 2, 2, 2, 0]
    np.testing.assert_allclose(progress.best, [0.05, 0.1, 0.15, 0.2, 0.25, 0.3])
    assert effects[["parameter", "value", "best"]].to_numpy().tolist() == [
        ["k", 10, 0.1],
        ["k", 50, 0.2],
        ["k", 200, 0.3],
        ["weight", 0.1, 0.25],
        ["weight", 0.5, 0.3],
    ]
    np.testing.assert_allclose(effects.share, effects.best / 0.3, atol=1e-6)


def test_the_best_score_never_falls_and_inner_splits_are_averaged_first(tmp_path):
    results = made_up.results(made_up.study([made_up.setup("shop", "a")]), tmp_path, {"a": 1})
    inner = {0: [0.2, 0.4], 1: [0.5, 0.0], 2: [0.4, 0.4]}
    results.grid = pd.DataFrame(
        [
            ("shop", "a", 1, at, trial, json.dumps({"k": trial}), score)
            for trial, values in inner.items()
            for at, score in enumerate(values)
        ],
        columns=["dataset", "algorithm", "split", "inner", "trial", "parameters", "hr@10"],
    )
    np.testing.assert_allclose(trials.progress(trials.scored(results)).best, [0.3, 0.3, 0.4])


@pytest.mark.parametrize(
    ("select_by", "shown"), [(["map@5", "hr@10"], "hr@10"), (["map@5", "mrr@5"], "map@5")]
)
def test_parameters_are_listed_for_the_measures_that_are_reported(tmp_path, select_by, shown):
    study = made_up.study([made_up.setup("shop", "a", select_by=select_by)])
    data = tuning.parameters(made_up.results(study, tmp_path, {"a": 1})).data
    assert data.to_numpy().tolist() == [
        ["shop", "a", shown, split, "k=200, weight=0.5", "k (highest)"] for split in (1, 2)
    ]


def test_mean_ranks_by_group_leave_out_and_name_what_did_not_run_everywhere(tmp_path):
    setups = [made_up.setup(name, "abcd", grid={}, group="new") for name in "xy"]
    setups.append(made_up.setup("z", "abc", grid={}))
    levels = {"a": 0.5, "b": {"x": 0.6, "y": 0.5, "z": 0.1}, "c": 0.2, "d": 0.9}
    results = made_up.results(made_up.study(setups), tmp_path, levels)
    overall, new = ranked = mean_ranks.rankings(results)
    assert overall.ranks.to_dict() == pytest.approx({"a": 4.5 / 3, "b": 5.5 / 3, "c": 8 / 3})
    assert new.ranks.to_dict() == {"d": 1, "b": 2.25, "a": 2.75, "c": 4}
    assert mean_ranks.table(results, ranked).notes[1].endswith("did not run on each: D.")


def test_friedman_and_nemenyi_agree_with_scipy_and_demsar():
    values = np.random.default_rng(0).integers(4, size=(20, 5))
    expected = stats.friedmanchisquare(*values.T).pvalue
    assert mean_ranks.friedman(stats.rankdata(values, axis=1)) == pytest.approx(expected)
    assert mean_ranks.critical_difference(14, 4) == pytest.approx(1.25, abs=0.005)
    ranking = mean_ranks.MeanRanks("all", pd.Series([1, 1.5, 2.2, 2.4, 4]), 9, 0, 1)
    assert mean_ranks.cliques(ranking) == [(1, 1.5), (1.5, 2.4)]


@pytest.mark.parametrize(("name", "many"), [("model", 13), ("a model in some library", 34)])
def test_the_cost_figure_names_every_point_without_overlap(tmp_path, name, many):
    levels = {f"{name} {n}": 0.2 + 0.001 * n for n in range(many)} | {"pop": 0.05}
    study = made_up.study([made_up.setup("shop", levels, grid={})])
    results = made_up.results(study, tmp_path, levels)
    costs = cost.frame(results, cost.training_times(results).data)
    (axes,) = cost.figure(results, study.setups[0], costs).axes
    boxes = [text.get_window_extent() for text in axes.texts]
    assert sorted(text.get_text() for text in axes.texts) == sorted(study.labels.values())
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(levels)


@pytest.mark.parametrize(
    ("setups", "too_large", "said"),
    [
        ([("shop", "a", "recommend", {})], [], "We evaluate A on Shop"),
        ([("shop", "ab")], [], "its first, A, stands in"),
        ([("wine", "ab", "classify"), ("iris", "b", "classify")], [], "over its test rows"),
        ([("shop", "ab"), ("films", "ab")], [("shop", "a"), ("films", "a")], "A was not run"),
        ([("shop", "ab"), ("films", "a")], [("shop", "a"), ("shop", "b"), ("films", "a")], "9 GB"),
    ],
)
def test_the_least_of_studies_have_a_report(tmp_path, undrawn, setups, too_large, said):
    study = made_up.study([made_up.setup(*setup, splits=1) for setup in setups])
    folder = made_up.written(study, tmp_path, {"a": 0.2, "b": 0.1}, too_large=too_large)
    assert {path.name for path in folder.iterdir()} == set(files(study))
    assert said in (page := text_of(folder / "report.html"))
    assert not re.search(r"\bnan\b", page)


def test_a_study_of_which_nothing_ran_says_why(tmp_path):
    study = made_up.study([made_up.setup("closed", "ab", not_run="needs a licence")])
    assert "needs a licence" in text_of(made_up.written(study, tmp_path, {}) / "report.html")


def test_the_overview_gathers_verdicts_and_provenance(report):
    root = report[1].parent
    outputs = [root / name for name in OVERVIEW]
    overview.run(sections=[root / "mine.json"], files=outputs, provenance=made_up.PROVENANCE)
    assert (root / "claims.csv").read_text().splitlines() == [
        "claim,dataset,verdict,finding",
        "wins,shop,holds,supported",
        "wins,films,holds,supported",
        "wins,closed,not run: needs a licence,not run",
    ]
    provenance = json.loads((root / "provenance.json").read_text())
    assert [data["dataset"] for data in provenance["datasets"]] == ["shop", "films"]
    links = re.findall(r'href="([^#"]+)"', text_of(root / "report.html"))
    assert links
    assert all((root / link).exists() for link in links)


def test_a_parameter_that_is_a_mapping_is_written_in_one_order():
    assert tuning.text({"v": 1, "i": 0.1}) == tuning.text({"i": 0.1, "v": 1}) == "{i: 0.1, v: 1}"


def test_a_variant_of_ours_is_no_rival(tmp_path):
    setups = [made_up.setup("shop", LEVELS, measures=["hr@10"], splits=1)]
    study = made_up.study(setups, ours="mine", variants=["best", "NA"])
    (block,) = scores.table(made_up.results(study, tmp_path, LEVELS)).blocks()
    assert block.rows[1][0].text == "BEST (variant of ours)" and block.rows[-1][1].text == "+100.0%"


def test_the_page_leads_with_the_finding(report):
    page = text_of(report[1] / "report.html")
    assert page.index(">supported<") < page.index("Films: holds")


def test_the_spaces_are_listed(report):
    assert "| mine | k | 10, 50, 200 | all |" in (report[1] / "spaces.md").read_text()


def test_groups_have_bounds_and_intervals(report):
    first = read(report[1] / "groups.csv").iloc[0]
    assert first[["fewest", "most", "low", "high"]].tolist() == [10, 20, 0.2804, 0.3196]


def test_the_table_of_groups_has_each_groups_mean_and_its_best_in_bold(report):
    data, table = read(report[1] / "groups.csv"), (report[1] / "groups.tex").read_text()
    assert "by training preferences & 10–20" in table
    for name, cell in ("mine", ".3000"), ("best", r"\textbf{.4000}"):
        assert data[data.algorithm == name]["mean"].iloc[0] == LEVELS[name]
        assert f"\n{name} & {cell}" in table


def test_of_many_algorithms_the_figure_of_groups_has_ours_and_the_first_eleven(tmp_path):
    levels = {f"m{n}": 0.2 for n in range(15)}
    study = made_up.study([made_up.setup("shop", levels, grid={})], ours="m14")
    (_, table), (_, figure) = groups.Groups().show(made_up.results(study, tmp_path, levels))
    drawn = [text.get_text() for text in figure.legends[0].texts]
    assert drawn == [f"M{n}" for n in [*range(11), 14]] and "at most 12" in figure.get_label()
    assert set(table.data.algorithm) == set(levels)


@pytest.mark.parametrize("values", [np.arange(1, 10) / 3000, np.logspace(-4, 0, 9), [1e-5, 2e-5]])
def test_the_labels_of_a_parameters_values_do_not_overlap(tmp_path, values):
    grid = dict.fromkeys("ab", (0, 1)) | {"rate": [float(value) for value in values]}
    results = made_up.results(
        made_up.study([made_up.setup("shop", LEVELS, grid=grid)]), tmp_path, LEVELS
    )
    figure = trials.effects_figure(results, trials.effects(trials.scored(results)))
    for axes in figure.axes:
        boxes = [text.get_window_extent() for text in axes.get_xticklabels()]
        assert len(boxes) > 1 and [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_listed_values_that_lack_room_are_slanted_and_all_named(tmp_path):
    grid = {"similarity": ["asymmetric", "cosine", "jaccard", "tversky"]}
    study = made_up.study([made_up.setup("shop", LEVELS, grid=grid)])
    results = made_up.results(study, tmp_path, LEVELS)
    figure = trials.effects_figure(results, trials.effects(trials.scored(results)))
    labels = figure.axes[0].get_xticklabels()
    assert [label.get_text() for label in labels] == grid["similarity"]
    assert all(label.get_rotation() for label in labels)


def test_eighteen_rivals_and_ours_look_different_without_their_colours():
    looks = style.lines(map(str, range(19)), "5").values()
    assert len({(look["marker"], look.get("ls", "-")) for look in looks}) == 19


def test_a_study_without_claims_ends_with_its_best_mean(tmp_path):
    study = made_up.study([made_up.setup("shop", LEVELS, measures=["hr@10"])])
    [_, line] = brief.lines(made_up.results(study, tmp_path, LEVELS), [])
    assert line.endswith("the best mean HR@10 is 0.4000, by BEST.")


def test_figures_are_a_column_wide_with_legible_type_and_their_titles_in_the_caption(tmp_path):
    setups = [made_up.setup(name, ["mine", "best", "weak"]) for name in ("shop", "films")]
    results = made_up.results(made_up.study(setups), tmp_path, LEVELS)
    figures = [item.content for item in items(results) if isinstance(item.content, Figure)]
    assert len(figures) == 7
    for figure in figures:
        texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
        assert round(72 * figure.get_figwidth()) == 241
        assert min(text.get_fontsize() for text in texts) >= 7
        assert figure.get_label().partition(". ")[0] not in {text.get_text() for text in texts}


def test_duplicate_rows_are_counted_in_the_methods_and_warned_of(tmp_path):
    study = made_up.study([made_up.setup("wine", ["mine", "best"], "classify")])
    study.setups[0].protocol["duplicates"] = "apart"
    results = made_up.results(study, tmp_path, LEVELS)
    results.counts["duplicates"] = [3, 4]
    said = "duplicated by on average 3.50 of 20 test rows"
    assert said in methods_of(results) and said in datasets.warnings(results)[-1]


def test_rows_that_are_equal_by_chance_are_counted_in_the_methods_without_a_warning(tmp_path):
    study = made_up.study([made_up.setup("votes", ["mine", "best"], "classify")])
    results = made_up.results(study, tmp_path, LEVELS)
    results.counts["duplicates"] = [19, 20]
    text = methods_of(results)
    assert "equal rows count as separate cases" in text and "19.50 of 20" in text
    assert "Identical rows" not in text and "flatter" not in str(datasets.warnings(results))


def test_a_lower_log_loss_is_the_better_one_everywhere(tmp_path):
    setups = [
        made_up.setup(name, LEVELS, "classify", splits=8, measures=["log_loss"]) for name in "xy"
    ]
    claimed = [{"name": "c", "says": "", "winner": ["weak"], "over": ["mine", "best"]}]
    results = made_up.results(made_up.study(setups, ours="weak", claims=claimed), tmp_path, LEVELS)
    (block,) = scores.table(results).blocks()
    assert [row[0].text for row in block.rows if row[1].bold] == ["WEAK (ours)"]
    assert block.rows[-1][1].text == "+50.0%" and block.rows[-1][1].mark == "*"
    assert claims.judge_all(results)[0][0].finding == "supported"
    assert mean_ranks.rankings(results)[0].ranks.index[0] == "weak"
    best = trials.progress(trials.scored(results))
    assert best.groupby(["dataset", "algorithm"]).best.nunique().max() == 1  # the first is lowest


def test_the_methods_name_a_core_that_is_left_to_the_cut_in_time(tmp_path):
    results = made_up.results(made_up.study([made_up.setup("shop", ["mine"])]), tmp_path, LEVELS)
    (rows := tmp_path / "rows.csv").write_text("user,item\na,x\nb,x\n")
    data, account = RatingsData(path=str(rows), min_per_item=2), Account("shop")
    ratings.prepare(data, {"main": str(rows)}, account, has_core=False)
    results.about["shop"]["account"] = account.lines
    assert "to a core of 1 per user and 2 per item" in methods_of(results)
