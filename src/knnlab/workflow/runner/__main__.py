"""Runs one step. Its outputs appear whole and sealed, or not at all."""

import atexit
import gc
import importlib
import inspect
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from knnlab.core import processes
from knnlab.core.errors import InputError
from knnlab.core.files import replacing
from knnlab.workflow.runner import libraries, seals
from knnlab.workflow.runner.digests import Digests
from knnlab.workflow.runner.requests import Files, Request, flat
from knnlab.workflow.runner.resumption import Resumption
from knnlab.workflow.runner.watch import Watch

UNREAD = "after"  # the name of inputs that must be made first, and that the step does not take


def run(request: Request, job: str) -> None:
    started, inspector = time.perf_counter(), seals.Inspector(Digests())
    inputs, outputs = flat(request.inputs), flat(request.outputs)
    with replacing(*map(Path, outputs)) as partial:
        # By the clock of the file system, which on a cluster is not this machine's.
        began = min((path.parent.stat().st_ctime_ns for path in partial), default=0)
        if outputs:
            inspector.require_current(inputs)
        read = {name: inspector.digest(name) for name in (*inputs, *request.watch)}
        progress = Resumption(job, [request.recipe, read])
        watch = Watch(request.watch, [*map(Path, inputs), *partial], progress)
        _call(request, dict(zip(outputs, partial, strict=True)), progress, watch)
        sources = watch.sources()
        progress.discard()
        if not outputs:
            return
        hashes = {name: inspector.digest(name) for name in sources}
        _require_unedited(hashes, progress.read, began)
        _remove_dropped(outputs)
    made = {output: Digests()(output) for output in outputs}
    used = {name: read[name] for name in inputs}
    loaded = libraries.loaded(request.step)
    seals.Seal(job, request.recipe, used, made, hashes, *loaded, _cost(started)).write()


def _call(request: Request, partial: dict[str, Path], progress: Resumption, watch: Watch) -> None:
    module, _, function = request.step.partition(":")
    step = getattr(importlib.import_module(f"knnlab.workflow.steps.{module}"), function or "run")
    parameters = inspect.signature(step).parameters
    arguments = dict(request.settings) | _paths(request.outputs, partial.__getitem__)
    for name, value in _paths(request.inputs, Path).items():
        if name != UNREAD and (value != [] or parameters[name].default is not None):
            arguments[name] = value
    if "progress" in parameters:
        arguments["progress"] = progress.file()
    if "provenance" in parameters:
        from knnlab.workflow.runner.provenance import collect

        arguments["provenance"] = collect(
            flat(request.inputs), module, **request.settings["provenance"]
        )
    with watch.watching():
        step(**arguments)


def _paths(files: Files, locate: Callable[[str], Path]) -> dict[str, Path | list[Path]]:
    return {
        name: locate(value) if isinstance(value, str) else list(map(locate, value))
        for name, value in files.items()
    }


def _require_unedited(hashes: seals.Hashes, seen: seals.Hashes, began: int) -> None:
    """Otherwise the seal would vouch for content that the job did not see."""
    for name, digest in hashes.items():
        path = seals.source_path(name)
        is_whole = digest is not None and not name.startswith(seals.LISTING)
        files = [path, *path.rglob("*")] if is_whole else []
        is_newer = any(file.lstat().st_ctime_ns > began for file in files)
        if is_newer or seen.get(name, digest) != digest:
            raise seals.edited(name)


def _remove_dropped(outputs: list[str]) -> None:
    """What this job made last time, and makes no longer."""
    if earlier := seals.read(outputs[0]):
        for name in earlier.outputs.keys() - set(outputs):
            Path(name).unlink(missing_ok=True)


def _cost(started: float) -> dict[str, float]:
    return {
        "seconds": round(time.perf_counter() - started, 2),
        "cpu_seconds": round(processes.cpu_seconds(), 2),
        "peak_mb": round(processes.peak_bytes() / 2**20),
    }


def main() -> None:
    request, log = sys.argv[1:]
    job = log.partition("/logs/")[2].removesuffix(".log")
    try:
        run(Request.read(request), job)
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"Error in {job.partition('/')[0]}: {error or type(error).__name__}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    # Imports make many objects and no garbage. Not searching them saves a seventh of a short job.
    gc.set_threshold(100_000)
    main()
    # The outputs are sealed, and taking the libraries down would cost more than many a job.
    # But a model's worker processes end only in an orderly exit.
    if not (pools := sys.modules.get("multiprocessing")) or not pools.active_children():
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(0)
