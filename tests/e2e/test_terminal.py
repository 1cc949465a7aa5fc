"""What a run shows, on a workflow whose jobs only print."""

import re

import pytest
from lab import Lab

SNAKEFILE = """
import signal
from knnlab.workflow.terminal import handler

signal.signal(signal.SIGINT, signal.default_int_handler)  # which a background shell would ignore
handler.attach(workflow)
handler.attach(workflow)  # as a module that is used twice does
PRINTS = {
    "prepare": "echo kept 3 rows; echo Warning: few rows",
    "encode": r"printf '\\rLoading:  0%%|  | 0/2\\rLoading: 100%%|##| 2/2\\nencoded\\n'",
    "search": "echo trial 1; echo Warning: few rows; echo m.py:3: RuntimeWarning: overflow",
    "edge": "echo Warning: m{n} on shop is on an edge of its grid: hr@10: k",
    "test": "echo epoch 1; echo Error in test: mine is broken; exit 1",
    "split": "echo half done; exit 139",
}

rule ours:
    output: touch("{step}.{n,[0-9]}")
    log: "results/logs/{step}/shop-0123456789/{n}.log"
    params: prints=lambda wildcards: PRINTS[wildcards.step].format(n=wildcards.n)
    shell: "(: $KNNLAB_LAUNCH; {params.prints}) > {log} 2>&1"

rule later:
    input: "prepare.1"
    output: touch("later")

rule interrupted:
    params: snakemake=os.getpid()
    shell: "kill -INT {params.snakemake}; sleep 1"

rule own:
    shell: "exit 3"
"""
RUN = "KNNLAB_LAUNCH=none snakemake --cores 2 --keep-going prepare.1 search.1 search.2"
SAID = "prepare shop 1:\n  kept 3 rows\n", "Warning: few rows", "RuntimeWarning: overflow"


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    return Lab(tmp_path)


def test_a_pipe_gets_the_account_and_each_warning_once_and_the_full_log_is_on_disk(lab):
    lab.run(RUN)
    assert [lab.printed.count(text) for text in SAID] == [1, 1, 1]
    assert not re.search("trial 1|reason:|\r", lab.printed) and lab.printed.count("\n") < 10
    [log] = re.findall(r"^3 of 3 jobs done in .* log: (.*)\n\Z", lab.printed, re.M)
    assert (lab.folder / log).read_text().count("reason: Missing output") == 3


def test_an_account_leaves_out_a_librarys_progress_bar(lab):
    lab.run(f"{RUN} encode.1")
    assert "encode shop 1:\n  encoded\n" in lab.printed and "Loading" not in lab.printed


def test_the_choices_on_an_edge_get_one_warning_that_names_the_first_three(lab):
    lab.run(f"{RUN} edge.5 edge.4 edge.3 edge.2 edge.1")
    assert lab.printed.count("on an edge") == 1
    assert "for m1 on shop, m2 on shop, m3 on shop and 2 more." in lab.printed


def test_an_error_is_shown_once_and_that_of_a_users_rule_as_snakemake_words_it(lab):
    output = lab.run(f"{RUN} test.1 test.2 split.1 own", succeeds=False)
    assert output.count("Error in test: mine is broken\n  Its log: results/logs/test/") == 1
    assert output.count("Error: split shop 1 ended abruptly.\n  half done\n") == 1
    assert re.findall(r"Error in rule (\w+)", output) == ["own"]
    assert not re.search("epoch 1|KNNLAB_LAUNCH|Exiting because|At least one", output)
    assert output.splitlines()[-1].startswith("The run failed, with 3 of 7 jobs done")


@pytest.mark.parametrize(
    ("target", "is_stopped"), [("later --until ours", False), ("interrupted", True)]
)
def test_only_an_interrupted_run_is_called_stopped(lab, target, is_stopped):
    lab.run(f"KNNLAB_LAUNCH=none snakemake --cores 1 {target} || true")
    assert "jobs done" in lab.printed and ("was stopped" in lab.printed) == is_stopped


def test_a_target_that_cannot_be_planned_gets_its_error_and_no_summary(lab):
    output = lab.run("snakemake --cores 1 unknown", succeeds=False)
    assert "No rule to produce unknown" in output and not re.search("Nothing|jobs done", output)


def test_a_dry_run_and_a_verbose_one_say_why_a_job_runs(lab):
    assert "reason: Missing output" in lab.run(f"{RUN} --dry-run")
    lab.run(f"{RUN} --verbose")
    assert "reason: Missing output" in lab.printed and SAID[0] in lab.printed


@pytest.mark.parametrize(("option", "has_bar"), [("", True), ("--quiet progress", False)])
def test_a_terminal_gets_a_bar_that_names_what_runs(lab, option, has_bar):
    command = f"stty cols 120 rows 40; {RUN} {option}"
    lab.run(f"""python -c 'import pty; pty.spawn(["sh", "-c", "{command}"])' < /dev/null""")
    assert bool(re.search(r"\| \d/3 jobs, .* left .*search shop", lab.printed)) == has_bar
    assert "3 of 3 jobs done" in lab.printed and "Warning: few rows" in lab.printed
