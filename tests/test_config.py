import functools
from pathlib import Path

import pytest
import yaml

from fairrep.studies.config import read_config

CONFIG = (Path(__file__).parents[1] / "config.yaml").read_text()


def changed(place, value):
    config = yaml.safe_load(CONFIG)
    *parents, key = place.split(".")
    functools.reduce(dict.__getitem__, parents, config)[key] = value
    return read_config(config)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("strcit", True, "unknown key 'strcit'; did you mean 'strict'"),
        ("seeds", [1, 1], "seeds: a value is listed twice"),
        ("seeds", [], "seeds: .*at least 1"),
        ("device", "gpu", "device: .*'cuda'.*not 'gpu'"),
        ("backbone.recipe.epochs", 0, "backbone.recipe.epochs: .*greater than 0"),
        ("methods.linear-sarl.lam", [0, 2], "methods.linear-sarl.lam.1: .*not 2"),
        ("methods.linear-sarl.lamda", 0, "methods.linear-sarl: unknown key 'lamda'"),
        ("methods.raw.encoder", "sral", "unknown encoder 'sral'; did you mean 'sarl'"),
        ("studies.adult.methods.linear-srl", {}, "studies.adult.methods: unknown method"),
        ("studies.adult.methods.raw", {"lam": 1}, "studies.adult.methods.raw: unknown key 'lam'"),
        ("studies.adult.data", "adults", "studies.adult.data: "),
    ],
)
def test_a_mistake_is_named(place, value, message):
    with pytest.raises(ValueError, match=message):
        changed(place, value)


def test_a_study_changes_or_drops_a_method_for_itself_alone():
    studies = changed("studies.adult.methods", {"linear-sarl": {"lam": 0.3}, "raw": None})[
        "studies"
    ]
    assert studies["adult"]["methods"] == {
        "linear-sarl": {"encoder": "sarl", "lam": [0.3], "kernel": ["linear"]}
    }
    assert len(studies["german"]["methods"]["linear-sarl"]["lam"]) > 1
    assert "adult" not in changed("studies.adult", None)["studies"]
