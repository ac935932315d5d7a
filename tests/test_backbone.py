import dataclasses
import hashlib

import numpy as np
import pytest
import torch
from fake_files import write_cifar
from PIL import Image
from safetensors.torch import save_file
from scratch_workflow import ROOT
from torchvision.models import resnet18, resnet50

from fairrep.core import devices
from fairrep.core.devices import pick_device
from fairrep.images import extract
from fairrep.images.cifar import read_cifar
from fairrep.images.extract import extract_features, top1_accuracy
from fairrep.images.folder import folder_features
from fairrep.images.pixels import normalise
from fairrep.images.resnet import CifarResNet, load_weights, save_weights
from fairrep.images.train import Recipe, train_backbone

RECIPE = Recipe(
    epochs=4, blocks=1, batch_size=16, sizes=[16, 32], filter_rate=0.05, other_rate=0.1, seed=0
)
GPUS = [
    pytest.param(name, marks=pytest.mark.skipif(not present, reason=f"no {name} device"))
    for name, present in [
        ("cuda", torch.cuda.is_available()),
        ("mps", torch.backends.mps.is_available()),
    ]
]


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return read_cifar(write_cifar(tmp_path_factory.mktemp("cifar") / "tiny.tar.gz"))


@pytest.fixture(scope="module")
def model(images, tmp_path_factory):
    return train(images, tmp_path_factory.mktemp("checkpoints"))


def train(images, folder, recipe=RECIPE, device="cpu", **options):
    return train_backbone(
        images["train"], images["validation"], recipe, folder, device=device, **options
    )


def same_weights(first, second):
    weights = (one.state_dict().values() for one in (first, second))
    return all(map(torch.equal, *weights, strict=True))


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def test_the_split_does_not_depend_on_the_archives_order(images, tmp_path):
    shuffled = read_cifar(write_cifar(tmp_path / "other.tar.gz", order_seed=1))
    for name, part in images.items():
        np.testing.assert_array_equal(part.pixels, shuffled[name].pixels)
    assert list(np.bincount(images["validation"].fine)) == [4] * 4
    seen = {image.tobytes() for image in images["train"].pixels}
    assert len(seen) == 144
    assert not seen & {image.tobytes() for image in images["validation"].pixels}


def test_the_default_network_has_110_layers():
    layers = [weight for weight in CifarResNet().parameters() if weight.shape[2:] == (3, 3)]
    assert len(layers) + 1 == 110


def test_the_card_describes_the_shipped_weights():
    weights = ROOT / "workflow/resources/resnet110.safetensors"
    digest = hashlib.sha256(weights.read_bytes()).hexdigest()
    assert digest in weights.with_suffix(".md").read_text(encoding="utf-8")
    assert len(load_weights(weights).blocks) == 54


def test_training_learns(images, model):
    test = images["test"]
    assert top1_accuracy(model, extract_features(model, test.pixels), test.fine) > 0.9
    fresh = CifarResNet(1)
    assert top1_accuracy(fresh, extract_features(fresh, test.pixels), test.fine) < 0.6


def test_an_interrupted_run_resumes_exactly(images, model, tmp_path):
    def interrupt(message):
        if message.startswith("epoch 2/"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(images, tmp_path, progress=interrupt)
    messages = []
    assert same_weights(train(images, tmp_path, progress=messages.append), model)
    assert [message[:9] for message in messages] == ["epoch 3/4", "epoch 4/4"]
    assert not same_weights(train(images, tmp_path, dataclasses.replace(RECIPE, seed=1)), model)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.02)])
def test_extraction_matches_the_plain_network(images, model, monkeypatch, dtype, tolerance):
    monkeypatch.setattr(extract, "fast_dtype", lambda device: dtype)
    pixels = images["train"].pixels
    expected = model.features(normalise(torch.from_numpy(pixels))).detach().numpy()
    found = extract_features(model, pixels, device="cpu")
    assert found.shape == (144, 64)
    assert relative_error(found, expected) < tolerance < relative_error(found[::-1], expected)


def test_weights_survive_a_round_trip_and_other_files_are_refused(images, model, tmp_path):
    save_weights(model, tmp_path / "weights")
    features = [
        extract_features(one, images["test"].pixels)
        for one in (load_weights(tmp_path / "weights"), model)
    ]
    assert relative_error(*features) < 0.02
    torch.save(model.state_dict(), tmp_path / "pickled")
    with pytest.raises(ValueError, match="safetensors"):
        load_weights(tmp_path / "pickled")


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_device_order(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(devices, "_fault_of", lambda kind: "")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert pick_device().type == expected
    if not cuda:
        with pytest.raises(ValueError, match="'cuda' is not on this machine"):
            pick_device("cuda")


@pytest.mark.parametrize("device", GPUS)
def test_a_gpu_extracts_and_trains_like_the_cpu(images, model, tmp_path, device):
    test = images["test"]
    features = [extract_features(model, test.pixels, device=one) for one in (device, "cpu")]
    assert relative_error(*features) < 0.03
    trained = train(images, tmp_path, device=device)
    assert top1_accuracy(trained, extract_features(trained, test.pixels), test.fine) > 0.9


@pytest.mark.parametrize("build", [resnet18, resnet50])
def test_a_folder_goes_through_a_torchvision_resnet(tmp_path, monkeypatch, build):
    monkeypatch.setattr(extract, "fast_dtype", lambda device: torch.float32)
    network = build().eval()
    save_file(network.state_dict(), tmp_path / "weights.safetensors")
    pixels = np.random.default_rng(0).integers(256, size=(224, 224, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    Image.new("L", (50, 90)).save(tmp_path / "b.jpg")
    network.fc = torch.nn.Identity()
    scaled = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    expected = network(torch.tensor(scaled).float().permute(2, 0, 1)[None]).detach().numpy()[0]
    found = folder_features(
        tmp_path, ["b.jpg", "a.png"], tmp_path / "weights.safetensors", device="cpu"
    )
    assert relative_error(found[1], expected) < 1e-4 < relative_error(found[0], expected)
    with pytest.raises(FileNotFoundError, match="c.png"):
        folder_features(tmp_path, ["a.png", "c.png"], tmp_path / "weights.safetensors")
