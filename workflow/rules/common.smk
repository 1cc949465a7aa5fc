# Check the config, and define how a rule calls its step.

import os
import sys
from pathlib import Path

# A checkout or an unpacked archive runs its own source, whichever knnlab is installed.
SOURCE = Path(workflow.basedir, "src")
if (SOURCE / "knnlab").is_dir():
    sys.path.insert(0, str(SOURCE))

from knnlab import launch
from knnlab.errors import InputError
from knnlab.workflow import lock
from knnlab.workflow.jobs import data as data_jobs
from knnlab.workflow.jobs import kunn as kunn_jobs
from knnlab.workflow.jobs import kwknn as kwknn_jobs
from knnlab.workflow.jobs import report as report_jobs
from knnlab.workflow.jobs.common import describe
from knnlab.workflow.plan import DEMO, MAIN, REDRAWN, TABLES, make_plans, redrawn

# Jobs use this Python whether or not its environment is activated. Paths reach them through
# variables, because a path in a rule's command would rerun everything after a move.
os.environ.update(
    PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]),
    KNNLAB_ENVS=str(Path(workflow.basedir, "envs")),
    KNNLAB_LAUNCH=launch.__file__,
)

try:
    plans = make_plans(config)
except InputError as error:
    sys.exit(f"Error in the config: {error}")

ROOT = "{root}"
ENVIRONMENT = "../../envs/environment.yaml"
STEP = (
    'NUMBA_NUM_THREADS={threads} PYTHONHASHSEED=0 python "$KNNLAB_LAUNCH" {params.job:q}'
    " --log {log:q} --input {input:q} --output {output:q} 2>&1 | tee {log:q}"
)


wildcard_constraints:
    # `out` is the root of a run that computes, and `root` of one that may only draw.
    out=f"{MAIN}|{DEMO}",
    root=f"{MAIN}|{DEMO}|{REDRAWN}",
    dataset="[^/]+",
    setup="[^/]+",
    algorithm="[^/]+",
    method="[^/]+",
    split=r"\d+",
    first=r"\d+",
    last=r"\d+",


def planned(function):
    """A function of a run's plan and a job's wildcards, as Snakemake can call it."""
    return lambda wildcards: function(
        plans[wildcards.get("out") or wildcards.get("root", MAIN)], wildcards
    )


def step(name, arguments=lambda plan, wildcards: {}):
    """A step's arguments and a hash of its code: a change to either reruns the job."""
    return planned(lambda plan, wildcards: describe(name, arguments(plan, wildcards)))


def tables(part):
    """The files of a part's tables, and the form in which the page takes them."""
    stems = [f"{ROOT}/{name}" for name in TABLES[part]]
    data = [report(f"{stem}.csv", "../captions/table.rst", "Tables") for stem in stems]
    shown = [f"{stem}.{suffix}" for stem in stems for suffix in ("md", "tex")]
    return [*data, *shown, f"{ROOT}/work/{part}_tables.json"]


def figure(name, caption):
    """The files of a figure."""
    stem = f"{ROOT}/{name}"
    return [report(f"{stem}.png", f"../captions/{caption}.rst", "Figures"), f"{stem}.pdf"]


onstart:
    try:
        lock.acquire(MAIN)
    except InputError as error:
        sys.exit(f"Error: {error}")
