"""One warm server for all the commands and jobs of a test session.

Most of what a small run costs is importing Snakemake, and then each job's libraries. knnlab's own
server spares a large run the second. This is that server, for any folder, any copy of knnlab and
the commands too. It imports none of knnlab, so every fork reads the code that is under test.
"""

import atexit
import importlib.util
import os
import runpy
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from pathlib import Path

SERVER = Path(__file__).parents[2] / "src/knnlab/workflow/runner/fork_server.py"
UNPAINTED = "FORKS_UNPAINTED"  # a variable that is set if no test looks at the figures
COMMANDS = {"snakemake": "snakemake.cli", "knnlab": "knnlab.cli"}
STAND_IN = """#!/bin/sh
NUMBA_NUM_THREADS=1 exec "$FORKS_PYTHON" -IS -c '
import sys
sys.path.append(sys.argv[1])
sys.argv = sys.argv[2:]
import fork_server
fork_server.hand_over()
sys.exit("The server of tests/support/forks.py is gone.")' "$FORKS_RUNNER" {command} "$@"
"""

_spec = importlib.util.spec_from_file_location("knnlab.workflow.runner.fork_server", SERVER)
fork_server = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(fork_server)


@cache
def variables(path):
    """Start the server, which ends with this process. These variables send work to it."""
    if sys.platform != "linux" or len(tempfile.gettempdirb()) > fork_server.LONGEST_FOLDER:
        return {}
    folder = Path(tempfile.mkdtemp(prefix="knnlab-"))
    for command in COMMANDS:
        (folder / command).write_text(STAND_IN.format(command=command))
        (folder / command).chmod(0o755)
    address, (closed_at_our_exit, _) = folder / "socket", os.pipe()
    environment = os.environ | dict.fromkeys(fork_server.THREADS, "1")
    environment |= {"PYTHONHASHSEED": "0", "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    server = subprocess.Popen(
        [sys.executable, __file__, address],
        env=environment,
        stdin=closed_at_our_exit,
        stdout=subprocess.PIPE,  # or its forks would take their pipes for files, and seek
        stderr=subprocess.STDOUT,
    )
    while not address.exists():
        assert server.poll() is None, server.stdout.read()
        time.sleep(0.05)
    return {
        fork_server.ADDRESS: str(address),
        "PATH": os.pathsep.join([str(folder), path]),
        "FORKS_PYTHON": sys.executable,
        "FORKS_RUNNER": str(SERVER.parent),
    }


def leave_unpainted(figure, path, **_):
    path.write_bytes(b"figure")


def run_as_asked():
    """In a fork, which has the arguments and the environment of a command or a job."""
    os.chdir(os.environ["PWD"])
    sys.path[1:1] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    if sys.argv[0] in COMMANDS:
        del sys.path[0]
        fork_server.start = lambda *_: None  # a large run needs no second server
        sys.modules[fork_server.__name__] = fork_server
        sys.exit(importlib.import_module(COMMANDS[sys.argv[0]]).main())
    del os.environ[fork_server.ADDRESS]
    if os.environ.get(UNPAINTED):
        sys.modules["matplotlib.figure"].Figure.savefig = leave_unpainted
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    fork_server.LIBRARIES += ("snakemake.workflow", "jinja2", "requests", "filelock", "smart_open")
    fork_server.LIBRARIES += ("tqdm", "tomllib", "fontTools.subset", "PIL.PngImagePlugin")
    importlib.import_module("snakemake.cli").get_argument_parser()  # which finds its plugins
    fork_server.serve(sys.argv[1])
    try:
        run_as_asked()
    except SystemExit as stop:  # taking the libraries down would cost more than many a command
        status = stop.code or 0
        if not isinstance(status, int):
            print(status, file=sys.stderr)
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(status if isinstance(status, int) else 1)
