"""Archives of format 1, which release 1.0 wrote."""

from pathlib import Path

from knnlab.core.errors import InputError

REDRAW_RULE = str(Path(__file__).with_name("redraw.smk"))


def as_fingerprinted(settings: dict[str, object]) -> dict[str, object]:
    """The settings under which a dataset has the fingerprint that such an archive holds."""
    return settings | {"time_column": "none"}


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
