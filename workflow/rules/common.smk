# Check the config, and define how a rule finds its job and calls its step.

import atexit
import gc
import os
import sys
from functools import cache
from pathlib import Path

# Imports and planning make many objects and little garbage, so searching them is wasted time.
gc.freeze()
gc.set_threshold(100_000)
atexit.register(gc.freeze)

HOME = Path(str(workflow.current_basedir)).parents[1]
# A checkout or an unpacked archive runs its own source, whichever knnlab is installed.
if (HOME / "src/knnlab").is_dir():
    sys.path.insert(0, str(HOME / "src"))

from knnlab.core.errors import InputError
from knnlab.workflow.plan import DEMO, MAIN, REDRAWN, make_plans
from knnlab.workflow.runner import fork_server, internals, launch, lock, requests, seals
from knnlab.workflow.runner.digests import Digests, of_value
from knnlab.workflow.terminal import handler

# Jobs use this Python whether or not its environment is activated. Paths reach them through
# variables, because a path in a rule's command would rerun everything after a move.
os.environ.update(
    PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]),
    KNNLAB_ENVS=str(HOME / "envs"),
    KNNLAB_LAUNCH=launch.__file__,
)

digests = Digests(Path(".snakemake/knnlab/digests.json"))
atexit.register(digests.save)
try:
    plans = make_plans(config, HOME, digests)
except InputError as error:
    sys.exit(f"Error in the config: {error}")

handler.attach(workflow)

IS_MODULE = internals.is_module(workflow)
# Snakemake would read a {x} in the name of a folder as a wildcard.
ENVIRONMENT = str(HOME / "envs/environment.yaml").replace("{", "{{").replace("}", "}}")
STEP = (
    'NUMBA_NUM_THREADS={threads} PYTHONHASHSEED=0 python "$KNNLAB_LAUNCH" {params.job:q} {log:q}'
    " > {log:q} 2>&1"
)


wildcard_constraints:
    out=f"{MAIN}|{DEMO}",  # the root of a run that computes


@cache
def take_lock():
    try:
        lock.acquire(MAIN)
    except InputError as error:
        stop(f"Error: {error}")


def stop(message):
    """With the message alone. Snakemake would wrap it in a traceback."""
    print(message, file=sys.stderr, flush=True)
    os._exit(1)


def refusing(function):
    """An input function that stops at a mistake in the config."""

    def checked(wildcards):
        try:
            if IS_MODULE and internals.will_run(workflow):  # and our `onstart` is never called
                take_lock()
            return function(wildcards)
        except InputError as error:
            stop(f"Error in the config: {error}")

    return checked


class Job:
    """A rule's view of its planned job, which `find` gives for the rule's wildcards."""

    def __init__(self, find):
        self.find = refusing(find)

    def __call__(self, field):
        """The input files in this field of the job."""
        return lambda wildcards: getattr(self.find(wildcards), field) or []

    def sized(self, least, per_megabyte):
        """A resource that grows with the files of the job's dataset."""
        return lambda wildcards: int(least + per_megabyte * self.find(wildcards).megabytes)

    def step(self, name, *fields):
        """The step, and the settings that it is given. A change to one of them reruns it."""

        def settings(wildcards):
            return {field: getattr(self.find(wildcards), field) for field in fields}

        return step(name, settings, lambda wildcards: self.find(wildcards).watch)


def planned(kind):
    """The jobs of one kind, such as `fit`, by the wildcard of that name."""
    return Job(lambda wildcards: plans[wildcards.out].job(kind, wildcards[kind]))


def step(name, settings=lambda wildcards: {}, watch=lambda wildcards: []):
    """The parameter that hands a job to the runner. `watch` gives the user's files behind it."""

    def recipe(wildcards):
        return of_value([name, settings(wildcards), watch(wildcards)], 24)

    def request(wildcards, input, output):
        files = requests.named(input.items()), requests.named(output.items())
        given = recipe(wildcards), settings(wildcards), watch(wildcards)
        return requests.Request(name, *given, *files).saved()

    request.recipe = recipe
    return request


CAPTIONS = {".csv": ("table", "Tables"), ".png": ("figure", "Figures"), ".html": ("page", "Pages")}


def shown(files):
    """The files, with captions for `snakemake --report`."""
    for file in files:
        caption, category = CAPTIONS.get(Path(file).suffix, (None, None))
        yield report(file, f"../captions/{caption}.rst", category) if caption else file


onstart:
    take_lock()
    internals.lift_rate_limit(workflow)
    if internals.jobs_in_this_python(workflow) >= fork_server.LEAST_JOBS:
        fork_server.start(launch.__file__)
