"""The studies and methods that a run is narrowed to: by the key `only`, and in `quick`."""

from collections.abc import Collection, Mapping
from typing import Any

from fairrep.core.messages import unknown
from fairrep.encoders.lookup import is_own

QUICK_STUDIES = ["adult", "gaussians"]
QUICK_METHODS = ["raw", "ml-arl", "linear-sarl", "kernel-sarl", "guarded"]


def apply_only(config: Mapping[str, Any]) -> dict[str, Any]:
    """`only` names studies, methods or both. Where it names none of a kind, all of them stay."""
    if not config["only"]:
        return dict(config)
    studies, methods = _named(config)
    kept = _narrowed(config["studies"], studies or config["studies"], methods or config["methods"])
    for method in methods:
        if not any(method in study["methods"] for study in kept.values()):
            raise ValueError(f"only: none of the chosen studies has the method {method!r}")
    for study in studies:
        if study not in kept and study != "fairgan":
            raise ValueError(f"only: the study {study!r} has none of the chosen methods")
    return {
        **config,
        "studies": kept,
        "fairgan": config["fairgan"] if "fairgan" in studies else None,
    }


def quick_studies(config: Mapping[str, Any]) -> dict[str, Any]:
    """One seed of the main methods and the user's own, unless `only` names others."""
    studies, methods = _named(config)
    own = [name for name, entry in config["methods"].items() if is_own(entry["encoder"])]
    kept = _narrowed(config["studies"], studies or QUICK_STUDIES, methods or QUICK_METHODS + own)
    return {
        # Auditing whole sweeps would take most of the time, except on the small Gaussians.
        name: study
        | {"most_seeds": 1, "audit_seeds": None, "front_seeds": int(study["data"] == "gaussians")}
        for name, study in kept.items()
    }


def _named(config: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    only, studies, methods = config["only"], [*config["studies"], "fairgan"], config["methods"]
    for name in only:
        if name not in studies and name not in methods:
            raise ValueError(f"only: {unknown('study or method', name, [*studies, *methods])}")
    return [name for name in only if name in studies], [name for name in only if name in methods]


def _narrowed(
    studies: Mapping[str, Any], names: Collection[str], methods: Collection[str]
) -> dict[str, Any]:
    kept = {}
    for name, study in studies.items():
        entries = {method: entry for method, entry in study["methods"].items() if method in methods}
        if name in names and entries:
            kept[name] = study | {"methods": entries}
    return kept
