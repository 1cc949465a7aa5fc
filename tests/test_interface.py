"""The names that the latest release documented still work, but for the changelog's breaks."""

import inspect
import json
from pkgutil import resolve_name

import pytest
from lab import RELEASED, ROOT

import knnlab.extend
from knnlab.cli import _parser

INTERFACE = json.loads((RELEASED / "1.2/interface.json").read_text())
BROKEN = {"upgrade", "kunn", "kwknn", "extended", "same_reading"}


def test_the_changelog_names_each_break():
    changelog = (ROOT / "CHANGELOG.md").read_text()
    assert [n for n in BROKEN if f"`{n}" not in changelog and f" {n}`" not in changelog] == []


@pytest.mark.parametrize("name", INTERFACE["signatures"])
def test_exported_names_take_the_same_arguments(name):
    now = dict(inspect.signature(resolve_name(name)).parameters)
    now.pop("self", None)
    in_order = list(now)
    for position, (argument, kind, *default) in enumerate(INTERFACE["signatures"][name]):
        parameter = now.pop(argument)
        if default and argument not in BROKEN:
            assert repr(parameter.default) == default[0]
        if kind == "POSITIONAL_OR_KEYWORD":
            assert (parameter.kind.name, in_order[position]) == (kind, argument)
    assert [n for n, p in now.items() if p.default is p.empty and "VAR" not in p.kind.name] == []


@pytest.mark.parametrize("command", sorted(INTERFACE["commands"].keys() - BROKEN))
def test_commands_keep_their_flags(command):
    actions = _parser()._subparsers._group_actions[0].choices[command]._actions
    flags = {name: action for action in actions for name in action.option_strings or [action.dest]}
    for name, choices in INTERFACE["commands"][command].items():
        assert flags[name].choices is None or set(choices or [None]) <= set(flags[name].choices)
    assert {n for n in flags if flags[n].required} <= INTERFACE["commands"][command].keys()


@pytest.mark.parametrize("section", INTERFACE["keys"])
def test_the_config_keeps_its_keys(section):
    assert set(INTERFACE["keys"][section]) - BROKEN <= resolve_name(section).model_fields.keys()


def test_extensions_keep_their_names():
    assert set(INTERFACE["extend"]) <= set(knnlab.extend.__all__)
