from knnlab.papers import figure_files, table_files
from knnlab.study.description import Settings, Setup, Study


def files(study: Study, settings: Settings) -> list[str]:
    if not any(needs(study, setup, settings) for setup in study.setups):
        return []
    return table_files("exponent") + figure_files("exponent")


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    return ["kunn"] if "kunn" in setup.entrants and not setup.not_run else None


def show(results, settings):
    raise NotImplementedError
