"""Devices, exact resumption, and what jobs ask of a cluster. GPUs and `sinfo` are stand-ins."""

import os
import re

import pytest
import torch
import yaml
from fake_files import write_cifar
from scratch_workflow import ROOT, set_up, snakemake, study

from fairrep.core import devices
from fairrep.images.cifar import read_cifar
from fairrep.images.train import Recipe, train_backbone
from fairrep.report import provenance
from fairrep.studies.cluster import gpus_for

PROFILE = ROOT / "profiles/slurm"


def test_a_gpu_that_torch_cannot_run_is_passed_over(monkeypatch, tmp_path, capsys):
    assert devices._fault_of("cpu") == ""  # the trial itself is sound

    def ones(*shape, device):
        raise RuntimeError("CUDA error: no kernel image is available\nadvice")

    monkeypatch.setattr(devices, "_fault_of", devices._fault_of.__wrapped__)
    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.warns(UserWarning, match="no kernel image.*using cpu"):
        assert devices.pick_device().type == "cpu"
    with pytest.raises(ValueError, match="no kernel image"):
        devices.pick_device("cuda")

    devices.record_device("auto", tmp_path / "logs/devices/fit/mine.txt", fast=False)
    assert "using cpu" in capsys.readouterr().out
    facts = dict(provenance.setting(ROOT, tmp_path).to_numpy())
    assert re.match("cpu .*, float32, .*no kernel image", facts["Device of fit mine"])


def test_a_run_that_goes_on_with_other_arithmetic_says_so(tmp_path, monkeypatch):
    images = read_cifar(write_cifar(tmp_path / "tiny.tar.gz"))["validation"]
    recipe, messages = Recipe(2, 1, 16, [16], 0.05, 0.1, 0), []

    def interrupt(message):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "OTHER")
        train_backbone(images, images, recipe, tmp_path, device="cpu", progress=interrupt)
    train_backbone(images, images, recipe, tmp_path, device="cpu", progress=messages.append)
    assert "not as an unbroken run would: it ran on cpu (OTHER)" in messages[0]


@pytest.mark.parametrize(
    ("partitions", "login_has_gpu", "expected"),
    [
        ("main* gpu:a100:4(S:0-1)", False, 1),
        ("main* (null)\nmain* gpu:2", False, 1),
        ("main* (null)\ngpu gpu:4", True, 0),
        ("gpu-less* (null)", False, 0),
    ],
)
def test_auto_asks_the_cluster_and_not_the_login_node(
    tmp_path, monkeypatch, partitions, login_has_gpu, expected
):
    for name in ["sinfo"] + ["nvidia-smi"] * login_has_gpu:
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{partitions}'\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    ask = gpus_for.__wrapped__
    assert [ask(one, on_cluster=True) for one in ("auto", "cpu", "cuda")] == [expected, 0, 1]
    assert ask("auto", on_cluster=False) == login_has_gpu


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_gpu_requests_follow_the_config(tmp_path, closed_url, device):
    studies = {"cifar100": study("cifar100", raw={}, ml_arl={"penalty": 0.1})}
    end_to_end = {"enabled": True, "steps": 2, "batch_size": 4, "learning_rate": 0.001, "size": 4}
    set_up(tmp_path, closed_url, studies, end_to_end=end_to_end, device=device)
    fits = [f"results/studies/cifar100/{one}/embeddings.safetensors" for one in ("raw", "ml-arl")]
    plan = snakemake(tmp_path, *fits, "-n", "--profile", str(PROFILE))
    jobs = re.findall(r"(?s)output: ([^,\s]+).*?resources: ([^\n]*)", plan)
    asking = [output for output, resources in jobs if "gpu=1" in resources]
    backbone = [f"results/backbone/{one}.safetensors" for one in ("features", "resnet110")]
    assert sorted(asking) == ([*backbone, fits[1]] if device == "cuda" else [])
    assert "runtime=480" in plan


def test_every_retry_gets_more_time_and_memory():
    profile = yaml.safe_load((PROFILE / "config.yaml").read_text())
    for resources in [profile["default-resources"], *profile["set-resources"].values()]:
        for key in {"runtime", "mem_mb"} & {*resources}:
            first, second = (eval(str(resources[key]), {"attempt": k}) for k in (1, 2))
            assert second > first
