"""The base of every typed piece of config."""

from pydantic import BaseModel, ConfigDict, model_validator

from knnlab.core.errors import nearest


class Section(BaseModel):
    """A mapping in the config. An unknown key is refused, with the nearest valid one."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {nearest(key, cls.model_fields)}")
        return values
