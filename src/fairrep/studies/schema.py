"""What the config's sections are made of, and how a mistake in one is worded."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)

from fairrep.core.messages import unknown

T = TypeVar("T")


def _listed(value: Any, validate: Any) -> Any:
    if isinstance(value, list) and len(set(map(repr, value))) < len(value):
        raise ValueError("a value is listed twice")
    return validate(value if isinstance(value, list) else [value])


Values = Annotated[list[T], Field(min_length=1), WrapValidator(_listed)]  # one value, or several
Count = Annotated[int, Field(gt=0)]
Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]*$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return given


class RunSection(Section):
    """Settings that people change for one run, with `--config`, which passes values as text."""

    model_config = ConfigDict(strict=False)


def explain(error: ValidationError, *prefix: str) -> str:
    lines = []
    for problem in error.errors():
        place = ".".join([*prefix, *(part for part in map(str, problem["loc"]) if "[" not in part)])
        text = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            text += f", not {problem['input']!r}"
        lines.append(f"{place}: {text}" if place else text)
    return "\n".join(lines)
