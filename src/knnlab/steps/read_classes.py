from itertools import groupby, islice
from pathlib import Path
from typing import Any

from knnlab.data import published, store
from knnlab.data.datasets import Corpus, require_classes
from knnlab.errors import InputError, nearest
from knnlab.steps.io import write_json


def table(inputs: list[Path], outputs: list[Path], about: dict[str, str], **origin: Any) -> None:
    data = _read("read_table", **origin).sorted()
    require_classes(data.y, origin["files"].get("main", about["dataset"]))
    print(f"{about['dataset']}: {data.summary()}")
    store.save(outputs[0], X=data.X, y=data.y)
    write_json(outputs[1], about | {"fingerprint": data.fingerprint()})


def corpus(inputs: list[Path], outputs: list[Path], about: dict[str, str], **origin: Any) -> None:
    classes, per_class = (origin["options"].pop(key, None) for key in ("classes", "per_class"))
    data = _read("read_corpus", **origin)
    labels = {label for label, _ in data.documents}
    for name in set(classes or ()) - labels:
        raise InputError(f"{about['dataset']} has no class '{name}'. {nearest(name, labels)}")
    wanted = sorted((d for d in data.documents if d[0] in (classes or labels)), key=lambda d: d[0])
    kept = [d for _, group in groupby(wanted, lambda d: d[0]) for d in islice(group, per_class)]
    require_classes([label for label, _ in kept], origin["files"].get("main", about["dataset"]))
    print(f"{about['dataset']}: of {len(data.documents):,} documents, {Corpus(kept).summary()}")
    write_json(outputs[0], kept)
    write_json(outputs[1], about | {"fingerprint": data.fingerprint()})


def _read(reader: str, source: str | None, files: dict[str, str], options: dict[str, Any]) -> Any:
    if source:
        return published.load(source, files.get("main"))
    from knnlab.data import own_classes

    data, summary = getattr(own_classes, reader)(files["main"], own_classes.ClassOptions(**options))
    print(summary)
    return data
