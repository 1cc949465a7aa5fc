"""The adaptive models in the user's ids: the term for popularity, saving and updating."""

import json

import pandas as pd
import pytest
import served

import knnlab
from knnlab.cli import main

# Nobody who has one of the shop's items has the island's, so no link joins the two.
ISLAND = pd.DataFrame({"user": [1, 1, 2], "item": ["oar", "net", "oar"], "rating": 5})
RATINGS = pd.concat([served.generated_ratings(300), ISLAND])


@pytest.fixture(scope="module", params=served.ADAPTIVE, ids=lambda model: type(model).__name__)
def fitted(request):
    return knnlab.fit(RATINGS, request.param, ordered=True, quiet=True)


@pytest.mark.parametrize("who", [{"users": 2}, {"items": ["oar"]}])
def test_an_item_without_a_link_is_there_for_its_popularity(fitted, who):
    lists = fitted.recommend(**who, n=30, explain=True).set_index("item")
    assert "starting formula" not in fitted.account
    assert lists.basis["net"] == "model" and list(lists.because["net"]) == ["oar", "(popularity)"]
    assert sum(lists.because["net"].values()) == pytest.approx(1)
    others = lists.drop("net")
    assert len(others) == 24 and set(others.basis) == {"popular"}
    assert others.because.tolist() == [{"(popularity)": 1}] * 24
    counts = RATINGS[RATINGS.rating >= 4].item.value_counts()
    assert counts[others.index].is_monotonic_decreasing


def test_files_and_the_screen_show_the_term_for_what_it_is(fitted, tmp_path, capsys):
    for ending in "csv", "jsonl", "parquet":
        fitted.recommend(2, n=25, explain=True, output=tmp_path / f"lists.{ending}")
    assert "(popularity) 100.0%" in (tmp_path / "lists.csv").read_text()
    rows = map(json.loads, (tmp_path / "lists.jsonl").read_text().splitlines())
    for table in pd.DataFrame(rows), pd.read_parquet(tmp_path / "lists.parquet"):
        assert [part["item"] for part in table.set_index("item").because["net"]] == ["oar", None]
    fitted.save(tmp_path / "m.knnlab")
    main(["recommend", str(tmp_path / "m.knnlab"), "--user", "1001", "--explain"])
    shown = capsys.readouterr().out
    assert "its popularity adds" in shown and "(popularity)" not in shown


def test_an_update_gives_what_a_fresh_fit_would(fitted, tmp_path):
    more = pd.DataFrame({"user": [7, 7], "item": ["sku-20", "sku-05"], "rating": 5})
    fitted.save(tmp_path / "m")
    updated = knnlab.load(tmp_path / "m").update(more, quiet=True)
    fresh = knnlab.fit(pd.concat([RATINGS, more]), fitted.model, ordered=True, quiet=True)
    assert served.answers(updated) == served.answers(fresh) != served.answers(fitted)


def test_the_account_says_when_there_is_too_little_to_learn_from():
    fitted = knnlab.fit(served.generated_ratings(), "adaptive", quiet=True)
    assert "AdaptiveKNN keeps its starting formula" in fitted.account
