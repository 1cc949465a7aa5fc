"""A scratch folder in which tests run real commands."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import forks

ROOT = Path(__file__).parents[2]
CASES, RELEASED = ROOT / "tests/cases", ROOT / "tests/released"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "KNNLAB_DATA"} | {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "no_proxy": "127.0.0.1",
    "PYTHONDONTWRITEBYTECODE": "",  # or every job would compile its copy of knnlab again
}


class Lab:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def copied(cls, folder):
        """A copy of the project."""
        left_out = shutil.ignore_patterns(".*", "results", "tests", "dist")
        shutil.copytree(
            ROOT,
            folder,
            ignore=lambda at, names: {*left_out(at, names), *["data"] * (Path(at) == ROOT)},
        )
        return cls(folder)

    def start(self, command, cold=False):
        """A cold command and its jobs start as they do for a user. Others are forked."""
        return subprocess.Popen(
            ["bash", "-ec", command],
            cwd=self.folder,
            env=ENVIRONMENT if cold else ENVIRONMENT | forks.variables(ENVIRONMENT["PATH"]),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, command, succeeds=True, cold=False):
        """What it prints, which `printed` keeps, and after a success Snakemake's own log."""
        earlier = self._snakemake_logs()
        process = self.start(command, cold)
        self.printed = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, self.printed[-4000:]
        logs = sorted(self._snakemake_logs() - earlier) if succeeds else []
        return self.printed + "".join(log.read_text() for log in logs)

    def _snakemake_logs(self):
        return set(self.folder.glob(".snakemake/log/*.log"))

    def would_run(self, arguments="", cold=False):
        """The jobs of a dry run, named by their logs, without the digests of their settings."""
        output = self.run(f"snakemake --cores 1 --dry-run {arguments}", cold=cold)
        logs = re.findall(r"^\s*log: \S*logs/(\S+)\.log", output, re.M)
        return {re.sub(r"-[0-9a-f]{10}\b", "", log) for log in logs}

    @contextmanager
    def edited(self, name, change):
        path = self.folder / name
        content, times = path.read_text(), path.stat()
        path.write_text(change(content))
        try:
            yield
        finally:
            path.write_text(content)
            os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # keeps Numba's cache valid

    def results(self, root):
        """The bytes of every table and figure under the root, but those that show times."""
        root = self.folder / root
        files = [*root.glob("claims.*"), *root.glob("*/*.*")]
        return {
            str(path.relative_to(root)): path.read_bytes()
            for path in files
            if path.suffix in (".csv", ".md", ".tex", ".png", ".pdf")
            and not re.search("times|cost_", path.name)
        }


class Unpainted(Lab):
    """Its forked jobs make their figures but do not paint them, which is much of a run's time."""

    def start(self, command, cold=False):
        return super().start(f"export {forks.UNPAINTED}=1; {command}", cold)
