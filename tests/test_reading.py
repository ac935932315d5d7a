from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from fairrep.tabular.cells import as_days
from fairrep.tabular.features import TableFeatures
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import read_table
from fairrep.tabular.writing import SUFFIXES, write_table

CLEAN = "pay,rate,town\n1200,1.5,Köln\n999,,a b\n30,-0.25,NA\n"
EXPECTED = {"pay": [1200, 999, 30], "rate": [1.5, None, -0.25], "town": ["Köln", "a b", None]}


def read(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(tmp_path / name)


def values(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("1200", '"$1,200"').replace("1.5", "150%"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", " , ").replace("\n", "  \n"),
        "\n" + CLEAN.replace("\n", "\n,,\n\n"),
        "Survey of 2024\n\n" + CLEAN,
        "Survey, spring,\n,,\n".replace("Survey, spring", '"Survey, spring",') + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n"),
        ",pay,rate,town\n0,1200,1.5,Köln\n1,999,,a b\n2,30,-0.25,NA\n",
    ],
)
def test_files_as_spreadsheets_save_them(tmp_path, text):
    assert values(read(tmp_path, text)) == EXPECTED


def test_only_empty_rows_are_dropped_and_they_change_no_type(tmp_path):
    assert values(read(tmp_path, "a,b\n1\nNA,?\n,\n2,3\n")) == {
        "a": [1, None, 2],
        "b": [None, None, 3],
    }
    assert read(tmp_path, "a,b\n1,2\n,\n").equals(read(tmp_path, "a,b\n1,2\n"))
    assert values(read(tmp_path, 'a,b\n1.125,"1,2"\n2.375,3\n'))["a"] == [1.125, 2.375]


def test_parquet_types_become_plain_columns(tmp_path):
    given = {
        "v": [[1.0, 2], [3, 4]],
        "d": [Decimal("1.5"), None],
        "t": pd.to_timedelta([1, 2], "s"),
    }
    pd.DataFrame(given | {"town": [" a", "?"]}).to_parquet(tmp_path / "t.parquet")
    expected = {"v0": [1, 3], "v1": [2, 4], "d": [1.5, None], "t": [1, 2], "town": ["a", None]}
    assert values(read_table(tmp_path / "t.parquet")) == expected


def test_a_column_must_mean_what_it_meant_in_training():
    table = pd.DataFrame({"day": ["2021-03-04", "2021-03-14"] * 5, "flag": [True, False] * 5})
    table["code"] = pd.Categorical([-1, 2] * 5)
    features = TableFeatures.fit(table)
    respelt = table.assign(flag=[1, 0] * 5, code=[-1.0, 2.0] * 5)
    np.testing.assert_array_equal(features.encode(respelt), features.encode(table))
    assert not features.unknown_values(respelt)
    assert "in 10 of 10 rows" in features.unknown_values(table.assign(code=7))[0]
    with pytest.raises(ValueError, match="'day' held dates in training, but has '44259'"):
        features.encode(table.assign(day=44259))
    with pytest.raises(ValueError, match="'age' holds numbers, but also 'unknown'"):
        Labelled.of(pd.DataFrame({"y": 0, "age": [*map(str, range(40)), "unknown"]}), "y", ["age"])


def test_a_sheet_with_a_title_and_arrays(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame(EXPECTED).to_excel(book, index=False, startrow=2, startcol=1)
        book.book.active["A1"] = "Survey"
    assert values(read_table(tmp_path / "t.xlsx")) == EXPECTED
    np.savez(tmp_path / "t.npz", x=np.eye(2), y=["a", "b"])
    assert values(read_table(tmp_path / "t.npz")) == {"x0": [1, 0], "x1": [0, 1], "y": ["a", "b"]}
    np.savez(tmp_path / "t.npz", y=np.array([{}, {}]))
    with pytest.raises(ValueError, match="allow_pickle"):
        read_table(tmp_path / "t.npz")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "has no rows"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        ("a;b\n1,234;x\n2,500;y\n", "'1,234' in column 'a' may have a decimal comma"),
        ("a;b\n1.234;1\n980;2\n", "'1.234' in column 'a' may have a decimal point"),
        ('a,b\n1,"urgent\n2,x\n3,27" screen\n', "quotation mark is left open before line 4"),
        ("0.5,1.5\n2.5,3.5\n", "add a header"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "the rows have 3"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("suffix", [one for one in SUFFIXES if one != ".npy"])
def test_formulas_stay_text_and_come_back(tmp_path, suffix):
    table = pd.DataFrame(
        {"=1+1": ["=A1", "@x", "<b>"], "a_b%": [-1.5, 2.0, 3.0], "file": 2**53 - 1}
    )
    write_table(tmp_path / f"t{suffix}", table)
    assert values(read_table(tmp_path / f"t{suffix}")) == values(table)
    if suffix == ".csv":
        assert (tmp_path / "t.csv").read_text().startswith("'=1+1,a_b%,file\n'=A1,-1.5,")


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d %H:%M"]
)
def test_dates_in_any_spelling(spelling):
    days = pd.Series(pd.to_datetime(["1970-01-03", "1970-02-20", None]))
    np.testing.assert_array_equal(as_days(days.dt.strftime(spelling)), [2, 50, np.nan])
    with pytest.raises(ValueError, match="day first or month first"):
        as_days(pd.Series(["01/02/2024", "03/04/2024"]))


def test_gaps_new_categories_order_and_dtypes():
    table = pd.DataFrame(
        {
            "size": [1.0, 3.0, np.nan] * 5,
            "town": pd.Categorical(["A", "B", None] * 5),
            "flag": [True, False, False] * 5,
        }
    )
    features = TableFeatures.fit(table)
    new = pd.DataFrame(
        {"Flag": ["TRUE", "false"], "town": [" b", "new"], "size": [3, None], "more": 0}
    )
    assert features.encode(new).tolist() == [[1, 0, 0, 0, 1, 0, 1], [0, 1, 0, 0, 0, 1, 0]]
    with pytest.raises(ValueError, match="unknown column 'town'; did you mean 'twon'"):
        features.encode(new.rename(columns={"town": "twon"}))
    with pytest.raises(ValueError, match="'size' holds numbers, but one row has 'big'"):
        features.encode(new.assign(size=[3, "big"]))
    with pytest.raises(ValueError, match="holds numbers, but also 'unknown'"):
        TableFeatures.fit(pd.DataFrame({"age": [*map(str, range(60)), "unknown"] * 5}))


def test_identifiers_and_copies_of_the_sensitive_column_are_left_out():
    random, rows = np.random.default_rng(0), 300_000
    sex = random.integers(2, size=rows)
    table = pd.DataFrame(
        {
            "id": [f"p{number}" for number in range(rows)],
            "row": np.arange(rows),
            "number": 10**8 + 997 * random.permutation(rows),
            "patient": [f"p{number // 10}" for number in range(rows)],
            "title": np.array(["Ms", "Mr"])[sex],
            "proxy": np.where(random.random(rows) < 0.9, sex, 1 - sex),
            "sex": sex + 1,
            "y": random.integers(4, size=rows),
        }
    )
    labelled = Labelled.of(table, "y", ["Sex"])
    features = TableFeatures.fit(labelled.inputs, labelled.attributes()[1])
    assert [column.name for column in features.columns] == ["proxy"]
    assert features.left_out["title"] == "is a copy of a sensitive column"


def test_labels_are_counted_and_their_spelling_does_not_matter():
    table = pd.DataFrame(
        {"y": ["yes", "YES", "no", "no", None, "odd"], "s": [1, 2.0, 1, None, 2, 2], "x": 0}
    )
    labelled = Labelled.of(table, "y", ["s"])
    (target,), (sensitive,) = labelled.attributes()
    assert (list(target.values), list(sensitive.values)) == ([2, 2, 0, 1], [0, 1, 0, 1])
    assert labelled.notes[0] == "1 of 6 rows have no 'y' and are left out"
    assert "2 class(es) of one row" in labelled.notes[2]
