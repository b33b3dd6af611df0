import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.text.io.delimited import split_rows
from sentjax.text.io.files import read_rows, read_text
from sentjax.utils.errors import InputError

ENGLISH = "The café wasn’t open, so we had a naïve little crêpe next door.\nIt cost £4.\n"
CHINESE = "这家餐厅的味道很好，送餐也很快。\n等了两个小时，饭菜都凉了。\n"


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(ENGLISH, name) for name in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le")]
    + [(CHINESE, "gb18030"), (CHINESE, "utf-16"), ("plain\ntext\n", "utf-16-be"), ("", "utf-8")],
)
def test_text_is_independent_of_encoding_line_ending_and_gzip(tmp_path, text, encoding, line_end, compress):
    (tmp_path / "file").write_bytes(compress(text.replace("\n", line_end).encode(encoding)))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize(
    ("text", "encoding", "end"),
    [
        (ENGLISH, "cp1252", "\n"),
        (CHINESE, "gb18030", "\n"),
        (CHINESE, "utf-8", "\n"),
        (ENGLISH, "utf-8", " "),
    ],
)
def test_encoding_is_detected_after_long_ascii_prefix(tmp_path, text, encoding, end):
    text = f"only plain letters here{end}" * 50_000 + text
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


def test_byte_order_mark_is_stripped_with_explicit_encoding(tmp_path):
    (tmp_path / "file").write_text("good", "utf-8-sig")
    assert read_text(tmp_path / "file", "utf-8") == "good"


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"fine\ncaf\xe9\n", "utf-8", "line 2 is not valid utf-8.*`encoding`"),
        (b"fine", "utf-9", "`encoding='utf-9'` is unknown"),
        (gzip.compress(b"fine " * 100)[:-12], None, "is corrupt .invalid gzip data"),
        (bytes(range(32)) * 9, None, "is not text"),
        (b"PK\x03\x04 and no more", None, "not a readable workbook"),
    ],
)
def test_unreadable_file_error_states_cause(tmp_path, content, encoding, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_rows(tmp_path / "file", encoding)


def test_missing_file_and_directory_raise_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot read .*absent"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="is a directory"):
        read_text(tmp_path)


@pytest.mark.parametrize("separator", ",;|\t")
def test_read_rows_preserves_row_indices(tmp_path, separator):
    (tmp_path / "file").write_text('Title\n\nword_score\n_\n"a_b"_ 1\nc_2\n'.replace("_", separator))
    rows = [["Title"], [], ["word", "score"], [], [f"a{separator}b", "1"], ["c", "2"]]
    assert read_rows(tmp_path / "file") == rows


@given(
    st.lists(st.lists(st.text('ab",;\n\x85', min_size=1), min_size=3, max_size=3), max_size=6),
    st.sampled_from(",;\t"),
)
def test_csv_writer_output_round_trips(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    assert list(split_rows(io.StringIO(file.getvalue()), separator)) == rows


@given(st.lists(st.text('a "'), max_size=8), st.booleans())
def test_unmatched_quotes_do_not_merge_tsv_rows(texts, label_first):
    label_index = 0 if label_first else 1
    lines = [f"{n}\t{text}\n" if label_first else f"{text}\t{n}\n" for n, text in enumerate(texts)]
    assert [row[label_index] for row in split_rows(lines, "\t")] == [str(n) for n in range(len(texts))]


def test_unmatched_quotes_in_different_columns_do_not_merge_rows():
    lines = ["id\ttitle\ttext\n", '1\tfine\t"so it begins\n', '2\tonly 5"\tsmall\n']
    assert list(split_rows(lines, "\t"))[1:] == [["1", "fine", '"so it begins'], ["2", 'only 5"', "small"]]
