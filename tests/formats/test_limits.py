"""Tests the limits on files, tables and reports in docs/formats.md, under memory and CPU time limits."""

import io
import json
import struct
import zipfile
from pathlib import Path

from support import start_python, wait_for_exit

RESOURCE_LIMITED_SCRIPT = """
import base64, json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
import sentjax
from sentjax.text.io.archives import read_members

def count_vectors(path):
    return len(sentjax.load(path))

def count_texts(path, **options):
    return len(sentjax.read_corpus(path, **options))

def train_model(path, **settings):
    model = sentjax.PSWV(min_count=1, pos=False, sentiment="none", **settings)
    return sentjax.train(model, sentjax.read_corpus(path))

def count_report_words(words):
    import numpy as np
    from sentjax.report import build_report

    matrix = np.random.default_rng(0).normal(size=(70_000, 2))
    vectors = sentjax.Vectors(map(str, range(len(matrix))), matrix, polarities=matrix[:, 0])
    data = build_report(vectors, words=words).html.split('application/json">')[1].split("</script>")[0]
    (run,) = json.loads(data)
    last = np.frombuffer(base64.b64decode(run["neighbors"]), "<u2")[-10:]
    nearest = vectors.most_similar(run["words"][-1], topn=20, restrict_vocab=words)
    return len(run["words"]) if {run["words"][row] for row in last} <= dict(nearest).keys() else last

for call in sys.argv[1:]:
    try:
        print(json.dumps(str(eval(call))))
    except sentjax.InputError as error:
        print(json.dumps(str(error)))
"""
FASTTEXT = (Path(__file__).parents[1] / "vectors/other_tools/fasttext.bin").read_bytes()


def build_workbook(rows):
    namespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    format_relationship = (
        f'<Relationships><Relationship Id="r" Type="{namespace}/{{}}" Target="{{}}"/></Relationships>'.format
    )
    sheets = '<sheets><sheet name="S" sheetId="1" r:id="r"/></sheets>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        file.writestr("_rels/.rels", format_relationship("officeDocument", "xl/workbook.xml"))
        file.writestr("xl/workbook.xml", f'<workbook xmlns:r="{namespace}">{sheets}</workbook>')
        file.writestr("xl/_rels/workbook.xml.rels", format_relationship("worksheet", "1.xml"))
        file.writestr("xl/1.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
    return content.getvalue()


def generate_cases():
    """Yields (file content, call template, expected result or substring of the error message)."""
    yield b"1000000000000 300\na 1\n", "count_vectors({})", "exceeds the memory"
    yield b"1 65537\na 1\n", "count_vectors({})", "1 to 65,536 dimensions"
    yield b"1 65536\na" + b" 1" * 65536, "count_vectors({})", "1"
    yield b"2 1\n" + b"a \0\0\0\1" + b"b" * 65537 + b" \0\0\0\1", "count_vectors({})", "is truncated after"
    for dimensions, outcome in {4096: "2", 4097: "expected a word and its numbers"}.items():
        yield (
            b"".join(word + struct.pack("<f", 0.1) * dimensions for word in (b"a ", b"b ")),
            "count_vectors({})",
            outcome,
        )
    shape_offset = FASTTEXT.index(struct.pack("<2q", 51, 4))
    oversized_model = (
        FASTTEXT[:40]
        + struct.pack("<i", 2**31 - 1)
        + FASTTEXT[44:shape_offset]
        + struct.pack("<2q", 2**31 + 10, 300)
    )
    yield oversized_model, "count_vectors({})", "exceeds the memory"
    yield b"(2 " * 100_000 + b"deep" + b")" * 100_000, "count_texts({}, label_column='none')", "1"
    yield b'{"text": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "count_texts({})", "not a JSON object"
    yield b'text,label\n"stray,1\n' + (b"so bad " * 100 + b",0\n") * 25_000, "count_texts({})", "25001"
    yield b"text\tlabel\n" + b'"a stray quote\t1\n"and another\t0\n' * 10_000, "count_texts({})", "20000"
    yield b"text,label\n" + b'a b,1\nso," bad "",0\n' * 10_000, "count_texts({})", "20000"
    corner_cells = (
        '<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    )
    yield build_workbook(corner_cells), "count_texts({})", "max 100000000"
    many_classes_csv = b"text,label\n" + b"".join(b"a b,c%d\n" % index for index in range(1001))
    yield many_classes_csv, "count_texts({}, label_scale='unordered')", "over 1000 classes"
    yield many_classes_csv, "count_texts({}, label_scale='1-999999999')", "over 1000 classes"
    yield b"a b c\n", "train_model({}, dim=10**11)", "from 1 to 4096"
    yield (
        b" ".join(b"w%d" % index for index in range(50_000)),
        "train_model({}, dim=4096, window=100)",
        "lower `dim`",
    )


def test_inputs_at_each_limit_load_or_fail_within_resource_limits(tmp_path):
    with zipfile.ZipFile(tmp_path / "archive", "w") as archive:
        archive.writestr("../outside.txt", "")
    expected = {f"list(read_members({str(tmp_path / 'archive')!r}, '.*'))": "outside the archive root"}
    expected |= {"count_report_words(65536)": "65536", "count_report_words(65537)": "from 1 to 65536"}
    for index, (content, call, outcome) in enumerate(generate_cases()):
        (tmp_path / str(index)).write_bytes(content)
        expected[call.format(repr(str(tmp_path / str(index))))] = outcome
    # Each thread's stack counts towards RLIMIT_DATA.
    stdout, _ = wait_for_exit(
        start_python(
            "-c", RESOURCE_LIMITED_SCRIPT, *expected, POLARS_MAX_THREADS="2", OPENBLAS_NUM_THREADS="1"
        )
    )
    for (call, outcome), result in zip(expected.items(), map(json.loads, stdout.splitlines()), strict=True):
        assert result == outcome if outcome.isdecimal() else outcome in result, (call, result)
