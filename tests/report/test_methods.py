"""The methods say what was done, once, and nothing that was not."""

import json

import made_up
import pytest

from knnlab.evaluate import protocols
from knnlab.report import methods

LEVELS = {"a": 0.2, "b": 0.1}


def results_of(folder, *setups, **changes):
    return made_up.results(made_up.study(list(setups), **changes), folder, LEVELS)


def text_of(results, versions=None):
    return "\n".join(methods.paragraphs(results, "1", versions or {}))


def test_a_study_that_tunes_nothing_does_not_speak_of_tuning(tmp_path):
    setups = [made_up.setup(name, "ab", "classify", grid={}) for name in "xy"]
    text = text_of(results_of(tmp_path, *setups))
    assert "No parameter is tuned." in text and "chosen" not in text and "validation" not in text
    assert text.count("Identical rows") == 1 and "We report accuracy." in text


def test_early_stopping_and_seeds_name_their_models(tmp_path):
    results = results_of(tmp_path, made_up.setup("shop", "ab", seeds=2))
    assert "early stopping" not in text_of(results) and "different seeds" not in text_of(results)
    results.grid["chosen"] = results.grid.algorithm.map({"a": json.dumps({"epochs": 3}), "b": "{}"})
    results.lists.loc[results.lists.algorithm == "b", "run"] = 2
    text = text_of(results)
    assert "early stopping for A:" in text and "(epochs)" in text
    assert "We fit B with 2 different seeds on each split." in text


def test_only_the_libraries_that_a_paper_names_are_named(tmp_path):
    versions = {"python": "3", "numpy": "2", "optuna": "5", "mpmath": "1", "torch": "2.1+cpu"}
    text = text_of(results_of(tmp_path, made_up.setup("shop", "ab")), versions)
    assert "with Python 3, NumPy 2 and PyTorch 2.1." in text


def test_labels_with_commas_stay_apart(tmp_path):
    results = results_of(tmp_path, made_up.setup("shop", "ab"), labels={"a": "K, tuned", "b": "K"})
    assert text_of(results).startswith("On Shop, we compare K, tuned; and K.")


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"has_validation": True}, "the given validation data"),
        ({"has_order": True}, "the latest 20%"),
        ({"has_order": False}, "a random 20%"),
        (None, "holds no test data"),
    ],
)
def test_a_given_split_is_described_as_the_data_made_it(tmp_path, facts, said):
    protocol = protocols.build({"kind": "given"}).model_dump(mode="json")
    results = results_of(tmp_path, made_up.setup("shop", "ab", protocol=protocol))
    results.about["shop"]["facts"] = facts
    assert said in text_of(results) and "where there is one" not in text_of(results)
