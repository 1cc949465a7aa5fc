"""The libraries' models that config.yaml offers, as planning sees them."""

import pytest
from lab import ROOT

from knnlab.workflow.plan import MAIN, make_plans

OFFERED = ["ials", "slim", "multvae", "lightgcn", "sasrec", "bert4rec"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_they_join_no_study_unasked():
    studies = make_plans({}, ROOT)[MAIN].studies
    adapted = {
        name
        for name, study in studies.items()
        for setup in study.setups
        for entrant in setup.entrants.values()
        if entrant.model.startswith(("irspack:", "recbole:", "rectools:"))
    }
    assert adapted == {"libraries"}
    assert studies["transformer"].setups[0].entrants["sasrec"].model == "examples/sasrec.py:SASRec"


@pytest.mark.parametrize("search", ["grid", "tpe"])
def test_their_names_suffice_under_any_search_and_planning_builds_nothing(search, tmp_path):
    study = {"datasets": ["movielens_100k"], "algorithms": OFFERED, "search": {"kind": search}}
    plan = make_plans({"studies": {"mine": study}}, ROOT)[MAIN]
    plan.records("mine")
    assert {fit.algorithm for fit in plan.work.fit.values() if fit.environment} == {*OFFERED}
    assert not list(tmp_path.glob(".snakemake/knnlab/environments/*"))
