"""Randomly corrupts valid files: each must either load or raise a one-line error that names the file."""

import gzip
import io
import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentjax

TESTS_DIRECTORY = Path(__file__).parent.parent
OTHER_TOOLS_DIRECTORY = TESTS_DIRECTORY / "vectors" / "other_tools"
ROWS = [
    {"text": "a fine, café film", "label": 1},
    {"text": 'so "dull"', "label": 0},
    {"text": "很好", "label": 1},
]
TABLE = pl.DataFrame(ROWS)
TABLE.write_parquet(PARQUET := io.BytesIO())
TEXT_FILES = {
    "a.csv": TABLE.write_csv().encode(),
    "a.csv.gz": gzip.compress(TABLE.write_csv().encode(), mtime=0),
    "a.tsv": TABLE.write_csv(separator="\t", include_header=False).encode("utf-16"),
    "a.jsonl": TABLE.write_ndjson().encode(),
    "a.json": json.dumps(ROWS, indent=1).encode(),
    "a.parquet": PARQUET.getvalue(),
    "fasttext.txt": b"__label__pos a fine film\n__label__neg so dull\n",
    "trees.txt": b"(4 (3 fine) (2 -LRB-))\n(0 (1 dull) (2 film))\n",
    "a.conllu": b"# text = Hi\n1\tHi\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n" * 2,
}
VECTOR_FILES = {path.name: path.read_bytes() for path in sorted(OTHER_TOOLS_DIRECTORY.glob("[fgw]*"))}
VECTOR_FILES["headless.bin"] = VECTOR_FILES["word2vec.bin"].partition(b"\n")[2]

REPLACEMENTS = [*(bytes([byte]) for byte in b'\0\xff\x7f\n\r\t ,;"()[]{}-.0159e'), b"", b"null", b"9" * 30]
# Each edit is (offset in thousandths of the file size, number of bytes to remove, bytes to insert).
EDITS = st.lists(
    st.tuples(
        st.integers(0, 999),
        st.sampled_from([0, 1, 1, 1, 4, 10_000]),
        st.sampled_from(REPLACEMENTS) | st.binary(max_size=4),
    ),
    min_size=1,
    max_size=3,
)


def apply_edits(content, edits):
    for offset_per_mille, length, replacement in edits:
        start = len(content) * offset_per_mille // 1000
        content = content[:start] + replacement + content[start + length :]
    return content


def loads_or_reports_error(read, path):
    try:
        return len(read(path)) > 0
    except sentjax.InputError as error:
        return str(path) in str(error) and "\n" not in str(error)


@pytest.mark.parametrize("name", TEXT_FILES)
@given(edits=EDITS)
def test_corrupt_text_file_loads_or_reports_error(tmp_path_factory, name, edits):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(apply_edits(TEXT_FILES[name], edits))
    assert loads_or_reports_error(sentjax.read_corpus, path)


@pytest.mark.parametrize("name", VECTOR_FILES)
@given(edits=EDITS)
def test_corrupt_third_party_vectors_load_or_report_error(tmp_path_factory, name, edits):
    path = tmp_path_factory.getbasetemp() / name
    shutil.copy(OTHER_TOOLS_DIRECTORY / "vocab.txt", path.parent)
    path.write_bytes(apply_edits(VECTOR_FILES[name], edits))
    assert loads_or_reports_error(sentjax.load, path)


@pytest.mark.parametrize(
    ("directory", "read"), [("vectors/format_1", sentjax.load), ("formats/corpus_1", sentjax.read_corpus)]
)
@given(edits=EDITS, file_index=st.integers(0, 11))
def test_corrupt_bundle_loads_or_reports_error(tmp_path_factory, directory, read, edits, file_index):
    copy = shutil.copytree(
        TESTS_DIRECTORY / directory, tmp_path_factory.getbasetemp() / directory, dirs_exist_ok=True
    )
    path = [*sorted(copy.glob("*.npy")), *[copy / "sentjax-manifest.json"] * 12][file_index]
    path.write_bytes(apply_edits(path.read_bytes(), edits))
    assert loads_or_reports_error(read, copy)
