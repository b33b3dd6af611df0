import csv
import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import InputError
from sentjax.lexicon.table_writing import write_table
from sentjax.text.io import table_writer
from sentjax.text.io.files import read_rows, read_sheet
from sentjax.text.io.spreadsheets import unescape_formula
from sentjax.text.io.table_writer import write_batches

TEXTS = ["=1+1", "-1", "-1+1", "007", "<r>a & b</r>", "http://example.org", "two\nlines", "很好"]


@given(st.lists(st.text("=+-@' \t\r\n\x1c\",a1", max_size=5)), st.sampled_from([",", "\t"]))
def test_escaped_cell_is_not_a_formula_and_round_trips(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / ("escaped.csv" if separator == "," else "escaped.tsv")
    write_table(path, ["=text"], ([text] for text in texts), overwrite=True)
    with open(path, encoding="utf-8-sig", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file, delimiter=separator)]
    assert list(map(unescape_formula, cells)) == ["=text", *texts]
    assert all(float(cell.replace(",", ".")) for cell in cells if cell.lstrip().startswith(tuple("=+-@")))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_typed_formats_store_text_unescaped(tmp_path, name):
    write_batches(tmp_path / name, (pl.DataFrame({"text": [text], "id": [10**17 + 1]}) for text in TEXTS))
    assert read_rows(tmp_path / name) == [["text", "id"], *([text, str(10**17 + 1)] for text in TEXTS)]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_all_dtypes_are_serialized(tmp_path, name):
    row = {"a": ["x"], "b": {"c": 1}, "d": datetime.date(2024, 5, 1), "e": b"hi", "f": None, "g": -0.5}
    write_batches(tmp_path / name, [pl.DataFrame([row])])
    assert read_rows(tmp_path / name)[1] == ['["x"]', '{"c": 1}', "2024-05-01", "hi", "", "-0.5"]


def test_workbook_rows_with_numeric_cells_round_trip(tmp_path):
    write_table(tmp_path / "a.xlsx", ["word", "n"], [["=a", 1], ["b", 0.5]])
    assert read_sheet(tmp_path / "a.xlsx")[1] == [["word", "n"], ["=a", "1"], ["b", "0.5"]]


def test_table_exceeding_excel_limits_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(table_writer, "EXCEL_MAX_ROWS", 3)
    for texts, message in [(["a"] * 3, "over 3 rows"), (["a", "😀" * 20_000], "'text' of row 2")]:
        with pytest.raises(InputError, match=f"{message}.*csv"):
            write_batches(tmp_path / "a.xlsx", [pl.DataFrame({"text": texts})])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.tsv", "a.xlsx", "a.parquet"])
def test_failed_write_preserves_existing_file(tmp_path, name):
    def generate_batches():
        yield pl.DataFrame({"text": TEXTS})
        raise InputError("a bad line")

    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="a bad line"):
        write_batches(tmp_path / name, generate_batches(), overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
