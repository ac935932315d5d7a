"""Image files of every depth, backbones from the Hub, and extraction's threads."""

import json
import os
import shutil
import subprocess
import sys

import huggingface_hub
import imagecodecs
import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file
from scratch_workflow import ROOT, set_up
from torchvision.models import resnet18

from fairrep.images import extract
from fairrep.images.decoding import find_levels, read_square
from fairrep.images.folder import folder_features
from fairrep.images.hub import download_backbone
from fairrep.images.resnet import CifarResNet, save_weights
from fairrep.report import provenance

COLOUR = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
GREY = COLOUR[..., 0]
COMMIT = "c0ffee" * 6 + "0123"


def read(*paths):
    levels = find_levels(paths)
    return [read_square(path, 32, levels.get(path)).transpose(1, 2, 0) for path in paths]


def write(path, values, **options):
    imagecodecs.imwrite(path, np.ascontiguousarray(values), **options)
    return path


@pytest.mark.parametrize(
    ("name", "values", "dtype", "scale", "offset"),
    [
        ("8.png", COLOUR, "uint8", 1, 0),
        ("12.png", GREY, "uint16", 16, 0),
        ("16.png", GREY, "uint16", 257, 0),
        ("12-colour.png", COLOUR, "uint16", 16, 0),
        ("12-colour.tif", COLOUR, "uint16", 16, 0),
        ("10.tif", GREY, "uint16", 4, 0),
        ("integers.tif", GREY, "int32", 1, 0),
        ("signed.tif", GREY, "int16", 16, -1024),
        ("narrow.tif", GREY, "uint16", 1, 30_000),
        ("unit.tif", GREY, "float32", 1 / 255, 0),
        ("255.tif", GREY, "float32", 1, 0),
    ],
)
def test_every_depth_reads_as_its_8_bit_original(tmp_path, name, values, dtype, scale, offset):
    versions = [values, values // 3]  # the darker one must stay darker
    paths = [
        write(tmp_path / f"{k}-{name}", (one.astype(float) * scale + offset).astype(dtype))
        for k, one in enumerate(versions)
    ]
    for found, expected in zip(read(*paths), versions, strict=True):
        assert (found == np.atleast_3d(expected)).all()


def test_colour_planes_and_orientation_of_deep_files(tmp_path):
    planes = COLOUR.transpose(2, 0, 1).astype(np.uint16) * 16
    path = write(tmp_path / "planes.tif", planes, photometric="rgb", planarconfig="separate")
    assert (read(path)[0] == COLOUR).all()
    exif = Image.Exif()
    exif[0x0112] = 6  # a quarter turn
    for name in ("turned.png", "turned.tif"):
        Image.fromarray(GREY.astype(np.uint16) * 16).save(tmp_path / name, exif=exif)
        assert (read(tmp_path / name)[0][..., 0] == np.rot90(GREY, -1)).all()


def test_images_that_cannot_be_scaled_are_named(tmp_path):
    paths = [write(tmp_path / f"{k}.png", GREY.astype(np.uint16) * k) for k in (16, 257)]
    with pytest.raises(ValueError, match="16.png would be black.*257.png"):
        read(*paths)
    with pytest.raises(ValueError, match="gaps.tif.*NaN"):
        read(write(tmp_path / "gaps.tif", np.where(GREY, GREY, np.nan).astype(np.float32)))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "16 bits"])
@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_on_a_transparent_ground_shows(tmp_path, mode, ink):
    stroke, path = GREY > 200, tmp_path / "drawing.png"
    layers = np.dstack([np.full_like(COLOUR, ink), 255 * stroke]).astype(np.uint8)
    if mode == "16 bits":
        write(path, layers.astype(np.uint16) * 257)
    else:
        Image.fromarray(layers).convert(mode).save(path)
    assert (read(path)[0] == np.where(stroke, ink, 255 - ink)[..., None]).all()


@pytest.mark.parametrize(("name", "kept"), [("cut.jpg", 0.8), ("cut.png", 0.5), ("empty.jpg", 0)])
def test_a_damaged_file_is_named(tmp_path, name, kept):
    Image.fromarray(COLOUR).save(path := tmp_path / name)
    save_weights(CifarResNet(1), tmp_path / "weights")
    assert folder_features(tmp_path, [name], tmp_path / "weights").shape == (1, 64)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=f"{name} cannot be read"):
        folder_features(tmp_path, [name], tmp_path / "weights")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A repository's cached files, and the revisions that were asked for."""
    snapshot, asked = tmp_path / "snapshots" / COMMIT, []
    snapshot.mkdir(parents=True)

    def fetch(repository, name, revision):
        asked.append(revision)
        return snapshot / name

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    return snapshot, asked


def test_a_repository_comes_at_one_commit_with_its_own_normalisation(tmp_path, hub, monkeypatch):
    monkeypatch.setattr(extract, "fast_dtype", lambda device: torch.float32)
    snapshot, asked = hub
    network = resnet18().eval()
    save_file(network.state_dict(), snapshot / "model.safetensors")
    config = {"architecture": "resnet18", "pretrained_cfg": {"mean": [0.5] * 3, "std": [0.5] * 3}}
    (snapshot / "config.json").write_text(json.dumps(config))
    download_backbone("some/net@v1", folder := tmp_path / "data/backbones/some/net@v1")
    assert asked == ["v1", COMMIT]
    assert f"some/net@{COMMIT}" in list(provenance.setting(ROOT, tmp_path)["Value"])

    pixels = COLOUR.repeat(7, 0).repeat(7, 1)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    network.fc = torch.nn.Identity()
    expected = network(torch.tensor(pixels / 127.5 - 1).float().permute(2, 0, 1)[None])
    found = folder_features(tmp_path, ["a.png"], folder / "model.safetensors", device="cpu")
    np.testing.assert_allclose(found, expected.detach(), atol=1e-4)

    (folder / "config.json").write_text(json.dumps({"architecture": "resnetblur18"}))
    with pytest.raises(ValueError, match="its architecture is resnetblur18"):
        folder_features(tmp_path, ["a.png"], folder / "model.safetensors")


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ({"architecture": "resnet50_gn"}, "resnet50_gn"),
        ({"architecture": "resnet18", "model_args": {"act_layer": "silu"}}, "silu"),
        ({"architecture": "resnet18", "global_pool": "max"}, "max"),
        ({"architectures": ["ResNetModel"]}, "ResNetModel"),
    ],
)
def test_another_architecture_is_refused_before_its_weights_come(tmp_path, hub, config, named):
    snapshot, asked = hub
    (snapshot / "config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match=f"some/net is not.*{named}"):
        download_backbone("some/net", tmp_path / "out")
    assert len(asked) == 1


@pytest.mark.skipif(not shutil.which("slurmctld") or os.geteuid(), reason="needs Slurm, and root")
def test_the_submitting_machine_fetches_a_backbone(tmp_path, closed_url, monkeypatch):
    snapshot = tmp_path / "cache/models--some--net.a1/snapshots" / COMMIT
    snapshot.mkdir(parents=True)
    (snapshot / "config.json").write_text('{"architecture": "resnet18"}')
    (snapshot / "model.safetensors").write_text("weights")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ENDPOINT", closed_url)
    (tmp_path / "photos").mkdir()
    (tmp_path / "t.csv").touch()
    images = {"folder": "photos", "column": "file", "backbone": f"some/net.a1@{COMMIT}"}
    entry = {"file": "t.csv", "target": "y", "sensitive": ["s"], "methods": ["raw"]}
    set_up(tmp_path, closed_url, {"mine": entry | {"images": images}})
    # As docs/cluster.md gives it, with no --cores.
    command = [sys.executable, "-m", "snakemake", "--profile", ROOT / "profiles/slurm"]
    options = "mine --until download_backbone --slurm-status-command squeue"
    options += " --slurm-init-seconds-before-status-checks 1"
    run = subprocess.run(
        ["bash", ROOT / ".ci/slurm", *command, "-s", ROOT / "Snakefile", *options.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert "has been submitted" not in run.stdout + run.stderr
    weights = tmp_path / "data/backbones" / images["backbone"] / "model.safetensors"
    assert weights.read_text() == "weights"


def test_features_do_not_depend_on_the_number_of_threads():
    pixels = np.random.default_rng(0).integers(256, size=(150, 3, 32, 32), dtype=np.uint8)
    model, before, found = CifarResNet(1), torch.get_num_threads(), []
    for threads in (1, 3, before):
        torch.set_num_threads(threads)
        found.append(extract.extract_features(model, pixels, device="cpu"))
        assert torch.get_num_threads() == threads
    np.testing.assert_array_equal(found[0], found[1])
