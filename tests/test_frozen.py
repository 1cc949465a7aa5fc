"""What knnlab 1.0 promised. tests/released/ holds what it made."""

import inspect
import json
import re
import shutil

import pandas as pd
import pytest
from lab import ROOT, Lab
from release1 import ARCHIVE, RELEASED, init_folder

import knnlab
from knnlab.cli import _parser, main
from knnlab.config.compat.corrections import FAMILIES, LEAK
from knnlab.publish.verify.comparison import compare

INTERFACE = json.loads((RELEASED / "interface.json").read_text())
TARGETS = {"all", "kunn", "kwknn", "extended", "demo", "verify", "archive", "redraw", "reference"}


@pytest.mark.parametrize("name", INTERFACE["signatures"])
def test_exported_names_take_the_same_arguments(name):
    owner, _, method = name.partition(".")
    assert owner in knnlab.__all__
    function = getattr(getattr(knnlab, owner), method) if method else getattr(knnlab, owner)
    now = {n: p for n, p in inspect.signature(function).parameters.items() if n != "self"}
    for position, (argument, kind, *default) in enumerate(INTERFACE["signatures"][name]):
        parameter = now.pop(argument)
        if default:
            assert repr(parameter.default) == default[0]
        if kind == "POSITIONAL_OR_KEYWORD":
            names = [n for n in inspect.signature(function).parameters if n != "self"]
            assert (parameter.kind.name, names[position]) == (kind, argument)
    assert [n for n, p in now.items() if p.default is p.empty and "VAR" not in p.kind.name] == []


@pytest.mark.parametrize("command", INTERFACE["commands"])
def test_commands_keep_their_flags(command):
    actions = _parser()._subparsers._group_actions[0].choices[command]._actions
    flags = {name: action for action in actions for name in action.option_strings}
    then = INTERFACE["commands"][command]
    for name in (name for name in then if name.startswith("-")):
        assert flags[name].choices is None or set(then[name] or [None]) <= set(flags[name].choices)
    required = [action for action in actions if action.required]
    assert len(required) == sum(not name.startswith("-") for name in then)


def assert_same_results(run, released, names):
    """The same files, columns and results, and the same figures but for the two corrections."""
    assert [name for name in names if not (run / name).is_file()] == []
    for name in (name for name in names if name.endswith(".csv")):
        then = list(pd.read_csv(released / name))
        assert list(pd.read_csv(run / name))[: len(then)] == then, name
    outcome = compare(run, released)
    assert (outcome.differences, outcome.not_run) == ([], [])
    assert outcome.near_ties or outcome.not_compared.keys() <= {FAMILIES, LEAK}
    return outcome


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    lab = Lab(init_folder(tmp_path_factory.mktemp("released") / "study"))
    lab.refusal = lab.run("snakemake demo --cores 1 --dry-run", succeeds=False)
    main(["upgrade", str(lab.folder)])
    return lab


def test_a_folder_of_the_release_says_how_to_upgrade_and_then_has_every_target(upgraded):
    assert "knnlab upgrade" in upgraded.refusal and "Traceback" not in upgraded.refusal
    assert set(re.findall(r"^\w+", upgraded.run("snakemake --list-target-rules"), re.M)) >= TARGETS
    assert {"report/kunn", "report/kwknn"} <= upgraded.would_run("--config only=coat,wine,pop,svm")


def test_the_demo_gives_the_released_tables(upgraded):
    upgraded.run("snakemake demo --cores 2")
    names = (RELEASED / "demo/files.txt").read_text().split()
    outcome = assert_same_results(upgraded.folder / "results/demo", RELEASED / "demo", names)
    assert outcome.cells == 2393  # every cell of the released tables but p_holm
    assert [line for line in outcome.new if line.partition(":")[0] in names] == []


@pytest.fixture
def unpacked(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path / "unpacked")
    return Lab(tmp_path / "unpacked")


def results_in(folder):
    files = [*folder.glob("claims.*"), *folder.glob("k*/*"), *folder.glob("extended/*")]
    return sorted(str(path.relative_to(folder)) for path in files)


def test_the_config_of_a_released_archive_gives_its_tables_again(unpacked):
    """Today's rules, in the archive's folder: `verify` then compares with archived/."""
    command = f"snakemake --snakefile {ROOT}/Snakefile --cores 2 --configfile archived/config.yaml"
    unpacked.run(f"{command} -- all extended")
    archived = unpacked.folder / "archived"
    assert_same_results(unpacked.folder / "results", archived, results_in(archived))
    assert " 0 differ." in unpacked.run(f"{command} -- verify")
    assert compare(unpacked.folder / "results", ARCHIVE).differences == []


def test_a_released_archive_redraws(unpacked):
    unpacked.run(f"snakemake redraw --snakefile {ROOT}/Snakefile --cores 2")
    redrawn = unpacked.folder / "results/redrawn"
    assert results_in(redrawn) == results_in(unpacked.folder / "archived")
    assert compare(redrawn, ARCHIVE).text().endswith(" 0 differ.")
