import made_up
import pytest

from knnlab.report.page import _below_popularity

LEVELS = {"good": 0.3, "poor": 0.1, "level": 0.1999, "hits": 0.2, "dice": 0.01}
OURS = {"hits": "Popularity", "dice": "Random"}


def study_of(models, **changes):
    entrants = {name: {"model": models.get(name, "mine.py:Mine"), "grid": [{}]} for name in LEVELS}
    return made_up.study([made_up.setup("shop", LEVELS, entrants=entrants, **changes)])


@pytest.mark.parametrize("popularity", ["Popularity", "knnlab.Popularity"])
def test_only_a_model_that_is_significantly_below_draws_a_warning(popularity, tmp_path):
    results = made_up.results(study_of(OURS | {"hits": popularity}), tmp_path, LEVELS)
    (line,) = _below_popularity(results)
    assert line.startswith("POOR on Shop: it is significantly below popularity in HR@10 (−.1000,")


def test_one_run_of_a_seeded_model_is_enough(tmp_path):
    seeds = {"poor": "varied"}
    results = made_up.results(study_of(OURS, splits=1), tmp_path, LEVELS, seeds=seeds)
    (line,) = _below_popularity(results)
    assert "its one run is significantly below" in line


def test_there_is_none_without_results_of_our_popularity(tmp_path):
    namesake = study_of({"hits": "mine.py:Popularity"})
    assert _below_popularity(made_up.results(namesake, tmp_path / "a", LEVELS)) == []
    absent = made_up.results(study_of(OURS), tmp_path / "b", LEVELS, too_large=[("shop", "hits")])
    assert _below_popularity(absent) == []


def test_the_page_shows_it(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "matplotlib.figure.Figure.savefig", lambda self, path, **_: path.write_bytes(b"figure")
    )
    page = (made_up.written(study_of(OURS), tmp_path, LEVELS) / "report.html").read_text()
    assert "<li>POOR on Shop: it is significantly below popularity" in page
