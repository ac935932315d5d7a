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
from fairrep.tabular.reading import read_table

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
    Path("year=2020").mkdir()  # given a path, Arrow would make a column of this name
    run("transform encoder loans.xlsx --out year=2020/z.parquet")
    opened = set()
    sys.addaudithook(lambda event, call: event == "open" and opened.add(Path(str(call[0])).name))
    for verbatim in (False, True):
        z = read_table("year=2020/z.parquet", verbatim=verbatim)
        assert 1 < z["z0"].nunique() < 100 and "year" not in z
    # A file that Python opens for Arrow's threads can abort the process as it exits.
    read_table("fair.csv")
    assert "fair.csv" in opened and "z.parquet" not in opened
else:
    assert "fairrep[parquet]" in run("transform encoder loans.xlsx --out z.parquet", code=2)
