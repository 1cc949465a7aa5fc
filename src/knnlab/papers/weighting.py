from knnlab.papers import table_files
from knnlab.study.description import Settings, Study


def files(study: Study, settings: Settings) -> list[str]:
    return table_files("weighting")


def show(results, settings):
    raise NotImplementedError
