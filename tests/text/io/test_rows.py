import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import InputError
from sentjax.text.io import records, tables
from sentjax.text.io.rows import read_all_rows

TEXTS = ["a good film", "", "a bad film"]


def read_row_texts(path):
    return [text for rows in read_all_rows(path) for text in rows.texts]


def read_table(path):
    return pl.concat(rows.table for rows in read_all_rows(path))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "a good film\n\na bad film\n\n"),
        ("a.csv", 'text\na good film\n""\na bad film\n'),
        ("a.csv", "text\na good film\n\na bad film\n"),
        ("a.csv", "id,text\n1,a good film\n2,\n3,a bad film\n"),
        ("a.csv", "Export,\n\nid,text\n1,a good film\n,\n3,a bad film\n"),
        ("a.csv", "id,text\n1,a good film\nid,text\n3,a bad film\n"),
        ("a.csv", "id;text\r\r\n1;a good film\r\r\n2; \r\r\n3;a bad film\r\r\n"),
        ("a.csv", 'text,note\na good film,"x\n\n,\ny"\n,\na bad film,z\n'),
        ("a.csv", "text,stars,label\na good film,5,pos\n,1,neg\na bad film,?,neg\n"),
        ("a.jsonl", '{"text": "a good film"}\n{"text": null}\n{"text": "a bad film"}\n'),
        ("a.json", '[{"text": "a good film"},\n\n{},\n{"text": "a bad film"}]\n'),
    ],
)
def test_empty_text_preserves_row_index(name, content, tmp_path):
    (tmp_path / name).write_bytes(content.encode())
    assert read_row_texts(tmp_path / name) == TEXTS


def test_parquet_null_is_an_empty_text(tmp_path):
    pl.DataFrame({"text": [TEXTS[0], None, TEXTS[2]]}).write_parquet(tmp_path / "a.parquet")
    assert read_row_texts(tmp_path / "a.parquet") == TEXTS


@given(
    st.lists(st.sampled_from(["", "so good", 'a "fine", long\n\nfilm', "很好吃"]), min_size=1).filter(any),
    st.sampled_from([{}, {"note": ""}, {"stars": 5}]),
    st.sampled_from(",\t;"),
)
def test_pandas_csv_round_trips(tmp_path_factory, texts, extra_columns, separator):
    path = tmp_path_factory.getbasetemp() / "rows.csv"
    pd.DataFrame({"text": texts} | extra_columns).to_csv(
        path, index=False, sep=separator if extra_columns else ","
    )
    assert read_row_texts(path) == texts


def test_prepared_corpus_and_empty_file_are_rejected(corpus, tmp_path):
    corpus.save(tmp_path / "prepared", tags=False)
    with pytest.raises(InputError, match="original file"):
        read_row_texts(tmp_path / "prepared")
    (tmp_path / "empty.txt").write_text("\n\n")
    with pytest.raises(InputError, match="contains no texts"):
        read_row_texts(tmp_path / "empty.txt")


@pytest.mark.parametrize(
    ("name", "content", "table"),
    [
        (
            "a.csv",
            'id,text,\n007," so, good", x\n',
            {"id": ["007"], "text": [" so, good"], "column_3": [" x"]},
        ),
        (
            "a.csv",
            "n,text,n,n_2\n1,so good,2,3\n",
            {"n": ["1"], "text": ["so good"], "n_3": ["2"], "n_2": ["3"]},
        ),
        ("a.tsv", "so good\t1\nso bad\t0\n", {"column_1": ["so good", "so bad"], "column_2": ["1", "0"]}),
        ("a.txt", "__label__1 so good\n", {"text": ["so good"], "label": ["1"]}),
        ("a.jsonl", '{"text": "so good", "of": {"a": [1]}}\n', {"text": ["so good"], "of": ['{"a": [1]}']}),
    ],
)
def test_all_columns_are_preserved(name, content, table, tmp_path):
    (tmp_path / name).write_text(content)
    assert read_table(tmp_path / name).to_dict(as_series=False) == table


def test_json_key_after_the_sample_becomes_a_column(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "so good"}\n' * 600 + '{"text": "so bad", "note": "late"}')
    assert read_table(tmp_path / "a.jsonl")["note"].to_list() == [""] * 600 + ["late"]


def test_parquet_dtypes_are_preserved(tmp_path):
    table = pl.DataFrame({"text": ["so good", None], "stars": [5.0, None], "tags": [["a"], []]})
    table.write_parquet(tmp_path / "a.parquet")
    (rows,) = read_all_rows(tmp_path / "a.parquet")
    assert rows.table.equals(table)
    assert rows.labels.to_list() == ["5", None]


def test_ambiguous_label_column_is_ignored(tmp_path):
    (tmp_path / "a.csv").write_text("text,stars,label\nso good,5,pos\n")
    assert next(read_all_rows(tmp_path / "a.csv")).labels is None
    assert next(read_all_rows(tmp_path / "a.csv", label_column="stars")).labels.to_list() == ["5"]


CELLS = st.text('a é",;\t\n#\ufeff', max_size=4)
QUOTED = CELLS.map(lambda cell: '"' + cell.replace('"', '""') + '"')


@given(st.data(), st.integers(1, 3), st.sampled_from(",;\t"), st.integers(1, 60))
def test_polars_parser_matches_row_by_row_fallback(
    tmp_path_factory, data, column_count, separator, batch_scale
):
    cells = st.one_of(QUOTED, st.text("a é#", max_size=3), *data.draw(st.sampled_from([[], [CELLS]])))
    rows = data.draw(st.lists(st.lists(cells, min_size=column_count, max_size=column_count), max_size=6))
    first_rows = [["text", "b", "c"][:column_count]] + [["so good", "x", "y"][:column_count]] * 30
    path = tmp_path_factory.getbasetemp() / "agree.csv"
    path.write_text("".join(separator.join(row) + "\n" for row in first_rows + rows), "utf-8")

    def read_rows_or_error():
        batches = read_all_rows(path, encoding="utf-8")
        try:
            return pl.concat(
                rows.table.with_columns(t=rows.texts, n=rows.line_numbers) for rows in batches
            ).rows()
        except InputError as error:
            return str(error)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "BATCH_CHARACTERS", batch_scale * 5)
        polars_result = read_rows_or_error()
        patch.setattr(tables, "_parse_with_polars", lambda *_: None)
        assert polars_result == read_rows_or_error()


def test_a_well_formed_file_is_not_split_row_by_row(tmp_path, monkeypatch):
    texts = ['a "fine", long\n\nfilm', " so good", ""] * 50
    pd.DataFrame({"id": 1, "text": texts}).to_csv(tmp_path / "a.csv", index=False)
    monkeypatch.setattr(records, "BATCH_CHARACTERS", 100)
    monkeypatch.delattr(tables, "split_numbered_rows")
    assert read_table(tmp_path / "a.csv")["text"].to_list() == texts
