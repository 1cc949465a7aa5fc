"""Each use of Snakemake's internals, on a workflow of two rules."""

import pytest
from lab import Lab

SNAKEFILE = """
from knnlab.workflow.runner import internals

print("main", internals.main_folder(workflow).name, "here", workflow.current_basedir)


def job(wildcards):
    return "job"


job.recipe = lambda wildcards: f"recipe of {wildcards.n}"


def is_intact(first, recipe, inputs):
    print("asked", first, recipe, inputs)
    return first != config.get("broken")


rule make:
    input: "Snakefile", lambda wildcards: ["inner/rules.smk"]
    output: "{n}.txt"
    params: job=job
    shell: "touch {output}"


rule all:
    input: "1.txt", "2.txt"


internals.force_unless(workflow, is_intact)


onstart:
    had_limit = workflow.scheduler.job_rate_limiter is not None
    internals.lift_rate_limit(workflow)
    print("limit", had_limit, workflow.scheduler.job_rate_limiter)
    print("jobs", internals.jobs_in_this_python(workflow))
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("internals") / "top")
    (lab.folder / "inner").mkdir(parents=True)
    (lab.folder / "inner/rules.smk").write_text(SNAKEFILE)
    thin = 'include: "inner/rules.smk"\nworkflow.default_target = "all"\n'
    (lab.folder / "Snakefile").write_text(thin)
    lab.output = lab.run("snakemake --cores 1")
    return lab


def test_the_main_folder_and_the_included_one_are_told_apart(lab):
    assert f"main top here {lab.folder}/inner\n" in lab.output


def test_a_folders_snakefile_sets_the_default_target(lab):
    assert sorted(path.name for path in lab.folder.glob("*.txt")) == ["1.txt", "2.txt"]


def test_a_job_that_is_not_intact_is_forced_and_no_other(lab):
    assert "asked 2.txt recipe of 2 ['Snakefile', ['inner/rules.smk']]" in lab.output
    assert "Nothing to be done" in lab.run("snakemake --cores 1 --dry-run")
    output = lab.run("snakemake --cores 1 --dry-run --config broken=2.txt")
    assert "output: 2.txt" in output and "output: 1.txt" not in output


MODULE = """
from knnlab.workflow.runner import internals

def asked(wildcards):
    print("module", IS_MODULE, "will run", internals.will_run(workflow))
    return []

rule first:
    input: asked

IS_MODULE = internals.is_module(workflow)
internals.yield_default_target(workflow)
"""
USER = 'module ours:\n    snakefile: "ours.smk"\nuse rule * from ours\n'


def test_a_module_knows_whether_jobs_will_run_and_leaves_the_default_to_its_user(tmp_path):
    (tmp_path / "ours.smk").write_text(MODULE)
    (tmp_path / "Snakefile").write_text(USER)
    lab = Lab(tmp_path)
    assert "module True will run True" in lab.run("snakemake --cores 1")
    assert "module False will run False" in lab.run("snakemake -s ours.smk --cores 1 --dry-run")
    (tmp_path / "Snakefile").write_text(USER + 'rule own:\n    shell: "echo own rule"\n')
    assert "own rule" in lab.run("snakemake --cores 1")


def test_a_local_run_has_no_rate_limit(lab):
    assert "limit True None" in lab.output


def test_jobs_are_counted_unless_they_have_environments_of_their_own(lab):
    assert "jobs 3" in lab.output
    assert "jobs 0" in lab.run("snakemake --cores 1 --forceall --sdm env-modules")
