"""Runs a step with this copy of knnlab, in a Python that has another copy or none.

PYTHONPATH cannot do that: Snakemake removes it from the environment of conda jobs.
"""

import importlib
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[3])
    server = importlib.import_module("knnlab.workflow.runner.fork_server")
    sys.path[0] = str(Path.cwd())  # so that the libraries beside knnlab hide none of this Python's
    if sys.argv[1] == server.SERVE:
        server.serve(sys.argv[2])  # returns only in a fork, which has a job's arguments
    else:
        server.hand_over()
    runpy.run_module("knnlab.workflow.runner", run_name="__main__")
