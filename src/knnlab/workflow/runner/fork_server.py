"""Most jobs are shorter than importing their libraries, so a local run imports those once.

A job's process hands its arguments and output to a fork of the process that did. Only libraries
are imported ahead: knnlab and the user's code are read afresh by every job.
"""

import json
import os
import select
import signal
import socket
import sys
from pathlib import Path

ADDRESS, SERVE = "KNNLAB_WARM", "--serve"
LEAST_JOBS = 12  # fewer import less between them than the server would
LONGEST_FOLDER = 80  # bytes, which leaves room for the rest of a socket's address
THREADS = "NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"
LIBRARIES = (
    *("numpy", "scipy.sparse", "scipy.stats", "pandas", "pydantic.dataclasses", "pydantic.main"),
    *("sklearn.neighbors", "sklearn.pipeline", "sklearn.impute", "sklearn.compose", "numba"),
    *("matplotlib.figure", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"),
    "psutil",
)


def start(launcher: str) -> None:
    """Start the server, which ends when this process does. Forking is unsafe on macOS."""
    import subprocess
    import tempfile

    if sys.platform == "linux" and len(tempfile.gettempdirb()) <= LONGEST_FOLDER:
        os.environ[ADDRESS] = address = f"{tempfile.mkdtemp(prefix='knnlab-')}/socket"
        environment = os.environ | dict.fromkeys(THREADS, "1") | {"PYTHONHASHSEED": "0"}
        closed_at_our_exit, _ = os.pipe()
        command = [sys.executable, launcher, SERVE, address]
        subprocess.Popen(command, stdin=closed_at_our_exit, env=environment)


def hand_over() -> None:
    """Exit as the fork does. Return if the server is not ready, or the job has several threads."""
    if ADDRESS not in os.environ or os.environ.get(THREADS[0]) != "1":
        return
    server = socket.socket(socket.AF_UNIX)
    if server.connect_ex(os.environ[ADDRESS]) != 0:
        return
    socket.send_fds(server, [b"."], [sys.stdout.fileno(), sys.stderr.fileno()])
    server.sendall(json.dumps([sys.argv, dict(os.environ)]).encode() + b"\n")
    status = server.recv(1)
    sys.exit(status[0] if status else "The job was killed, perhaps for want of memory.")


def serve(address: str) -> None:
    """Fork for each job, and return in the fork."""
    import gc
    import importlib
    import shutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake ends, and so ends the server
    folder = sys.path.pop(0)  # nothing of the user's may be imported ahead
    gc.disable()
    for name in LIBRARIES:
        importlib.import_module(name)
    importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
    gc.freeze()
    gc.enable()
    sys.path.insert(0, folder)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.create_server(address, family=socket.AF_UNIX) as server:
        while sys.stdin not in select.select([server, sys.stdin], [], [])[0]:
            client, _ = server.accept()
            if os.fork() == 0:
                return _become(client)
            client.close()
    shutil.rmtree(Path(address).parent)
    os._exit(0)


def _become(client: socket.socket) -> None:
    """Take the job's output, arguments and environment, and leave a parent to report its end."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, (output, errors), *_ = socket.recv_fds(client, 1, 2)
    sys.argv, environment = json.loads(client.makefile().readline())
    ended, held_until_the_end = os.pipe()
    if job := os.fork():
        os.close(held_until_the_end)
        if ended not in select.select([client.fileno(), ended], [], [])[0]:  # it was stopped
            os.kill(job, signal.SIGKILL)
        elif (status := os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])) >= 0:
            client.send(bytes([status]))
        os._exit(0)
    client.close()
    os.dup2(output, sys.stdout.fileno())
    os.dup2(errors, sys.stderr.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.modules["numpy"].random.seed()  # or every job would draw the same "unseeded" numbers
