import csv
from pathlib import Path

import pandas as pd
import pytest

from knnlab import KUNN, UserKNN, recommend_for
from knnlab.cli import main
from knnlab.errors import InputError

RATINGS = """user,item,rating
ann,tea,5
ann,jam,4.5
ann,gin,1
bo,tea,5
bo,jam,5
bo,007,4
bo,gin,5
cy,tea,4
cy,=cake,5
di,gin,2
ed,oat,5
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("r.csv").write_text(RATINGS)
    Path("names.csv").write_text("item,title\n007,Bond & <b>\ntea,Tea\n")

    def command(arguments):
        main(["recommend", "r.csv", *arguments.split()])
        return capsys.readouterr()

    return command


def test_explained_recommendations_leave_out_whatever_was_rated(run):
    out, err = run("--user ann -n 3 --explain --names names.csv")
    assert out.splitlines()[1].startswith("   1. Bond & <b> [007]")
    assert "because you liked jam 55%, Tea 45%" in out
    assert "gin" not in out
    assert "oat" in out.splitlines()[-1] and "popular" in out.splitlines()[-1]
    assert "read 11 rows" in err and "9 preferences, 2 dislikes" in err


def test_a_user_without_preferences_gets_popular_items_marked_as_such(run):
    assert run("--user di -n 1").out.splitlines()[1] == "   1. tea  popular (not personal)"


def test_someone_who_is_not_in_the_data(run):
    assert "1. tea" in run("--items =cake -n 1 --model item_based --param k=3").out


def test_output_is_csv_that_stays_text(run):
    run("--all-users -n 2 --explain --output out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert list(rows[0]) == ["user", "rank", "item", "score", "basis", "because"]
    assert [row["item"] for row in rows if row["user"] == "ann"] == ["007", "'=cake"]
    assert len(rows) == 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--user zed", "no user 'zed'"),
        ("--items tea,7", "no item '7'"),
        ("--user ann -n 0", "at least 1"),
        ("--user ann --model kun", "'kunn'"),
        ("--user ann --param k_user=3", "'k_users'"),
        ("--user ann --param k_users", "NAME=VALUE"),
        ("--user ann --model wrmf --explain", "cannot explain"),
        ("--user ann --like-from 9", "--like-from is 9"),
        ("--user ann --output r.csv", "would overwrite"),
        ("--user zed --output names.csv", "no user"),
        ("--user ann --names nothing.csv", "nothing.csv cannot be read"),
    ],
)
def test_mistakes_get_a_message_and_lose_nothing(run, arguments, message):
    with pytest.raises(SystemExit, match=message):
        run(arguments)
    assert Path("r.csv").read_text() == RATINGS
    assert Path("names.csv").read_text().startswith("item,title")


def test_a_dataframe_comes_back_in_its_own_ids():
    frame = pd.DataFrame(
        {"userId": [10, 10, 20, 20, 20], "movieId": [5, 70, 5, 70, 600]}, index=list("abcde")
    )
    result = recommend_for(frame, 10, model=UserKNN(1), explain=True, names={600: "Heat"})
    assert result.to_dict("records") == [
        {
            "user": 10,
            "rank": 1,
            "item": 600,
            "name": "Heat",
            "score": 1,
            "basis": "model",
            "because": {5: 0.5, 70: 0.5},
        }
    ]
    expected = KUNN().fit([[1, 1, 0], [1, 1, 1], [0, 0, 1]]).scores([2])[0, :2]
    assert recommend_for(frame, items=[600]).score.tolist() == pytest.approx(expected)
    with pytest.raises(InputError, match="row 2, column 'rating': the value is missing"):
        recommend_for(frame.assign(rating=[4, None, 5, 5, 5]))
