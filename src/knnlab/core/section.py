"""The base of every typed piece of config."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from knnlab.core.errors import nearest


def _text(value: object) -> object:
    """YAML reads 2024 as a number, and an escaped emoji as two halves that no file can hold."""
    if not isinstance(value, str | int | float):
        return value
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


Text = Annotated[str, BeforeValidator(_text)]


class Section(BaseModel):
    """A mapping in the config. An unknown key is refused, with the nearest valid one."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {nearest(key, cls.model_fields)}")
        return values
