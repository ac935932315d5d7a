import re

import numpy as np
import pandas as pd
import torch
import yaml
from PIL import Image
from scratch_workflow import ROOT, set_up, snakemake, study

from fairrep.images.resnet import CifarResNet, save_weights


def test_a_missing_file_leaves_a_gap_that_the_next_run_fills(tmp_path, closed_url):
    studies = {
        "gaussians": study("gaussians", linear_sarl={"lam": [0, 1]}),
        "german-authors": study("german-authors", linear_sarl={"lam": [0, 1]}) | {"audit_seeds": 1},
    }
    set_up(tmp_path, closed_url, studies)
    output = snakemake(tmp_path)
    assert "table1: results/tables/table1.csv; not run on german-authors" in output
    assert "figure5a: results/figures/figure5a.pdf\n" in output
    assert closed_url in output
    assert "put it in mirror" in output
    page = (tmp_path / "results/report.html").read_text()
    assert "sarl-german.mat could not be had" in page
    table = tmp_path / "results/tables/table1.csv"
    assert set(pd.read_csv(table)["status"]) == {"not run"}
    front = pd.read_csv(tmp_path / "results/figures/figure5a.csv").set_index(["metric", "lam"])
    assert front["mean"]["adversary_accuracy", 0] > 0.56 > front["mean"]["adversary_accuracy", 1]

    (tmp_path / "shelf").rename(tmp_path / "mirror")
    output = snakemake(tmp_path)
    assert "not run on" not in output
    assert len(set(re.findall(r"^\[\d+/(\d+)\]", output, re.MULTILINE))) == 1  # the total
    assert re.search(r"replicated +Every α between its bounds", output)
    target = pd.read_csv(table).set_index("metric").loc["target_accuracy"]
    assert (target["status"], target["seeds"], target["published"]) == ("ok", 2, 0.763)
    assert target["mean"] > 0.7
    assert pd.read_csv(table).set_index("metric")["seeds"]["attacker_auc"] == 1
    assert "of 2 informative published numbers replicate" in output
    page = (tmp_path / "results/report.html").read_text()
    assert "could not be had" not in page
    assert "<td>nan</td>" not in page
    assert "<td>fit_sweep</td><td>2</td>" in page  # the costs
    assert "Nothing to be done" in snakemake(tmp_path)
    snakemake(tmp_path, "--report", "snakemake.html")
    assert "figure5a.png" in (tmp_path / "snakemake.html").read_text()
    assert "Nothing to be done" in snakemake(tmp_path, "offline")


def test_strict_runs_wrong_checksums_and_bad_configurations_fail(tmp_path, closed_url):
    set_up(tmp_path, closed_url, {"german": study("german", raw={})})
    assert "could not be had" in snakemake(tmp_path, "--config", "strict=True", succeeds=False)
    assert "did you mean 'seeds'" in snakemake(tmp_path, "--config", "seed=1", succeeds=False)
    assert "no study for table2" in snakemake(tmp_path, "table2", succeeds=False)
    (tmp_path / "mirror").mkdir()
    (tmp_path / "mirror/german.data").write_text("something else")
    assert "wrong checksum" in snakemake(tmp_path, succeeds=False)


def test_from_an_image_archive_to_figure_5b(tmp_path, closed_url):
    methods = {"linear_sarl": {"lam": [0, 0.3, 1]}, "ml_arl": {"penalty": 0.1}}
    end_to_end = {"enabled": True, "steps": 2, "batch_size": 4, "learning_rate": 0.001, "size": 4}
    set_up(
        tmp_path,
        closed_url,
        {"cifar100": study("cifar100", **methods)},
        mirrors=["shelf"],
        seeds=[0],
        end_to_end=end_to_end,
    )
    assert "epoch 2/2" in snakemake(tmp_path, "figure5b")
    drawn = pd.read_csv(tmp_path / "results/figures/figure5b.csv")
    target = drawn[drawn["metric"] == "target_accuracy"].set_index(["method", "lam"])
    assert target["mean"]["linear-sarl", 0] > 0.9
    assert target["status"]["linear-sarl", 1] == "1 of 1 empty"
    assert "resnet18" in target["setting"]["ml-arl", 0.1]
    (note,) = (tmp_path / "logs/devices/fit/cifar100").iterdir()
    assert note.name == "ml-arl.txt" and re.match(r"cpu .*float32", note.read_text())
    accuracy = pd.read_csv(tmp_path / "results/backbone/accuracy.csv")
    assert list(accuracy["part"]) == ["train", "validation", "test"]


def test_a_study_of_a_folder_of_images(tmp_path, closed_url):
    random, rows = np.random.default_rng(0), []
    (tmp_path / "photos").mkdir()
    for number, (bright, red, tall) in enumerate(random.integers(2, size=(150, 3))):
        colour = 60 + 100 * bright + np.array([50 * red, 0, 0]) + random.integers(30, size=3)
        Image.new("RGB", (20, 20 + 9 * tall), tuple(colour)).save(tmp_path / f"photos/{number}.png")
        rows.append([f"{number}.png", ["dark", "bright"][bright], red, tall])
    rows[0][1] = "unsure"
    pd.DataFrame(rows).to_csv(tmp_path / "t.csv", sep=";", header=False, index=False)
    torch.manual_seed(0)
    save_weights(CifarResNet(1), tmp_path / "net.safetensors")
    entry = {
        "file": "t.csv",
        "names": "File,=light,red,tall",
        "missing": ["unsure"],
        "target": "=light",
        "sensitive": ["red", "tall"],
        "images": {"folder": "photos", "column": "file", "backbone": "net.safetensors"},
        "methods": ["raw"],
    }
    set_up(tmp_path, closed_url, {"mine": entry}, seeds=[0])
    assert "1 of 150 rows" in snakemake(tmp_path, "mine")
    table = pd.read_csv(tmp_path / "results/tables/mine.csv").set_index("metric")["mean"]
    assert table["target_accuracy"] > 0.95
    assert table["attacker_auc"] > 0.65
    assert (tmp_path / "results/figures/mine.png").exists()


def test_quick_shows_the_other_rows_beside_a_crash_and_tries_it_again(tmp_path, closed_url):
    (tmp_path / "mine.py").write_text(
        "from sklearn.decomposition import PCA\nimport os\nos.stat('key')\n"
    )
    (tmp_path / "mine.yaml").write_text(
        'methods:\n  mine: {encoder: "mine.py:PCA", label: "[b]Mine"}'
    )
    set_up(tmp_path, closed_url, {"gaussians": study("gaussians", raw={}, ssgd={})})
    arguments = ["quick", "--configfile", "mine.yaml"]
    output = snakemake(tmp_path, *arguments, succeeds=False)
    assert "mine.py, line 3: FileNotFoundError" in output
    assert re.search(r"No privacy +[89]\d\.\d ", output)
    assert "[b]Mine on Gaussians: crashed." in output
    assert "SSGD" not in output
    assert [path.name for path in (tmp_path / "results/studies").iterdir()] == ["quick"]

    (tmp_path / "key").touch()
    output = snakemake(tmp_path, *arguments)
    assert re.findall(r"fit_sweep (.*)", output) == ["quick/gaussians mine"]
    table = pd.read_csv(tmp_path / "results/tables/quick.csv").set_index(["metric", "method"])
    assert table["seeds"]["target_accuracy", "mine"] == 1
    assert table["mean"]["attacker_auc", "mine"] > 0.85
    output = snakemake(tmp_path, *arguments)
    assert "fit_sweep" not in output
    assert "[b]Mine" in output


def test_fairgans_rules(tmp_path, closed_url):
    fairgan = yaml.safe_load((ROOT / "config.yaml").read_text())["fairgan"]
    fairgan["gan"] |= {"steps": 10, "reprogramming_steps": 5, "deltas": [3, 6]}
    fairgan["source"]["steps"] = 20
    steps = {"classifier-only": 10, "realism": 10, "fair": 10}
    grid = {"gammas": [1, 10], "rates": [0.01], "deltas": [10], "direct_steps": [100]}
    fairgan["reprogramming"] |= grid | {"steps": steps}
    short = {"steps": 8, "deltas": [1]}
    levels = short | {"gammas": [0.5], "classifier_steps": [8]}
    fairgan["published"] = {"gan": short, "reprogramming": levels}
    fairgan["scenarios"] = {"dddt": fairgan["scenarios"]["dddt"]}
    set_up(tmp_path, closed_url, {}, fairgan=fairgan, mirrors=["shelf"], seeds=[0])
    output = snakemake(tmp_path)
    assert len(set(re.findall(r"^\[\d+/(\d+)\]", output, re.MULTILINE))) == 1
    table = pd.read_csv(tmp_path / "results/tables/fairgan.csv")
    methods = table.groupby("dataset")["method"].agg(set)
    assert {"direct", "gan", "fairgan", "fairgan-paper"} <= methods["adult"]
    assert "reprogrammed-gan" in methods["adult-graduates"]
    assert {"direct", "classifier-only", "realism", "fair"} <= methods["dddt"]
    assert {"realism-paper", "realism-paper-0.5", "fair-paper"} <= methods["dddt"]
    curves = pd.read_csv(tmp_path / "results/figures/fairgan-curves.csv")
    assert set(curves.groupby(["dataset", "method"])["step"].max()) == {16}
    means = table.set_index(["dataset", "method", "metric"])["mean"].sort_index()
    # The made-up label follows from one column, and ten steps cannot make realistic rows.
    assert means["dddt", "direct", "target_balanced_accuracy"] > 0.9
    distances = means[:, :, "worst_column_distance"]
    assert distances["adult", "gan"] > distances["adult", "noise-floor"]
    sweeps = pd.read_csv(tmp_path / "results/tables/fairgan-sweeps.csv")
    assert set(sweeps.query("method == 'realism'")["gamma"]) == {1, 10}
    shares = pd.read_csv(tmp_path / "results/figures/fairgan.csv")
    np.testing.assert_allclose(
        shares.query("method == 'real'").groupby(["dataset", "column"])["share"].sum(), 1
    )
    assert "Reprogrammed FairGAN" in (tmp_path / "results/report.html").read_text()
