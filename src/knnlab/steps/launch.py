"""Runs a step with this copy of knnlab, in a Python that has another copy or none.

PYTHONPATH cannot do that: Snakemake removes it from the environment of conda jobs.
"""

import importlib
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[2])
    warm = importlib.import_module("knnlab.steps.warm")
    sys.path[0] = str(Path.cwd())  # so that the libraries beside knnlab hide none of this Python's
    if sys.argv[1] == warm.SERVE:
        warm.serve(sys.argv[2])  # returns only in a fork, which has a job's arguments
    else:
        warm.hand_over()
    runpy.run_module("knnlab.steps", run_name="__main__")
