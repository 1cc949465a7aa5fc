from knnlab.papers import figure_files, table_files
from knnlab.study.description import Settings, Setup, Study

EXPLAINED = ["kunn", "user_based"]


def files(study: Study, settings: Settings) -> list[str]:
    shown = [setup.name for setup in study.setups if needs(study, setup, settings)]
    return table_files("explanations") + figure_files(*(f"explanations_{name}" for name in shown))


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    applies = setup.has_names and setup.protocol["kind"] == "leave_one_out" and not setup.not_run
    return EXPLAINED if applies and set(EXPLAINED) <= set(setup.entrants) else None


def show(results, settings):
    raise NotImplementedError
