"""Tests the detection of headers, columns, JSON layouts and encodings in ambiguous files."""

import json
import logging

import pandas as pd
import polars as pl
import pytest
from xlsxwriter import Workbook

from sentjax import InputError, read_corpus
from sentjax.text.io.readers import read_texts
from sentjax.text.io.rows import read_all_rows

TEXTS = ["The room was clean and quiet", "We waited an hour for towels", "Staff were kind to us"]
TABLE = pd.DataFrame({"text": TEXTS, "stars": [5, 1, 4]})


@pytest.fixture
def write_file(tmp_path):
    def write_file(content, name="a.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file


def read_row_texts(path, **options):
    return [text for rows in read_all_rows(path, **options) for text in rows.texts]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("How was your stay?", "{text}"),
        ("Please tell us about your stay.", "{text}"),
        ("您对我们有什么建议？", "{text}"),
        ("text,2024", "{text},{n}"),
        ("Meinung,negative", "{text},{n}"),
        ("Q7", "{text}"),
        ("Remarks", "{text}"),
        ("Ticket,Kommentar", "T-{n},{text}"),
        ("Wann;Was", "2024-05-0{n};{text}"),
        ("Guest name,Said", "Ann Lee,{text}"),
        ("Mail,Says", "guest@example.org,{text}"),
        ("Nr,What could we have done to make the time that you spent with us more pleasant?", "{n},{text}"),
        ("Survey of May\nid,Answer", "a{n},{text}"),
    ],
)
def test_header_with_unknown_names_is_detected(write_file, header, row):
    rows = [row.format(n=n, text=text) for n, text in enumerate(TEXTS, 1)]
    assert read_row_texts(write_file("\n".join([header, *rows]))) == TEXTS


@pytest.mark.parametrize("header", ["review", "How was your stay?"])
@pytest.mark.parametrize(
    "texts", [["Bad, and loud", "Good, I think", "No, never"], ["Good,cheap", "fine", "Bad,no"]]
)
def test_commas_under_single_column_header_are_not_separators(write_file, header, texts):
    assert read_row_texts(write_file("\n".join([header, *texts]))) == texts


@pytest.mark.parametrize("row", ["{text}", "T-{n},{text}", "Ann Lee\t{text}"])
def test_first_data_row_is_not_detected_as_header(write_file, row):
    assert (
        read_row_texts(write_file("\n".join(row.format(n=n, text=text) for n, text in enumerate(TEXTS))))
        == TEXTS
    )


@pytest.mark.parametrize("first_row", ["Kommentar", "Anything else?", "Visit details", "open_end"])
@pytest.mark.parametrize("texts", [TEXTS, [f"Well, {text}" for text in TEXTS] + TEXTS[:1]])
def test_ambiguous_header_is_rejected_only_when_preserving_rows(write_file, first_row, texts):
    path = write_file("\n".join([first_row, *texts]))
    with pytest.raises(InputError, match="may be a header.*`text_column`"):
        read_row_texts(path)
    assert read_row_texts(path, text_column=first_row) == texts
    assert next(read_texts(path)).texts.to_list() == [first_row, *texts]
    assert read_row_texts(write_file(path.read_text(), "a.txt")) == [first_row, *texts]


@pytest.mark.parametrize(
    ("first_row", "row"),
    [
        ("Leave your children at home.", "{}"),
        ("Q4 was a strong quarter for us", "{}"),
        ("Why did you cancel our order?", "T-1,{}"),
    ],
)
def test_text_resembling_survey_prompt_is_not_a_header(write_file, first_row, row):
    assert read_row_texts(write_file("\n".join(map(row.format, [first_row, *TEXTS])))) == [first_row, *TEXTS]


def test_ambiguous_multi_column_header_requires_text_column(write_file):
    path = write_file("Team,Thoughts\n" + "".join(f"red,{text}\n" for text in TEXTS))
    with pytest.raises(InputError, match="'Thoughts', may be a header"):
        read_row_texts(path)
    assert read_row_texts(path, text_column="Thoughts") == TEXTS


def test_label_scale_without_label_column_is_rejected(write_file):
    with pytest.raises(InputError, match="`label_scale`.*`label_column`"):
        read_corpus(
            write_file("text,verdict\nso good,liked\nso bad,rejected\n"), label_scale="rejected,liked"
        )


def test_title_is_prepended_unless_shared_by_many_texts(write_file):
    reviews = "Summary,Text,Score\nAvoid,It came on time,1\nSuperb,,5\n,Works well,4\n"
    assert read_row_texts(write_file(reviews)) == ["Avoid\n\nIt came on time", "Superb", "Works well"]
    assert read_row_texts(write_file(reviews), text_column="text") == ["It came on time", "", "Works well"]
    assert read_row_texts(write_file("title,review\n" + "".join(f"Jaws,{text}\n" for text in TEXTS))) == TEXTS


def test_text_columns_are_concatenated_and_stored_in_prepared_corpus(write_file, tmp_path):
    path = write_file("Pros,Cons,liked\nvery quick,too loud,1\nquite cheap,broke soon,0\n")
    assert read_row_texts(path, text_column=["cons", 1])[0] == "too loud\n\nvery quick"
    read_corpus(path, text_column=["Pros", "Cons"]).save(tmp_path / "prepared", tags=False)
    corpus = read_corpus(tmp_path / "prepared", text_column=("Pros", "Cons"))
    assert (len(corpus.words), corpus.options.text_column) == (8, ("Pros", "Cons"))
    assert (corpus.labels.direction, corpus.labels.column) == ("guessed", "guessed")
    assert read_corpus(path, text_column="Pros", label_column="liked").labels.column == "named"
    assert read_corpus(write_file(TABLE.to_csv())).labels.column == "usual"


@pytest.mark.parametrize("header", ["Customer,Notes", "author,said", "Full name,Meinung"])
@pytest.mark.parametrize("name", ["Ann Lee", "ann van dyke", "欧阳小明"])
def test_personal_name_column_is_not_selected_as_text(write_file, header, name):
    assert read_row_texts(write_file(f"{header}\n{name},tasty\n{name},soggy\n")) == ["tasty", "soggy"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("content,caption\n" + "photo,a fine day\nvideo,a dull day\n" * 2, "'content', 'caption'"),
        ('text,stars\n"So good,5\nso dull,1\na mere 7",2\nfine,4\n', "line 2 opens a quote.*merges 3 rows"),
        ('id;text\nx1;fine\nx2;"so good\nx3;a mere 7"\nx4;so dull\n', "line 3 opens a quote"),
    ],
)
def test_ambiguous_columns_and_quotes_are_rejected(write_file, content, message):
    with pytest.raises(InputError, match=message):
        read_row_texts(write_file(content))


def test_quoted_multiline_cell_with_commas_is_one_text(write_file):
    texts = ["Well, it came.\nSadly, it broke.", "so good"]
    assert (
        read_row_texts(write_file(pd.DataFrame({"id": [1, 2], "text": texts}).to_csv(index=False))) == texts
    )
    assert (
        read_row_texts(write_file(pd.DataFrame({"text": texts, "name": "Ann"}).to_csv(index=False))) == texts
    )


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        *(json.loads(TABLE.to_json(orient=orient)) for orient in ("columns", "index", "split", "table")),
        TABLE.to_dict("list"),
        {"message": "ok", "data": TABLE.to_dict("records")},
        {"page": 1, "hits": TABLE.to_dict("records")},
    ],
)
def test_common_json_layouts_are_read(write_file, document, indent):
    (batch,) = read_texts(write_file(json.dumps(document, indent=indent), "a.json"))
    assert (batch.texts.to_list(), batch.labels.to_list()) == (TEXTS, ["5", "1", "4"])


@pytest.mark.parametrize(
    "document",
    [
        {"train": [{"text": "so good"}], "test": [{"text": "so bad"}]},
        [{"review": {"body": "so good"}}],
        [[1, 2]],
    ],
)
def test_non_tabular_json_is_rejected(write_file, document):
    with pytest.raises(InputError, match="a.json"):
        read_row_texts(write_file(json.dumps(document), "a.json"))


def test_parquet_binary_columns_are_decoded_as_utf8(tmp_path):
    pl.DataFrame({"text": ["très bon".encode()], "label": [b"pos"]}).write_parquet(tmp_path / "a.parquet")
    (batch,) = read_texts(tmp_path / "a.parquet")
    assert (batch.texts.item(), batch.labels.item()) == ("très bon", "pos")
    pl.DataFrame({"text": [b"tr\xe8s bon"]}).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="not UTF-8"):
        read_row_texts(tmp_path / "a.parquet")


@pytest.mark.parametrize("name", ["year=202{}/month=5/a.parquet", "part-0000{}-c0.snappy.parquet"])
def test_partitioned_parquet_is_one_table(tmp_path, name):
    (tmp_path / "_SUCCESS").touch()
    for n, row in enumerate(TABLE.to_dict("records")):
        pl.DataFrame([row]).write_parquet(tmp_path / name.format(n), mkdir=True)
    batches = list(read_all_rows(tmp_path))
    assert read_row_texts(tmp_path) == TEXTS
    assert [label for rows in batches for label in rows.labels] == ["5", "1", "4"]
    assert ("year" in batches[0].table) == ("year" in name)


def test_tables_in_class_directories_are_read_by_row(tmp_path):
    for name in ("pos/1.csv", "pos/2.csv", "neg/1.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        TABLE.to_csv(tmp_path / name)
    assert read_row_texts(tmp_path) == TEXTS * 3
    (tmp_path / "pos").rename(tmp_path / "year=2024")
    with pytest.raises(InputError, match="not Parquet"):
        read_row_texts(tmp_path)


def test_hidden_sheet_is_skipped_and_duplicate_header_is_rejected(tmp_path):
    def save_workbook(hide_old_sheet):
        with Workbook(tmp_path / "a.xlsx") as workbook:
            workbook.add_worksheet("May").write_column(0, 0, ["text", *TEXTS])
            (old := workbook.add_worksheet("Old")).write_column(0, 0, ["text"] + ["so old"] * 9)
            if hide_old_sheet:
                old.hide()
        return tmp_path / "a.xlsx"

    assert read_row_texts(save_workbook(hide_old_sheet=True)) == TEXTS
    with pytest.raises(InputError, match="'Old' and 'May'"):
        read_row_texts(save_workbook(hide_old_sheet=False))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Номер был чистый, но завтрак холодный", "cp1251"),
        ("Номер был чистый, но завтрак холодный", "koi8-r"),
        ("방이 깨끗하고 직원들이 친절했어요", "cp949"),
        ("部屋は清潔で、朝食も美味しかったです。また利用したいと思います。", "cp932"),
        ("Pokój był czysty, a śniadanie świeże i pyszne", "cp1250"),
        ("Το δωμάτιο ήταν καθαρό και ήσυχο", "cp1253"),
        ("房間很乾淨，服務也很好", "big5"),
        ("muy rico, volveré mañana", "cp1252"),
        ("好吃又便宜", "gb18030"),
    ],
)
def test_common_legacy_encodings_are_detected(write_file, text, encoding):
    assert read_row_texts(write_file(f"{text}\n".encode(encoding) * 20, "a.txt")) == [text] * 20


@pytest.mark.parametrize("line_count", [2, 150, 400])
@pytest.mark.parametrize(
    ("valid_line", "invalid_line"),
    [
        ("It wasn’t clean", b"caf\xe9 was shut"),
        ("房间很干净", "服务很好".encode()[:-1]),
        ("ok \ufffd é é", b"\xff"),
    ],
)
def test_invalid_utf8_error_reports_line_number(write_file, valid_line, invalid_line, line_count):
    valid_content = "".join(f"{valid_line} {n}\n" for n in range(line_count)).encode()
    with pytest.raises(InputError, match=f"line {line_count + 1} is not valid utf-8"):
        read_row_texts(write_file(valid_content + invalid_line + b"\n" + valid_content, "a.txt"))


@pytest.mark.parametrize("encoding", ["cp1252", "gb18030"])
def test_mixed_encodings_are_rejected(write_file, encoding):
    text = "The café wasn’t open" if encoding == "cp1252" else "房间很干净，服务也很好"
    with pytest.raises(InputError, match="is not valid"):
        read_row_texts(write_file(f"{text}\n".encode(encoding) * 300 + f"{text}\n".encode(), "a.txt"))


def test_detected_format_is_logged_in_one_line(write_file, caplog):
    content = "May\ntext;verdict;reply\n" + "".join(
        f"so good;{v};a reply {n}\n" for n, v in enumerate("ABAB")
    )
    path = write_file(content.encode("utf-16"))
    with caplog.at_level(logging.INFO):
        list(read_texts(path))
    assert caplog.messages == [
        f"{path}: CSV with ';' in utf-16; a header below 1 title row; texts in column 'text', "
        "not in 'reply' (`text_column`); 'verdict' not used as labels (`label_column`)"
    ]
