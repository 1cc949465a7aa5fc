from knnlab.papers import figure_files, table_files
from knnlab.study.description import Settings, Setup, Study


def files(study: Study, settings: Settings) -> list[str]:
    ran = [setup for setup in study.setups if not setup.not_run]
    figures = [setup.figure or f"accuracy_{setup.name}" for setup in ran]
    figures += [f"k_{setup.name}" for setup in ran if setup.kind == "text"]
    tables = table_files("sensitivity", "differences", "choices")
    return [*tables, *figure_files(*figures), "accuracy.csv", "accuracy_by_k.csv"]


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    return None if setup.not_run else []


def show(results, settings):
    raise NotImplementedError
