"""The schema of config.yaml. Every mistake is named before anything runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)

from fairrep.core.messages import unknown

T = TypeVar("T")
METHODS_FOLDER = Path(__file__).parents[1] / "encoders" / "methods"
TARGETS = {
    *("all", "offline", "download", "report", "reference", "table1", "table2", "ssgd-gap"),
    *("penalties", "figure4", "figure5a", "figure5b", "bounds", "fronts", "fairgan"),
    "fairgan-sweeps",
}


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
Device = Literal["auto", "cpu", "cuda", "mps"]
PublicData = Literal[
    "gaussians",
    "adult",
    "german",
    "yaleb",
    "yaleb-ex",
    "yaleb-flipped",
    "yaleb-flipped-ex",
    "cifar100",
]
Probe = Literal["logistic", "mlp"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return given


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


class TrainedMethod(Method):
    steps: Values[Count] | None = None
    hidden: Values[Natural] | None = None


class GuardedMethod(TrainedMethod):
    max_auc: Annotated[float, Field(ge=0.5, le=1)]
    n_components: Values[Count] | None = None


class NetworkMethod(TrainedMethod):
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


SCHEMAS: dict[str, type[Method]] = {
    "raw": Method,
    "leace": Method,
    "sarl": SarlMethod,
    "guarded": GuardedMethod,
    "ssgd": MixingMethod,
    "ml_arl": MixingMethod,
    "maxent_arl": MixingMethod,
}


class Images(Section):
    folder: str
    column: str
    backbone: str = "resnet110"


def _as_mapping(methods: Any) -> Any:
    return {str(name): {} for name in methods} if isinstance(methods, list) else methods


class Study(Section):
    data: PublicData | None = None
    file: str | None = None
    target: str | None = None
    sensitive: Values[str] | None = None
    drop: list[str] = []
    categorical: list[str] = []
    images: Images | None = None
    target_probe: Probe = "logistic"
    adversary_probe: Probe = "mlp"
    balanced: bool = False
    most_seeds: Count | None = None
    front_seeds: Natural = 1
    methods: Annotated[dict[Name, dict[str, Any] | None], BeforeValidator(_as_mapping)]

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        own = [self.file, self.target, self.sensitive]
        if not (all(own) if self.data is None else not any([*own, self.images, self.drop])):
            raise ValueError("a study needs either `data`, or `file`, `target` and `sensitive`")
        if all(changes is None for changes in self.methods.values()):
            raise ValueError("a study needs at least one method")
        return self


class Recipe(Section):
    epochs: Count
    blocks: Count
    batch_size: Count
    sizes: Annotated[list[Annotated[int, Field(ge=8, le=32)]], Field(min_length=1)]
    filter_rate: Positive
    other_rate: Positive
    seed: Natural


class Backbone(Section):
    weights: str
    checkpoints: str
    recipe: Recipe


class EndToEnd(Section):
    enabled: bool
    steps: Count
    batch_size: Count
    learning_rate: Positive
    size: Count


class Gan(Section):
    label: str
    protected: str
    deltas: Values[Positive]
    limits: dict[Literal["label_parity_gap", "attacker_auc", "worst_column_distance"], Share]
    steps: Count
    reprogramming_steps: Count
    rate: Positive
    moments: Weight


class LabelledTable(Section):
    data: Literal["candidates", "compas", "adult"]
    label: str
    without: list[str]


class SourceTable(LabelledTable):
    steps: Count


class Scenario(LabelledTable):
    protected: Values[str]
    carriers: dict[str, str] | Literal["same"]


class Limits(Section):
    realism: dict[Literal["worst_column_distance", "input_distance"], Share]
    fair: dict[Literal["worst_column_distance", "input_distance", "attacker_auc"], Share]


class Reprogramming(Section):
    gammas: Values[Positive]
    rates: Values[Positive]
    fair_gamma: Positive
    fair_rate: Positive
    deltas: Values[Positive]
    steps: Annotated[
        dict[Literal["classifier-only", "realism", "fair"], Count], Field(min_length=3)
    ]
    direct_steps: Values[Count]
    moments: Weight
    limits: Limits


class FairGan(Section):
    gan: Gan | None
    source: SourceTable
    reprogramming: Reprogramming
    scenarios: dict[Name, Scenario | None]


class Config(Section):
    seeds: Values[Annotated[int, Field(ge=0, strict=False)]]  # --config passes them as text
    strict: bool
    mirrors: list[str]
    sources: str
    device: Device
    backbone: Backbone
    end_to_end: EndToEnd
    methods: dict[Name, dict[str, Any]]
    studies: dict[Name, Study | None]
    fairgan: FairGan | None

    @model_validator(mode="after")
    def _resolve_methods(self) -> Self:
        """Give each study's methods their full, checked settings, and drop what is null."""
        self.studies = {name: study for name, study in self.studies.items() if study}
        for name, settings in self.methods.items():
            _method(settings, f"methods.{name}")
        for study_name, study in self.studies.items():
            assert study is not None
            if study.file and study_name in TARGETS:
                raise ValueError(f"studies.{study_name}: a built-in output has this name")
            place = f"studies.{study_name}.methods"
            for name in study.methods.keys() - self.methods.keys():
                raise ValueError(f"{place}: {unknown('method', name, self.methods)}")
            study.methods = {
                name: _method(self.methods[name] | changes, f"{place}.{name}")
                for name, changes in study.methods.items()
                if changes is not None
            }
        return self


def read_config(given: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return Config.model_validate(dict(given)).model_dump()
    except ValidationError as error:
        raise ValueError(f"The configuration is not valid:\n{_explain(error)}") from None


def _method(settings: dict[str, Any], place: str) -> dict[str, Any]:
    encoders = [path.stem for path in METHODS_FOLDER.glob("[a-z]*.py")]
    if (encoder := settings.get("encoder")) not in encoders:
        raise ValueError(f"{place}: {unknown('encoder', encoder, encoders)}")
    try:
        method = SCHEMAS.get(encoder, NetworkMethod).model_validate(settings)
    except ValidationError as error:
        raise ValueError(_explain(error, place)) from None
    return {key: value for key, value in method if key in settings and value is not None}


def _explain(error: ValidationError, *prefix: str) -> str:
    lines = []
    for problem in error.errors():
        place = ".".join([*prefix, *(part for part in map(str, problem["loc"]) if "[" not in part)])
        text = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            text += f", not {problem['input']!r}"
        lines.append(f"{place}: {text}" if place else text)
    return "\n".join(lines)
