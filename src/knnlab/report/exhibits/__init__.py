"""The exhibits that a study can ask for: each file here, and a user's `file.py:Name`."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from knnlab.config.description import ExhibitSettings, Settings, Study
from knnlab.core import kinds, user_code
from knnlab.core.errors import InputError
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files

if TYPE_CHECKING:
    from knnlab.report.results import Results


class OneFigure(Exhibit):
    """A function that draws one figure, which takes the function's name."""

    name: str
    draw: Callable[..., Any]
    settings: Settings

    def files(self, study: Study) -> list[str]:
        try:
            inspect.signature(self.draw).bind(None, **self.settings)
        except TypeError as error:
            raise InputError(f"it must take the results and then its settings: {error}.") from None
        return figure_files(self.name)

    def show(self, results: "Results") -> Shown:
        yield self.name, self.draw(results, **self.settings)


def build(reference: str, settings: ExhibitSettings) -> Exhibit:
    if user_code.is_reference(reference) and inspect.isfunction(draw := user_code.load(reference)):
        name = reference.rpartition(":")[2]
        return OneFigure.model_validate({"name": name, "draw": draw, "settings": settings})
    return kinds.class_of(__name__, reference, Exhibit, "exhibit", "Exhibit").model_validate(
        settings
    )
