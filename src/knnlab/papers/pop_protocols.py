"""Exhibit: pop with the user's known items left out of the ranking, and left in it."""

from knnlab.papers import table_files
from knnlab.study.description import Settings, Setup, Study


def files(study: Study, settings: Settings) -> list[str]:
    return table_files("pop_protocols")


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    return [] if not setup.not_run and setup.protocol["kind"] == "leave_one_out" else None


def show(results, settings):
    raise NotImplementedError
