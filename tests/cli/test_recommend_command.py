import csv
from pathlib import Path

import pandas as pd
import pytest

import knnlab
from knnlab import KUNN, UserKNN, recommend_for
from knnlab.cli import main, showing
from knnlab.core.errors import InputError
from knnlab.serve.recommendations import Recommendation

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

    def command(arguments, start="recommend r.csv"):
        main([*start.split(), *arguments.split()])
        return capsys.readouterr()

    return command


def test_explained_recommendations_leave_out_whatever_was_rated(run):
    out, err = run("--user ann -n 3 --explain --names names.csv")
    assert out.splitlines()[1].startswith("   1. Bond & <b> [007]")
    assert "because you liked jam 55%, Tea 45%" in out
    assert "gin" not in out
    assert "oat" in out.splitlines()[-1] and "popular" in out.splitlines()[-1]
    assert "read 11 rows" in err and "9 preferences (rated 4 or more" in err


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
        ("--user zed --output names.csv --force", "no user"),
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
    with pytest.raises(InputError, match="row 2, column 'rating': 'good' is not a number"):
        recommend_for(frame.assign(rating=[4, "good", 5, 5, 5]))


@pytest.mark.parametrize("model", ["kunn", "learned"])
def test_a_saved_model_answers_as_the_file_does(run, model):
    fitting = f"--model {model} --names names.csv"
    assert "9 preferences" in run(f"{fitting} --output shop", "fit r.csv").err
    for command, question in ("recommend", "--all-users --explain"), ("similar", "--all-items"):
        expected = run(f"{question} {fitting}", f"{command} r.csv").out
        assert "Tea [tea]" in expected
        assert run(question, f"{command} shop").out == expected


def test_a_saved_model_serves_someone_new_as_python_does(run):
    frame = pd.DataFrame({"user": [1, 1, 2, 2, 2], "item": [5.0, 70, 5, 70, 600]})
    knnlab.fit(frame).save("m.knnlab")
    run("--items 5 --exclude 70 --output out.csv", "recommend m.knnlab")
    [score] = knnlab.fit(frame).recommend(items=[5], exclude=[70]).score
    assert Path("out.csv").read_text().splitlines()[1:] == [f",1,600,{score:.6g},model"]


def test_allow_and_exclude_bind_popular_items_too(run):
    out, err = run("--user di --allow jam,oat,007,gin,new --exclude 007")
    assert [line.split()[1] for line in out.splitlines()[1:]] == ["jam", "oat"]
    assert "--allow names 1 that the data lacks, such as 'new'" in err


def test_similar_items_as_csv(run):
    run("--item =cake --model item_based --param normalize=false --output s.csv", "similar r.csv")
    assert Path("s.csv").read_text() == "item,rank,similar,score\n'=cake,1,tea,0.57735\n"
    assert "nothing like oat" in run("--item oat", "similar r.csv").out


def test_tuning_reports_beside_popularity_and_is_saved(run):
    err = run("--model ease --tune --output m.knnlab", "fit r.csv").err
    assert "for popularity" in err
    assert f"fitting {knnlab.load('m.knnlab').model!r}" in err


def test_the_readers_settings_are_flags(run):
    Path("lists.txt").write_text("ann tea\nbo tea jam\n")
    assert "1. jam" in run("--layout lists --user ann", "recommend lists.txt").out
    Path("two.csv").write_text("item,english,french\njam,Jam,Confiture\n")
    assert "Confiture [jam]" in run("--user cy --names two.csv --name-column french").out
    assert "oat" not in run("--ignore-lines 12 --user ann").out


def test_negative_shares_are_shown_apart_with_their_meaning(capsys):
    because = {"tea": 1.0, "jam": 0.4, "oat": -0.001, "rye": -0.1, "gin": -0.299}
    showing.print_recommendations(
        pd.DataFrame([Recommendation("ann", 1, "cake", 0.5, "model", because)]), {}
    )
    assert capsys.readouterr().out.splitlines()[2:] == [
        "      because you liked tea 100%, jam 40%",
        "      although you liked gin -30%, rye -10% and 1 more",
        showing.NEGATIVE_SHARES,
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit r.csv --output r.csv", "would overwrite"),
        ("fit r.csv --output nowhere/m.knnlab", "folder that exists"),
        ("fit r.csv --output m.knnlab --model own.py:Own", "Own cannot be saved"),
        ("fit r.csv --output m.knnlab --study results/x --tune", "leave out --model and --tune"),
        ("fit m.knnlab --output other.knnlab", "is a saved model"),
        ("recommend m.knnlab --user ann --like-from 0", "--like-from cannot apply"),
        ("recommend m.knnlab --user ann --param k_users=1", "--param cannot apply"),
        ("recommend m.knnlab --user ann --output m.knnlab", "would overwrite"),
        ("recommend cut --user ann", "cut short"),
        ("recommend empty.knnlab --user ann", "not a model saved by knnlab"),
        ("similar m.knnlab --item cake", "no item 'cake'"),
        ("similar r.csv --item tea --model pop --output names.csv --force", "Popularity"),
    ],
)
def test_mistakes_with_saved_models_lose_nothing(run, command, message):
    run("--output m.knnlab", "fit r.csv")
    Path("own.py").write_text("class Own:\n    fit = scores = print\n")
    Path("cut").write_bytes(Path("m.knnlab").read_bytes()[:900])
    Path("empty.knnlab").touch()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(SystemExit, match=message):
        run("", command)
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before
