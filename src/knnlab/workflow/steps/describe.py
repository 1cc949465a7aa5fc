"""A study's description, kept with its records so that they can be drawn without its config."""

import json
from pathlib import Path


def run(*, description: Path, study: dict[str, object]) -> None:
    description.write_text(json.dumps(study, indent=1))
