"""What a column is gets decided once, on all rows, and later files are read the same way."""

import gzip
import json
import re
import unicodedata
import zipfile
from dataclasses import asdict

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from fairrep.tabular.cells import Reading, require_typed
from fairrep.tabular.everything import every_column
from fairrep.tabular.features import Category, TableFeatures, is_identifier
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.reading import ReadOptions, read_file, read_table
from fairrep.tabular.writing import write_table

RANDOM = np.random.default_rng(0)


@pytest.fixture
def read(tmp_path):
    def read(text, expected=(), readings=None, **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return read_file(tmp_path / "t.csv", expected, ReadOptions(**options), readings)

    return read


def values(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


def saved_book(tmp_path, rows, change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


@pytest.mark.parametrize(
    ("first", "later", "value"),
    [
        ('"2,5"', '"1,234"', 1.234),
        ('"1,000.5"', '"1,234"', 1234),
        ('"2,5"', "1.234", 1234),
        ("2.5", "1.234", 1.234),
        ('"2,5"', "1.25", 1.25),  # no thousands separator, so this file is in the other convention
        ("13/02/2024", "01/02/2024", pd.Timestamp("2024-02-01")),
        ("02/13/2024", "01/02/2024", pd.Timestamp("2024-01-02")),
        ("13/02/2024", "2024-01-02", pd.Timestamp("2024-01-02")),
        ("x", "1.10", "1.10"),
    ],
)
def test_a_later_file_is_read_as_the_first(read, first, later, value):
    stored = json.dumps(asdict(read(f"a,b\n{first},0\n").readings["a"]))
    readings = {"a": Reading(**json.loads(stored))}
    assert read(f"A,b\n{later},0\n", readings=readings).table["A"].tolist() == [value]


@pytest.mark.parametrize(
    ("first", "later", "message"),
    [
        ("1", "many", "held numbers before, but has 'many'"),
        ("2024-01-02", "45000", "held dates before, but has '45000'"),
        ("13.02.2024", "01/02/2024", "day first or month first"),
    ],
)
def test_a_later_file_that_cannot_be_read_so_is_refused(read, first, later, message):
    readings = read(f"a,b\n{first},0\n").readings
    with pytest.raises(ValueError, match=message):
        read(f"a,b\n{later},0\n", readings=readings)


def test_a_frames_date_order_comes_from_all_its_rows_and_is_kept():
    table = pd.DataFrame({"day": ["01/02/2024", "03/02/2024", "13/02/2024"]})
    features = TableFeatures.fit(table, rows=np.array([0, 1]))
    assert features.encode(pd.DataFrame({"day": ["05/02/2024"]})).tolist() == [[3]]


@pytest.mark.parametrize("numbers", [np.arange(200) * 1.5, np.arange(200) % 4])
@pytest.mark.parametrize("spelling", ["{}", "${}"])
def test_a_stray_word_is_named_in_whichever_row_it_is(numbers, spelling):
    table = pd.DataFrame({"x": ["kg", *map(spelling.format, numbers)], "y": 1, "s": 1})
    with pytest.raises(ValueError, match="'x' holds numbers, but also 'kg'"):
        TableFeatures.fit(table, rows=np.arange(1, 100))
    table.loc[0, "y"] = None  # as in a row of units
    with pytest.raises(ValueError, match="'x' holds numbers, but also 'kg'"):
        Labelled.of(table, "y", ["s"])
    assert not Labelled.of(table, "y", ["s"], drop=["x"]).inputs.shape[1]


@pytest.mark.parametrize("spelling", ["({})", "{}-", "{} kg"])
def test_numbers_with_an_unread_sign_or_unit_are_no_identifier(spelling):
    cells = [spelling.format(k / 4) if k % 2 else str(k) for k in range(200)]
    with pytest.raises(ValueError, match="'x' holds numbers, but also"):
        require_typed(pd.DataFrame({"x": cells}))
    require_typed(pd.DataFrame({"postcode": [f"{1000 + k} AB" for k in range(200)]}))
    require_typed(pd.DataFrame({"size": [spelling.format(k % 3) for k in range(200)]}))


def test_an_audit_names_the_column_with_an_infinite_value(read):
    with pytest.raises(ValueError, match="'b' holds numbers, but one row has 'inf'"):
        every_column(read("a,b\n1,2.5\n2,inf\n").table)


@pytest.mark.parametrize("row", [0, 1, 199])
def test_a_stray_word_among_dates_is_named_in_whichever_row_it_is(read, row):
    days = list(pd.date_range("2024-01-01", periods=200).strftime("%d/%m/%Y"))
    days[row] = "unknown"
    text = "day,x\n" + "".join(f"{day},0\n" for day in days)
    with pytest.raises(ValueError, match="'day' holds dates, but 'unknown'"):
        require_typed(read(text).table)
    assert read(text, missing=["unknown"]).table["day"][2] == pd.Timestamp("2024-01-03")


def test_what_stands_below_the_table_is_not_a_row(read, tmp_path):
    rows = [["id", "pay", "debt"], *([f"p{k}", k + 0.5, (-1) ** k] for k in range(20))]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    with pytest.raises(ValueError, match="the last line, '```', is not a row of 3 cells"):
        read(f"```csv\n{text}```\n\n")
    with pytest.raises(ValueError, match="the total of column 'pay'"):
        read(f"{text}Sum,200,\n")
    with pytest.raises(ValueError, match="the total of column 'pay'"):
        read_table(saved_book(tmp_path, [*rows, ["Sum", 200]]))
    for line, last in (("p20,,", [None, None]), ("p20,5000,0", [5000, 0])):
        assert values(read(text + line).table[20:].T)[20] == ["p20", *last]


def test_words_and_numbers_that_mean_missing_are_declared_once(read):
    file = read("a,b,c\n1.5,-999,x\nWaived,2,waived\n", missing=["waived", "-999"])
    assert values(file.table) == {"a": [1.5, None], "b": [None, 2], "c": ["x", None]}
    later = read("a,b,c\nwaived,-999.0,y\n", readings=file.readings).table
    assert values(later) == {"a": [None], "b": [None], "c": ["y"]}


def test_a_categorical_column_is_neither_stray_text_nor_an_identifier(read):
    years = [*map(str, range(1, 80)), ">79"]
    text = "years,x\n" + "".join(f"{year},0\n" for year in years * 5)
    with pytest.raises(ValueError, match="but also '>79'"):
        require_typed(read(text).table)
    table = read(text, categorical=["Years"]).table
    assert TableFeatures.fit(table).columns[0].values == sorted(years)


LONG = pd.Series(RANDOM.integers(10**8, 10**9, 400))


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series(np.arange(400)), True),
        (LONG, True),
        (LONG.mask(LONG % 7 == 0), True),
        (LONG.astype("Int64").mask(LONG % 7 == 0), True),
        (pd.concat([LONG, LONG[:40]]), True),
        (pd.Series(RANDOM.choice(10**5, 400, replace=False), name="patientId"), True),
        (pd.Series(RANDOM.choice(10**5, 400, replace=False), name="income"), False),
        (LONG.round(-3), False),
        (LONG + 0.5, False),
        (LONG.where(LONG % 9 == 0, 0), False),
        (pd.Series(RANDOM.lognormal(18, 2, 400).astype(int)), False),
    ],
)
def test_an_identifier_is_one_in_any_order_of_the_rows(column, expected):
    assert is_identifier(column) == is_identifier(column.sort_values()) == expected


def test_long_ids_beside_a_gap_keep_their_digits(read, tmp_path):
    ids = [2**60 + 1, None, 2**60 + 2]
    table = read(f"id,x\n{ids[0]},1\n,2\n{ids[2]},3\n").table
    assert values(table)["id"] == [one and str(one) for one in ids]
    pa.parquet.write_table(pa.table({"id": ids}), tmp_path / "t.parquet")
    assert values(read_table(tmp_path / "t.parquet", verbatim=True))["id"] == ids


def test_the_rows_beyond_the_commonest_categories_are_counted():
    table = pd.DataFrame({"job": pd.Categorical(np.repeat(np.arange(125), 8))})
    (note,) = TableFeatures.fit(table).notes()
    assert "100 commonest values, and 20% of the rows" in note
    assert not TableFeatures.fit(table[:800]).notes()


def test_spellings_that_look_alike_are_one_class():
    spellings = ["café", unicodedata.normalize("NFD", "café"), "F", "Ｆ", "10³", "103"]
    labelled = Labelled.of(pd.DataFrame({"s": spellings, "y": [0, 1] * 3}), "y", ["s"])
    assert list(pd.factorize(labelled.sensitive["s"])[0]) == [0, 0, 1, 1, 2, 3]
    saved_apart = Category("s", spellings[:2])  # as formats 1 and 2 may have them
    assert saved_apart.encode(pd.Series(spellings[:2])).tolist() == [[1, 0], [0, 1]]


def test_a_repeated_name_is_numbered_and_goes_with_its_first(read):
    file = read("y,a,s,A,y,b\n1,2,3,4,5,6\n")
    assert values(file.table) == {"y": [1], "a": [2], "s": [3], "A#2": [4], "y#2": [5], "b": [6]}
    assert "'A#2'" in file.notes[0]
    assert list(Labelled.of(file.table, "y", ["s"]).inputs) == ["a", "A#2", "b"]
    assert list(Labelled.of(file.table, "y", ["s"], drop=["a"]).inputs) == ["b"]


@pytest.mark.parametrize("text", ["39, clerk, 0, 0\n", "39 clerk 0 0\n", "|title\n39,clerk,0,0\n"])
def test_a_file_without_a_header_takes_names(read, text):
    table = read(text + text.splitlines()[-1], ["job"], names="age, job,a,b").table
    assert values(table) == {"age": [39] * 2, "job": ["clerk"] * 2, "a": [0, 0], "b": [0, 0]}


def test_a_missing_header_and_too_few_names_are_named(read):
    with pytest.raises(ValueError, match="looks like data; add a header, or pass --names"):
        read("39,clerk,0,0\n40,cook,0,0\n", ["job"])
    with pytest.raises(ValueError, match="2 names, but the rows have 4"):
        read("39,clerk,0,0\n", names="age,job")


def test_compressed_text(tmp_path):
    text, packed = b"a;b\n1,5;x\n", tmp_path / "t.csv.gz"
    packed.write_bytes(gzip.compress(text))
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", text)
        archive.writestr("__MACOSX/._t.csv", b"\0")
    for path in (packed, tmp_path / "t.zip"):
        assert values(read_table(path)) == {"a": [1.5], "b": ["x"]}
    packed.write_bytes(gzip.compress(text)[:-9])
    with pytest.raises(ValueError, match="t.csv.gz: Compressed file ended"):
        read_table(packed)
    with zipfile.ZipFile(tmp_path / "t.zip", "a") as archive:
        archive.writestr("other.csv", text)
    with pytest.raises(ValueError, match="has 2 files"):
        read_table(tmp_path / "t.zip")


def test_a_sheets_errors_are_gaps_and_its_merged_rows_share_a_value(tmp_path):
    def merge(book):
        book.active.merge_cells("A1:B1")
        book.active.merge_cells("A3:A4")

    rows = [["Title"], ["a", "b"], ["x", 1.234], [None, "#DIV/0!"], [None, 2]]
    table = read_table(saved_book(tmp_path, rows, merge))
    assert values(table) == {"a": ["x", "x", None], "b": [1.234, None, 2]}
    grouped = [["Group", None, "Other"], ["a", "b", "c"], [1, 2, 3]]
    path = saved_book(tmp_path, grouped, lambda book: book.active.merge_cells("A1:B1"))
    assert values(read_table(path, ["a"])) == {"a": [1], "b": [2], "c": [3]}
    with pytest.raises(ValueError, match="A3:B3 are merged"):
        read_table(saved_book(tmp_path, rows, lambda book: book.active.merge_cells("A3:B3")))


def test_a_sheets_numbers_are_never_read_as_text(tmp_path):
    rows = [
        ["number", "text", "comma", "both"],
        [1.234, "1.234", "1,5", 1.234],
        [1, "1", "1", "1,5"],
    ]
    table = read_table(saved_book(tmp_path, rows))
    assert table.iloc[0].tolist() == [1.234, 1234, 1.5, "1.234"]


def test_a_formula_needs_its_value(tmp_path):
    path = saved_book(tmp_path, [["a", "b"], [2, "=A2*2"]])
    with pytest.raises(ValueError, match="formula in B2 has no saved value"):
        read_table(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "new.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>4</v>", old.read(name)))
    assert values(read_table(tmp_path / "new.xlsx")) == {"a": [2], "b": [4]}


def test_the_first_visible_sheet_is_read_unless_one_is_named(tmp_path):
    def add_sheets(book):
        for number in (2, 3):
            sheet = book.create_sheet(f"year {number}")
            sheet["A1"], sheet["A2"] = "a", number
        book.active.sheet_state, book.active = "hidden", 1

    path = saved_book(tmp_path, [["a"], [1]], add_sheets)
    file = read_file(path)
    assert (values(file.table), "'year 2' is read" in file.notes[0]) == ({"a": [2]}, True)
    assert values(read_table(path, (), ReadOptions(sheet="year 3"))) == {"a": [3]}
    with pytest.raises(ValueError, match="unknown column 'b'.*--sheet"):
        read_table(path, ["b"])


def test_arrow_backed_columns_give_the_features_of_plain_ones(tmp_path):
    days = pd.date_range("2021-01-01", periods=20).to_series(index=range(20))
    plain = pd.DataFrame(
        {"day": days, "time": days, "wait": days - days[0], "v": [[1.0, 2], [3, 5]] * 10}
    )
    plain = plain.assign(n=[1, None] * 10, flag=[True, False] * 10, town=["a", None] * 10)
    arrow = pa.Table.from_pandas(plain.assign(day=days.dt.date, code=pd.Categorical(plain["town"])))
    backed, plain = arrow.to_pandas(types_mapper=pd.ArrowDtype), plain.assign(code=plain["town"])
    backed.drop(columns=["v", "code"]).to_parquet(tmp_path / "t.parquet")
    for table in (
        backed,
        read_table(tmp_path / "t.parquet").join(plain[["v", "code"]])[list(plain)],
    ):
        expected = TableFeatures.fit(plain).encode(plain)
        np.testing.assert_array_equal(TableFeatures.fit(table).encode(table), expected)


def test_a_sheet_keeps_a_time_with_its_zone(tmp_path):
    table = pd.DataFrame({"seen": [pd.Timestamp("2021-05-01 10:30", tz="Europe/Rome")]})
    write_table(tmp_path / "z.xlsx", table)
    assert pd.Timestamp(pd.read_excel(tmp_path / "z.xlsx")["seen"][0]) == table["seen"][0]


def test_npy_and_xlsx_refuse_what_they_cannot_hold(tmp_path):
    write_table(tmp_path / "z.npy", pd.DataFrame(np.eye(2)))
    np.testing.assert_array_equal(np.load(tmp_path / "z.npy"), np.eye(2))
    with pytest.raises(ValueError, match="numbers of one type"):
        write_table(tmp_path / "a.npy", pd.DataFrame({"id": [2**60 + 1], "z": [0.5]}))
    with pytest.raises(ValueError, match="xlsx holds 1,048,575 rows"):
        write_table(tmp_path / "a.xlsx", pd.DataFrame({"z": np.zeros(2**20)}))
    write_table(tmp_path / "z.xlsx", pd.DataFrame({"tag": ["#REF!"]}))
    assert openpyxl.load_workbook(tmp_path / "z.xlsx").active["A2"].data_type == "s"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["z.npy", "z.xlsx"]
