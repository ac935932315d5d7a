"""The schema of config.yaml. Every mistake is named before anything runs."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from fairrep.core.messages import unknown
from fairrep.studies.method_settings import check_method
from fairrep.studies.schema import (
    Count,
    Name,
    Natural,
    Positive,
    Section,
    Share,
    Values,
    Weight,
    explain,
)
from fairrep.synthesis import settings as generators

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
    group_by: str | None = None
    independent_rows: bool = False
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
    deltas: Values[Weight]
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


def _over(defaults: dict[str, Any]) -> BeforeValidator:
    return BeforeValidator(lambda changes: generators.changed(defaults, changes))


class FairGan(Section):
    gan: Annotated[Gan | None, _over(generators.GAN)]
    source: Annotated[SourceTable, _over(generators.SOURCE)]
    reprogramming: Annotated[Reprogramming, _over(generators.REPROGRAMMING)]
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
            check_method(settings, f"methods.{name}")
        for study_name, study in self.studies.items():
            assert study is not None
            place = f"studies.{study_name}.methods"
            for name in study.methods.keys() - self.methods.keys():
                raise ValueError(f"{place}: {unknown('method', name, self.methods)}")
            study.methods = {
                name: check_method(self.methods[name] | changes, f"{place}.{name}")
                for name, changes in study.methods.items()
                if changes is not None
            }
        return self


def read_config(given: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return Config.model_validate(dict(given)).model_dump()
    except ValidationError as error:
        raise ValueError(f"The configuration is not valid:\n{explain(error)}") from None
