"""Runs one step. Its outputs appear whole or not at all, and its cost is kept beside its log."""

import argparse
import gc
import importlib
import json
import resource
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.errors import InputError


def run(job: dict[str, object], inputs: list[Path], outputs: list[Path]) -> None:
    module, _, function = str(job["_step"]).partition(":")
    step = getattr(importlib.import_module(f"knnlab.steps.{module}"), function or "run")
    with ExitStack() as stack:
        scratch = {
            folder: stack.enter_context(TemporaryDirectory(dir=folder, prefix=".partial-"))
            for folder in {output.parent for output in outputs}
        }
        partial = [Path(scratch[output.parent], output.name) for output in outputs]
        step(inputs, partial, **{key: value for key, value in job.items() if key[0] != "_"})
        for written, output in zip(partial, outputs, strict=True):
            written.replace(output)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m knnlab.steps")
    parser.add_argument("job", type=json.loads)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--input", type=Path, nargs="*", default=[])
    parser.add_argument("--output", type=Path, nargs="*", default=[])
    args, started = parser.parse_args(), time.perf_counter()
    rule = args.log.parts[args.log.parts.index("logs") + 1].removesuffix(".log")
    try:
        run(args.job, args.input, args.output)
        usage = resource.getrusage(resource.RUSAGE_SELF)
        record = {
            "rule": rule,
            "inputs": list(map(str, args.input)),
            "outputs": list(map(str, args.output)),
            "seconds": round(time.perf_counter() - started, 2),
            "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
            "peak_mb": round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)),
        }
        args.log.with_suffix(".json").write_text(json.dumps(record))
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"Error in {rule}: {error or type(error).__name__}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    # Imports make many objects and no garbage. Not searching them saves a seventh of a short job.
    gc.set_threshold(100_000)
    main()
    gc.freeze()
