from knnlab.papers import table_files
from knnlab.study.description import Settings, Setup, Study


def files(study: Study, settings: Settings) -> list[str]:
    return table_files("auc_reading")


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    applies = setup.protocol["kind"] == "leave_one_out" and "auc_aman" in setup.measures
    return list(setup.entrants) if applies and not setup.not_run else None


def show(results, settings):
    raise NotImplementedError
