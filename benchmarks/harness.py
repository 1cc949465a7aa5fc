"""Running one task in a process of its own, so that its time and peak memory are its alone."""

import json
import os
import platform
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).parent
THREAD_VARIABLES = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def launch(python: object, script: str, *arguments: object, threads: int = 1) -> dict[str, Any]:
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))
    environment["PYTHONPATH"] = str(HERE.parent / "src")
    command = [str(part) for part in (python, HERE / script, *arguments)]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(output.splitlines()[-1])


def report(work: Callable[[], Any], answer: Callable[[Any], Any], repeats: int = 5) -> None:
    """Print the median time of some runs of `work`, and an answer that is worked out untimed."""
    # On one thread, CPU time is the wait without whatever else the machine is doing.
    clock = time.process_time if os.environ.get(THREAD_VARIABLES[0]) == "1" else time.perf_counter
    times, result = [], None
    for _ in range(repeats):
        result = None  # or two results would count towards the peak
        started = clock()
        result = work()
        times.append(clock() - started)
    print()  # irspack leaves its progress bar unended
    print(json.dumps({"seconds": median(times), "mb": peak_mb(), "answer": answer(result)}))


def peak_mb() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss would include the parent's peak
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def publish(name: str, header: list[str], rows: list[list[str]], notes: list[str]) -> None:
    table = [f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]]
    machine = f"{platform.machine()}, {os.cpu_count()} CPUs, Python {sys.version.split()[0]}"
    text = "\n".join([*table, "", *(f"- {note}" for note in [*notes, machine])]) + "\n"
    target = Path("results/benchmarks", name)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text)
    print(text)
