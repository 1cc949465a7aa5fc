import os
import shutil
import subprocess
import sys
import time

import pytest

from knnlab.workflow.runner import fork_server, launch


def test_a_step_takes_knnlab_from_around_the_launcher_and_no_other_library(tmp_path):
    steps = tmp_path / "site/knnlab/workflow/runner"
    steps.mkdir(parents=True)
    (steps.parents[1] / "__init__.py").touch()
    (steps / "__main__.py").write_text("import yaml; print('this copy', yaml.safe_load('1'))")
    (tmp_path / "site/yaml.py").write_text("raise SystemExit('the wrong library')")
    shutil.copy(fork_server.__file__, steps)
    command = [sys.executable, shutil.copy(launch.__file__, steps), "request"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "this copy 1\n"


STEP = """
import os, sys, time
print("pandas" in sys.modules, os.environ["WORD"], flush=True)
if sys.argv[1] == "crash":
    os.abort()
time.sleep(600 * (sys.argv[1] == "wait"))
sys.exit(3)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux")
def test_a_forked_job_behaves_as_its_own_process(tmp_path):
    steps = tmp_path / "knnlab/workflow/runner"
    steps.mkdir(parents=True)
    (steps.parents[1] / "__init__.py").touch()
    (steps / "__main__.py").write_text(STEP)
    shutil.copy(fork_server.__file__, steps)
    launcher, address = [sys.executable, shutil.copy(launch.__file__, steps)], tmp_path / "s/s"
    address.parent.mkdir()

    def job(what, threads="1"):
        variables = {fork_server.ADDRESS: str(address), "NUMBA_NUM_THREADS": threads, "WORD": what}
        started = subprocess.Popen(
            [*launcher, what], env=os.environ | variables, stdout=subprocess.PIPE, text=True
        )
        return started, started.stdout.readline().split()

    with subprocess.Popen([*launcher, fork_server.SERVE, address], stdin=subprocess.PIPE) as server:
        while not address.exists():
            assert server.poll() is None
            time.sleep(0.05)
        for what, threads, is_forked, status in [
            ("fail", "1", "True", 3),
            ("fail", "2", "False", 3),
            ("crash", "1", "True", 1),
        ]:
            started, said = job(what, threads)
            assert (said, started.wait()) == ([is_forked, what], status)
        started, _ = job("wait")
        started.kill()
        assert started.stdout.read() == ""  # which ends only when the fork has
    assert not address.parent.exists()
