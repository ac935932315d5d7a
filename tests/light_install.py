"""What an install without torch must do. `.ci/light` runs this in one, with a scratch folder."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from typer.testing import CliRunner

import fairrep
from fairrep.cli import app

TESTS = Path(__file__).parent.absolute()
REPAIR = TESTS / "format3/repair.safetensors"
ROLES = "--target repaid --sensitive sex"


def run(line, *paths, code=0):
    command, *options = line.split()
    result = CliRunner().invoke(app, [command, *map(str, paths), *options], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


assert not find_spec("torch")
assert "site-packages" in fairrep.__file__
Path(sys.argv[1]).mkdir()
os.chdir(sys.argv[1])

saved = sorted(set(TESTS.glob("format*/*.safetensors")) - {REPAIR})
assert len(saved) >= 6
for file in saved:
    table = file.with_name("expected.csv")
    run("transform --out z.csv --force", file, table)
    np.testing.assert_allclose(pd.read_csv("z.csv")["z0"], pd.read_csv(table)[file.stem], atol=1e-6)

assert "--sensitive" in run("fit --help")
run("example loans.xlsx")
run(f"fit loans.xlsx {ROLES} --out encoder")
assert Path("encoder/report.html").exists()
assert "sex: leaks" in run(f"audit loans.xlsx {ROLES}")
run(f"synthesize loans.xlsx {ROLES} --out fair.csv")
assert len(pd.read_csv("fair.csv")) == 6000
run("repair loans.xlsx --sensitive sex --out repaired.csv --save repair.safetensors")
run("repair loans.xlsx --sensitive sex --out again.csv --using repair.safetensors")
assert Path("again.csv").read_text() == Path("repaired.csv").read_text()
fairrep.load(REPAIR)
assert "fairrep[networks]" in run(
    f"synthesize loans.xlsx {ROLES} --method fairgan --out g.csv", code=2
)
if find_spec("pyarrow"):
    run("transform encoder loans.xlsx --out z.parquet")
    assert 1 < pd.read_parquet("z.parquet")["z0"].nunique() < 100
else:
    assert "fairrep[parquet]" in run("transform encoder loans.xlsx --out z.parquet", code=2)
