import shutil
import subprocess
import sys

from knnlab.steps import launch


def test_a_step_takes_knnlab_from_around_the_launcher_and_no_other_library(tmp_path):
    steps = tmp_path / "site/knnlab/steps"
    steps.mkdir(parents=True)
    (steps.parent / "__init__.py").touch()
    (steps / "__main__.py").write_text("import yaml; print('this copy', yaml.safe_load('1'))")
    (tmp_path / "site/yaml.py").write_text("raise SystemExit('the wrong library')")
    command = [sys.executable, shutil.copy(launch.__file__, steps)]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "this copy 1\n"
