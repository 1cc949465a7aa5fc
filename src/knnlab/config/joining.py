"""Which entries of the config join a study that does not name them, and which leave one."""

from knnlab.config.layers import Layers
from knnlab.config.schema import Config, StudyEntry


def adjust(config: Config, layers: Layers) -> None:
    """Change the config's studies to fit the entries that the user has added or taken away."""
    for name in layers.shipped & config.studies.keys():
        _leave(config.studies[name], layers)
    studies = config.studies.values()
    named_data = {name for study in studies for name in study.datasets}
    named_models = {name for study in studies for name in study.algorithms}

    def joining(section: str, named: set[str]) -> list[str]:
        offered = layers.values[section]
        unnamed = {name for name in offered if layers.is_own(section, name)} - named
        return sorted(unnamed | (offered.keys() & config.only))

    for study in studies:
        if study.open_to is None:
            continue
        for name in joining("datasets", named_data):
            data = config.datasets[name]
            section = "algorithms" if data.kind == "ratings" else "classifiers"
            if section == study.open_to and not data.given_folds:
                study.datasets.setdefault(name, {})
        for name in joining(study.open_to, named_models):
            study.algorithms.setdefault(name, {})


def _leave(study: StudyEntry, layers: Layers) -> None:
    """An entry that the study defines in full stays."""
    for name, changes in list(study.datasets.items()):
        if layers.is_gone("datasets", name) and "source" not in changes:
            del study.datasets[name]
    for name, changes in list(study.algorithms.items()):
        is_gone = layers.is_gone("algorithms", name) or layers.is_gone("classifiers", name)
        if is_gone and "model" not in changes:
            del study.algorithms[name]
