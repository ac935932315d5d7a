"""The verdicts as a reader sees them, in the report and in the manual."""

import pandas as pd

from fairrep.core.files import PathLike
from fairrep.studies.claims.numbers import VALUES


def read_verdicts(path: PathLike) -> pd.DataFrame:
    table = pd.read_csv(path)
    text = [name for name in table if name not in VALUES]
    return table.assign(**table[text].astype(object).fillna(""))


def shown_claims(claims: pd.DataFrame) -> pd.DataFrame:
    beside = claims["Other arm"] + ": " + claims["Verdict there"] + ". " + claims["Found there"]
    shown = claims[["Verdict", "Claim", "Arm", "Rule"]]
    return shown.assign(
        **{
            "Found, with 95% intervals": claims["Found"],
            "On another arm": beside.str.strip().where(claims["Other arm"] != "", ""),
        }
    )


def shown_numbers(numbers: pd.DataFrame) -> pd.DataFrame:
    text = numbers[VALUES].map(lambda value: "–" if pd.isna(value) else f"{value:z.1f}")
    interval = (" [" + text["Low"] + ", " + text["High"] + "]").where(numbers["Ours"].notna(), "")
    return numbers[["Verdict", "Data", "Method", "Measure"]].assign(
        **{
            "Published": text["Published"] + " ± " + text["Tolerance"],
            "Ours": text["Ours"] + interval,
            "Constant encoder": text["Constant"],
            "Our preprocessing": text["Our preprocessing"],
            "Cause": numbers["Cause"],
        }
    )
