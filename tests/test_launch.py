import shutil
import subprocess
import sys

from knnlab import launch


def test_a_step_takes_knnlab_from_beside_the_launcher_and_no_other_library(tmp_path):
    package = tmp_path / "site/knnlab"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "steps.py").write_text("import yaml; print('this copy', yaml.safe_load('1'))")
    (package.parent / "yaml.py").write_text("raise SystemExit('the wrong library')")
    command = [sys.executable, shutil.copy(launch.__file__, package)]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "this copy 1\n"
