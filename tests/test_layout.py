"""Rules of the source's layout that import-linter does not hold."""

import ast
import re
import sys
import tomllib
from collections import defaultdict
from importlib.metadata import packages_distributions

from lab import ROOT

import knnlab.extend
from knnlab.core.built_in import RECOMMENDERS

SOURCE = sorted([*ROOT.glob("src/**/*.py"), *ROOT.glob("studies/*/*.py")])
# Each runs in its library's environment, and defines the same names as the others.
ADAPTERS = {*ROOT.glob("src/knnlab/libraries/*.py")}
RULES = [ROOT / "Snakefile", *ROOT.glob("workflow/**/*.smk")]


def test_no_folder_has_more_than_20_modules():
    folders = [path.parent for path in SOURCE]
    assert max(map(folders.count, folders)) <= 20


def test_a_types_name_has_one_meaning():
    places = defaultdict(list)
    for path in {*SOURCE} - ADAPTERS:
        for name in re.findall(
            r"^(?:class |(?=\w+(?:: TypeAlias)? = ))([A-Z]+[a-z]\w*)", path.read_text(), re.M
        ):
            places[name].append(path.name)
    assert len(places) > 150
    assert {name: found for name, found in places.items() if found[1:]} == {}


def test_no_source_compares_with_a_studys_name():
    studies = {path.parent.name for path in ROOT.glob("studies/*/study.yaml")} - {
        "baskets"
    }  # a layout too
    for path in ROOT.glob("src/**/*.py"):
        tests = [n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.Compare)]
        texts = {n.value for test in tests for n in ast.walk(test) if isinstance(n, ast.Constant)}
        assert not texts & studies, path


def test_snakemakes_internals_are_used_in_one_file():
    used = {
        (path.name, name)
        for path in [*SOURCE, *RULES]
        if path.name != "internals.py"
        for name in re.findall(r"(?<![\w./])workflow\.(\w+)", path.read_text())
    }
    assert used == {("common.smk", "current_basedir")}  # which finds the source, and so that file


def test_extend_exports_what_its_page_describes():
    page = (ROOT / "docs/reference/extending.md").read_text()
    assert [name for name in knnlab.extend.__all__ if f"`{name}" not in page] == []


def test_every_library_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", line)[0].lower() for line in project["dependencies"]}
    text = "\n".join(path.read_text() for path in {*ROOT.glob("src/**/*.py")} - ADAPTERS)
    imported = set(
        re.findall(r"^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)[\w.]* import )", text, re.M)
    )
    outside = {a or b for a, b in imported} - {"knnlab", *sys.stdlib_module_names}
    providers = packages_distributions() | {"pydantic_core": ["pydantic"]}  # which pins it
    extra = [re.match(r"[\w-]+", line)[0] for line in project["optional-dependencies"]["encoders"]]
    outside -= {name.replace("-", "_") for name in extra}  # which need not be installed
    named = {m: {p.lower().replace("_", "-") for p in providers[m]} for m in outside}
    assert [module for module, own in named.items() if not own & declared] == []


def test_the_benchmarks_import_names_that_exist():
    for path in (ROOT / "benchmarks").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("knnlab"):
                exec(ast.unparse(node), {})


def test_no_test_module_imports_another():
    for path in ROOT.glob("tests/**/*.py"):
        assert not re.search(r"^\s*(from|import) test_", path.read_text(), re.M), path


def test_every_model_in_the_table_is_exported():
    for _, name in RECOMMENDERS.values():
        assert name in knnlab.__all__ and getattr(knnlab, name).__name__ == name
