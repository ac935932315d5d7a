import shutil

import pytest

from fairrep.studies import fingerprint

FILES = {
    "helper.py": "",
    "unused.py": "",
    "pack/__init__.py": "from . import early",
    "pack/early.py": "",
    "pack/cousin.py": "",
    "pack/inner/__init__.py": "",
    "pack/inner/sibling.py": "",
}
KERNELS = "src/fairrep/encoders/sarl/kernels.py"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(fingerprint.SOURCE, tmp_path / "src", ignore=lambda *_: ["__pycache__"])
    monkeypatch.setattr(fingerprint, "SOURCE", tmp_path / "src")
    (tmp_path / "pack/inner").mkdir(parents=True)
    for name, text in (FILES | {"script.py": ""}).items():
        (tmp_path / name).write_text(text)
    return tmp_path


def after_appending(folder, file, text, module="pack.inner.method"):
    with (folder / file).open("a") as source:
        source.write(f"\n{text}\n")
    fingerprint._read.cache_clear()
    return fingerprint.fingerprint(folder / "script.py", module, folders=[folder])


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("from fairrep.encoders.sarl.estimator import SARL", KERNELS),
        ("from fairrep import SARL", KERNELS),
        ("from fairrep import *", KERNELS),
        ("import fairrep as f", KERNELS),
        ("import helper", "helper.py"),
        ("lazy from helper import x", "helper.py"),
        ("def late():\n    from helper import x", "helper.py"),
        ("importlib.import_module('helper')", "helper.py"),
        ("from . import sibling", "pack/inner/sibling.py"),
        ("from .sibling import x", "pack/inner/sibling.py"),
        ("from ..cousin import x", "pack/cousin.py"),
        ("", "pack/early.py"),
        ("this is not Python", "pack/inner/method.py"),
    ],
)
def test_it_follows_every_kind_of_import_and_nothing_else(folder, line, file):
    before = after_appending(folder, "pack/inner/method.py", line)
    assert after_appending(folder, "unused.py", "x = 1") == before
    assert after_appending(folder, "src/fairrep/report/style.py", "x = 1") == before
    assert after_appending(folder, file, "x = 1") != before


def test_comments_and_the_packages_other_names_do_not_count(folder):
    before = after_appending(folder, "pack/inner/method.py", "from fairrep import audit")
    assert after_appending(folder, "src/fairrep/leakage/audit.py", "# a comment") == before
    assert after_appending(folder, KERNELS, "x = 1") == before


def test_it_follows_pythons_own_path_and_an_installed_methods_version(folder, monkeypatch):
    (folder / "elsewhere").mkdir()
    (folder / "elsewhere/far_away.py").touch()
    monkeypatch.syspath_prepend(folder / "elsewhere")
    before = after_appending(folder, "pack/inner/method.py", "import far_away")
    assert after_appending(folder, "elsewhere/far_away.py", "x = 1") != before

    before = after_appending(folder, "unused.py", "", "sklearn.decomposition")
    monkeypatch.setattr(fingerprint.metadata, "version", lambda name: "99")
    fingerprint._version.cache_clear()
    assert after_appending(folder, "unused.py", "", "sklearn.decomposition") != before
