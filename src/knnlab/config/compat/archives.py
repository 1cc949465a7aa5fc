"""Archives that earlier releases wrote."""

from pathlib import Path

from knnlab.core.errors import InputError

REDRAW_RULE = str(Path(__file__).with_name("redraw.smk"))


def as_fingerprinted(settings: dict[str, object]) -> list[tuple[dict[str, object], list[str]]]:
    """The settings under which ratings may have an older archive's fingerprint, with warnings."""
    untimed: dict[str, object] = {"time_column": "none"}
    guests: dict[str, object] = {} if settings.get("source") else {"guest_ids": []}
    warning = ["The archive counted guests as users. For its results, set `guest_ids` to []."]
    with_guests = [(settings | guests | change, warning) for change in ({}, untimed)]
    return [(settings | untimed, []), *with_guests]


def archived_snakefile(folder: Path, manifest: str) -> str:
    """The workflow that an archive of format 1 came with. Only that can read its records."""
    if not Path(manifest).exists():
        raise InputError(f"`redraw` runs in an unpacked archive, and there is no {manifest} here.")
    if folder.resolve() == Path.cwd():
        raise InputError(
            "an archive of format 1 is redrawn by its own Snakefile and source. "
            "Unpack it whole into an empty folder, and run `snakemake redraw` there."
        )
    return "Snakefile"
