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
from fairrep.encoders.lookup import is_own
from fairrep.studies.choice import apply_only, quick_studies
from fairrep.studies.method_settings import check_method
from fairrep.studies.names import method_name
from fairrep.studies.schema import (
    Count,
    Name,
    Natural,
    Positive,
    RunSection,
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
    "gaussians-authors",
    "adult-authors",
    "german-authors",
    "yaleb-authors",
    "yaleb-ex-authors",
    "yaleb-flipped-authors",
    "yaleb-flipped-ex-authors",
    "cifar100-authors",
]
Probe = Literal["logistic", "least-squares", "mlp"]


class Images(Section):
    folder: str
    column: str
    backbone: str = "resnet110"


def _as_mapping(methods: Any) -> Any:
    return {str(name): {} for name in methods} if isinstance(methods, list) else methods


def _as_names(names: Any) -> Any:
    return names.replace(",", " ").split() if isinstance(names, str) else names


class Study(Section):
    data: PublicData | None = None
    file: str | None = None
    target: str | None = None
    sensitive: Values[str] | None = None
    drop: list[str] = []
    categorical: list[str] = []
    names: str | None = None
    missing: list[str] = []
    sheet: str | None = None
    group_by: str | None = None
    independent_rows: bool = False
    images: Images | None = None
    target_probe: Probe = "logistic"
    adversary_probe: Probe = "mlp"
    balanced: bool = False
    most_seeds: Count | None = None
    front_seeds: Natural = 1
    audit_seeds: Natural | None = None
    methods: Annotated[dict[Name, dict[str, Any] | None], BeforeValidator(_as_mapping)]

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        own = [self.file, self.target, self.sensitive]
        if not (all(own) if self.data is None else not any([*own, self.images, self.drop])):
            raise ValueError("a study needs either `data`, or `file`, `target` and `sensitive`")
        if all(changes is None for changes in self.methods.values()):
            raise ValueError("a study needs at least one method")
        return self


class Recipe(RunSection):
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


class EndToEnd(RunSection):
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


class PublishedGan(Section):
    deltas: Values[Positive]
    steps: Count
    rate: Positive


class PublishedReprogramming(PublishedGan):
    gammas: Values[Positive]
    classifier_steps: Values[Count]


class PublishedLosses(Section):
    gan: PublishedGan
    reprogramming: PublishedReprogramming


def _over(defaults: dict[str, Any]) -> BeforeValidator:
    return BeforeValidator(lambda changes: generators.changed(defaults, changes))


class Figures(RunSection):
    width: Annotated[float, Field(ge=2, le=40)] | None = None  # inches
    panel_height: Annotated[float, Field(ge=1, le=20)] | None = None
    font: str = "sans-serif"
    font_size: Annotated[float, Field(ge=4, le=40)] | None = None  # points
    titles: bool = True


class FairGan(Section):
    gan: Annotated[Gan | None, _over(generators.GAN)]
    source: Annotated[SourceTable, _over(generators.SOURCE)]
    reprogramming: Annotated[Reprogramming, _over(generators.REPROGRAMMING)]
    published: Annotated[PublishedLosses, _over(generators.PUBLISHED)] = Field(
        default_factory=lambda: PublishedLosses(**generators.PUBLISHED)
    )
    scenarios: dict[Name, Scenario | None]


class Config(Section):
    seeds: Values[Annotated[int, Field(ge=0, strict=False)]]  # --config passes them as text
    strict: Annotated[bool, Field(strict=False)]
    mirrors: list[str]
    sources: str
    device: Device
    backbone: Backbone
    end_to_end: EndToEnd
    methods: dict[Name, dict[str, Any]]
    studies: dict[Name, Study | None]
    fairgan: FairGan | None
    only: Annotated[list[str], BeforeValidator(_as_names)] = []
    figures: Figures = Figures()


def read_config(given: Mapping[str, Any]) -> dict[str, Any]:
    """The config with each study's methods in full, and without what is null or not in `only`.

    It gains `labels`, each method's name in tables and figures, and the studies of `quick`.
    """
    try:
        config = Config.model_validate(dict(given)).model_dump()
        config["labels"] = _take_labels(config["methods"])
        config["studies"] = _full_studies(config["studies"], config["methods"])
        return apply_only(config) | {"quick": quick_studies(config)}
    except ValueError as error:
        problem = explain(error) if isinstance(error, ValidationError) else error
        raise ValueError(f"The configuration is not valid:\n{problem}") from None


def _take_labels(methods: dict[str, Any]) -> dict[str, str]:
    """Taken out of the entries, so that a new label fits nothing again."""
    labels: dict[str, str] = {}
    for name, entry in methods.items():
        label = entry.pop("label", method_name(name))
        if not isinstance(label, str) or not label.strip():
            raise ValueError(f"methods.{name}.label: it must be text, not {label!r}")
        if label in labels.values():
            raise ValueError(f"methods.{name}.label: another method is called {label!r}")
        labels[name] = label
    return labels


def _full_studies(studies: dict[str, Any], methods: dict[str, Any]) -> dict[str, Any]:
    """A user's method that no study lists joins them all."""
    for name, settings in methods.items():
        check_method(settings, f"methods.{name}")
    studies = {name: study for name, study in studies.items() if study}
    listed = {
        name
        for study in studies.values()
        for name, changes in study["methods"].items()
        if changes is not None
    }
    own = [name for name, entry in methods.items() if is_own(entry["encoder"])]
    joining = [name for name in own if name not in listed]
    for study_name, study in studies.items():
        place, entries = f"studies.{study_name}.methods", study["methods"]
        study["methods"] = {}
        entries |= {name: {} for name in joining if name not in entries}
        for name, changes in entries.items():
            if name not in methods:
                raise ValueError(f"{place}: {unknown('method', name, methods)}")
            if changes is None:
                continue
            if "label" in changes:
                raise ValueError(f"{place}.{name}: a label belongs under methods.{name}")
            study["methods"][name] = check_method(methods[name] | changes, f"{place}.{name}")
    return studies
