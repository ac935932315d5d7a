"""The config entries of methods, checked without importing any method."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, TypeAdapter, ValidationError

from fairrep.core.messages import unknown
from fairrep.encoders.lookup import built_in_encoders, is_own, locate
from fairrep.studies.schema import Count, Natural, Positive, Section, Share, Values, Weight, explain


class Method(Section):
    encoder: str


class SarlMethod(Method):
    lam: Values[Share]
    kernel: Values[Literal["linear", "poly", "rbf"]] | None = None
    gamma: Values[Positive | Literal["scale", "auto"]] | None = None
    degree: Values[Count] | None = None
    coef0: Values[Weight] | None = None
    ridge: Values[Weight | Literal["auto"]] | None = None
    n_landmarks: Values[Count | Literal["auto"] | None] = ["auto"]
    n_components: Values[Count] | None = None


class GuardedMethod(Method):
    max_auc: Annotated[float, Field(ge=0.5, le=1)]
    criterion: Values[Literal["independent", "given-target"]] | None = None
    levels: Values[Annotated[int, Field(ge=2)] | Literal["auto"]] | None = None
    balance: Values[Share | Literal["auto"]] | None = None
    waive_under: Natural | None = None


class NetworkMethod(Method):
    steps: Values[Count] | None = None
    hidden: Values[Natural] | None = None
    penalty: Values[Weight]
    size: Values[Count] | None = None
    batch_size: Values[Annotated[int, Field(ge=2)]] | None = None
    learning_rate: Values[Positive] | None = None
    weight_decay: Values[Weight] | None = None
    adversary_steps: Values[Count] | None = None
    target_weight: Values[Weight] | None = None
    kl_weight: Values[Weight] | None = None
    noise: Values[Positive] | None = None


class MixingMethod(NetworkMethod):
    """The penalty weighs two losses as 1 − α and α."""

    penalty: Values[Share]


# An encoder that is not listed takes any settings, and checks them itself.
SCHEMAS: dict[str, type[Method]] = {
    "raw": Method,
    "leace": Method,
    "leace_head": Method,
    "label_only": Method,
    "sarl": SarlMethod,
    "guarded": GuardedMethod,
    "lfr": NetworkMethod,
    "vae": NetworkMethod,
    "vfae": NetworkMethod,
    "ssgd": MixingMethod,
    "ml_arl": MixingMethod,
    "maxent_arl": MixingMethod,
}
FREE_SETTINGS = TypeAdapter(dict[str, Values[JsonValue]])


def check_method(settings: dict[str, Any], place: str) -> dict[str, Any]:
    """The entry with each of its values checked; `place` says where it is, for errors."""
    encoder = str(settings.get("encoder"))
    try:
        if is_own(encoder):
            locate(encoder)
        elif encoder not in built_in_encoders():
            raise ValueError(unknown("encoder", encoder, built_in_encoders()))
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None
    try:
        if encoder not in SCHEMAS:
            grid = {key: value for key, value in settings.items() if key != "encoder"}
            return {"encoder": encoder} | FREE_SETTINGS.validate_python(_with_numbers(grid))
        method = SCHEMAS[encoder].model_validate(settings)
    except ValidationError as error:
        raise ValueError(explain(error, place)) from None
    return {key: value for key, value in method if key in settings and value is not None}


def _with_numbers(value: Any) -> Any:
    """YAML reads 1e-3 as text."""
    if isinstance(value, dict):
        return {key: _with_numbers(one) for key, one in value.items()}
    if isinstance(value, list):
        return [_with_numbers(one) for one in value]
    is_number = isinstance(value, str) and re.fullmatch(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+", value)
    return float(value) if is_number else value
