"""Give prepared data the vectors of its texts, and note the encoder's revision in its record."""

from pathlib import Path

from knnlab.data import store
from knnlab.data.prepare.encoder import revision_of, with_vectors
from knnlab.data.sources.addresses import public
from knnlab.workflow.steps.io import read_json, write_json


def run(
    *,
    prepared: Path,
    record: Path,
    encoded: Path,
    encoded_record: Path,
    encoder: str,
    encoder_revision: str | None,
) -> None:
    revision = revision_of(encoder, encoder_revision)
    store.save(encoded, with_vectors(store.load(prepared), encoder, revision))
    about, name = read_json(record), public(encoder)
    about["encoder"] = {"name": name, "revision": revision}
    about["account"].append(f"texts encoded by {name} at revision {revision}")
    print(about["account"][-1])
    write_json(encoded_record, about)
