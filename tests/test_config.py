import functools
from pathlib import Path

import pytest
import yaml

from fairrep.studies.config import read_config

CONFIG = (Path(__file__).parents[1] / "config.yaml").read_text()
PCA = {"encoder": "sklearn.decomposition:PCA"}


def changed(place, value, **methods):
    config = yaml.safe_load(CONFIG)
    config["methods"] |= methods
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
        ("methods.mine", {"encoder": "absent.py:A"}, "methods.mine: there is no file .*absent.py"),
        ("methods.mine", {"encoder": "absent.A"}, "methods.mine: there is no module 'absent'"),
        ("methods.mine", {"encoder": "my_file.py"}, "methods.mine: .*must name a class"),
        ("methods.mine", PCA | {"tol": []}, "methods.mine.tol: .*at least 1"),
        ("methods.mine", PCA | {"label": "LEACE"}, "another method is called 'LEACE'"),
        ("only", ["adlut"], "only: unknown study or method 'adlut'; did you mean 'adult'"),
        ("only", ["adult", "ssgd"], "only: none of the chosen studies has the method 'ssgd'"),
        ("figures.width", 0, "figures.width: "),
    ],
)
def test_a_mistake_is_named(place, value, message):
    with pytest.raises(ValueError, match=message):
        changed(place, value)


@pytest.mark.parametrize(
    ("place", "text", "value"),
    [
        ("strict", "true", True),
        ("strict", "false", False),
        ("end_to_end.enabled", "true", True),
        ("end_to_end.learning_rate", "0.01", 0.01),
        ("backbone.recipe.sizes", ["16", "32"], [16, 32]),
        ("figures.titles", "false", False),
    ],
)
def test_a_value_may_be_text_as_the_command_line_passes_it(place, text, value):
    assert functools.reduce(dict.__getitem__, place.split("."), changed(place, text)) == value
    with pytest.raises(ValueError, match=f"{place}: .*not 'soon'"):
        changed(place, "soon")


def test_a_study_changes_or_drops_a_method_for_itself_alone():
    studies = changed("studies.adult.methods", {"linear-sarl": {"lam": 0.3}, "raw": None})[
        "studies"
    ]
    assert studies["adult"]["methods"] == {
        "linear-sarl": {"encoder": "sarl", "lam": [0.3], "kernel": ["linear"]}
    }
    assert len(studies["german"]["methods"]["linear-sarl"]["lam"]) > 1
    assert "adult" not in changed("studies.adult", None)["studies"]


def methods_by_study(studies):
    return {name: list(study["methods"]) for name, study in studies.items()}


def test_only_picks_studies_and_methods():
    config = changed("only", ["adult", "german", "raw", "mine"], mine=PCA)
    expected = {"adult": ["raw", "mine"], "german": ["raw", "mine"]}
    assert methods_by_study(config["studies"]) == methods_by_study(config["quick"]) == expected
    assert config["fairgan"] is None
    assert methods_by_study(changed("only", "ssgd")["studies"]) == {
        "gaussians": ["ssgd"],
        "cifar100": ["ssgd"],
        "gaussians-authors": ["ssgd"],
    }
    config = changed("only", "fairgan")
    assert config["fairgan"] and not config["studies"]


def test_a_users_method_joins_every_study_unless_one_lists_it():
    def joined(config):
        return [name for name, study in config["studies"].items() if "mine" in study["methods"]]

    config = changed("strict", False, mine=PCA | {"tol": "1e-3", "label": "Mine"})
    assert joined(config) == list(config["studies"])
    assert config["quick"]["adult"]["methods"]["mine"] == PCA | {"tol": [0.001]}
    assert config["labels"]["mine"] == "Mine"
    assert joined(changed("studies.german.methods.mine", {}, mine=PCA)) == ["german"]
    assert joined(changed("studies.gaussians.methods.mine", None, mine=PCA)) == joined(config)[1:]
