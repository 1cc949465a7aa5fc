"""The base of every typed piece of config."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from knnlab.core.errors import require_among


def _text(value: object) -> object:
    """YAML reads 2024 as a number. Encoding refuses text that no file can hold."""
    return str(value).encode().decode() if isinstance(value, str | int | float) else value


Text = Annotated[str, BeforeValidator(_text)]


class Section(BaseModel):
    """A mapping in the config. An unknown key is refused, with the nearest valid one."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        if isinstance(values, dict):
            require_among(values, cls.model_fields, "unknown key")
        return values
