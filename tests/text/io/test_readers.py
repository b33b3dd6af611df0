import gzip
import json
import logging
import tarfile
import zipfile
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import InputError, read_corpus
from sentjax.text.io import records
from sentjax.text.io.labels import parse_labels
from sentjax.text.io.readers import read_texts

EXPECTED_PAIRS = [("a fine film", "pos"), ("dull, and long", "neg"), ("loved it", "pos")]


def read_pairs(path, **options):
    return [
        pair
        for batch in read_texts(path, **options)
        for pair in zip(
            batch.texts.to_list(),
            [None] * len(batch.texts) if batch.labels is None else batch.labels,
            strict=True,
        )
    ]


@pytest.fixture
def write_file(tmp_path):
    def write_file(content, name="reviews.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.mark.parametrize("row_index", [0, 1, 3])
def test_long_multiline_quoted_cell_is_one_row(write_file, row_index):
    rows = [
        *EXPECTED_PAIRS[:row_index],
        ("A line of a long book\n" * 2000 + "The end", "neg"),
        *EXPECTED_PAIRS[row_index:],
    ]
    assert read_pairs(write_file(pl.DataFrame(rows, ["text", "label"], orient="row").write_csv())) == rows


def test_inch_mark_does_not_break_later_multiline_cell(write_file):
    long_text = "A line, of a long book\n" * 900 + "The end"
    actual = read_pairs(write_file(f'text;label\nmy 5" phone is good;pos\n"{long_text}";neg\n'))
    assert actual == [('my 5" phone is good', "pos"), (long_text, "neg")]


def test_distant_unmatched_quotes_do_not_merge_lines(write_file):
    lines = [f"it was, on day {day}, good" if day % 3 else f"day {day} was bad" for day in range(1000)]
    lines[0], lines[800] = f'"{lines[0]}', f'{lines[800]}"'
    assert len(read_pairs(write_file("\n".join(lines)))) == 1000


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.txt", "reviews.gz"])
@pytest.mark.parametrize(
    "content",
    [
        'text,label\na fine film,pos\n"dull, and long",neg\nloved it,pos',
        "text,label\na fine film,pos\ndull, and long,neg\nloved it,pos\n",
        'label, text\npos, a fine film\nneg, "dull, and long"\npos, loved it\n',
        "Review Text;SENTIMENT\r\na fine film;pos\r\n;\r\n\r\ndull, and long;neg\r\nloved it;pos\r\n",
        "sep=|\nlabel|text\npos|a fine film\nneg|dull, and long\nlabel|text\npos|loved it\n",
        "Reviews\t\t\n\t\t\nid\tlabel\ttext\n1\tpos\ta fine film\n2\tneg\tdull, and long\n3\tpos\tloved it\n",
        'Reviews, May\n,text,label\n0,a fine film,pos\n1,"dull, and long",neg\n2,loved it,pos\n',
        "My export\nverdict;words\npos;a fine film\nneg;dull, and long\npos;loved it\n",
        "Reviews, May\nopinion,verdict\na fine film,pos\ndull, and long,neg\nloved it,pos\n",
        "What did you think of it?;Verdict\na fine film;pos\ndull, and long;neg\nloved it;pos\n",
        "```csv\nopinion;verdict\na fine film;pos\ndull, and long;neg\nloved it;pos\n```\n",
        "```\n__label__pos a fine film\n__label__neg dull, and long\n__label__pos loved it\n```",
        "```json\n"
        + json.dumps([{"label": label, "review": text} for text, label in EXPECTED_PAIRS])
        + "\n```\n",
        "0\t1\na fine film\tpos\ndull, and long\tneg\nloved it\tpos\n",
        "a fine film\tpos\ndull, and long\tneg\nloved it\tpos\n",
        "My export\n901,pos,a fine film\n902,neg,dull, and long\n903,pos,loved it\n",
        "__label__pos a fine film\n\n__label__neg , dull, and long\nloved it __label__pos\n",
        "\n\n".join(
            json.dumps({"Text": text, "meta": {"a": 1}, "label": label}) for text, label in EXPECTED_PAIRS
        ),
        json.dumps([{"label": label, "review": text} for text, label in EXPECTED_PAIRS], indent=2),
    ],
)
def test_all_formats_give_the_same_texts_and_labels(write_file, content, name):
    path = write_file(gzip.compress(content.encode()) if name.endswith(".gz") else content, name)
    assert read_pairs(path) == EXPECTED_PAIRS


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_parquet_is_read_and_truncation_is_reported(write_file, tmp_path, compress):
    table = pl.DataFrame({"stars": [5.0, None, 1.0], "id": [7, 8, 9], "body": ["so good", "no idea", None]})
    table.write_parquet(tmp_path / "table")
    content = (tmp_path / "table").read_bytes()
    assert read_pairs(write_file(compress(content), "reviews.parquet")) == [
        ("so good", "5"),
        ("no idea", None),
    ]
    with pytest.raises(InputError, match="is corrupt .invalid Parquet data"):
        read_pairs(write_file(compress(content[:-20]), "truncated.parquet"))


def write_workbook(path, *sheets):
    def format_cell(value):
        return f"<c><v>{value}</v></c>" if value in (0, 1) else f'<c t="str"><v>{value}</v></c>'

    sheet_numbers = range(1, len(sheets) + 1)
    namespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    format_relationship = f'<Relationship Id="r{{0}}" Type="{namespace}/{{1}}" Target="{{2}}"/>'.format
    names = "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>' for n in sheet_numbers)
    relationships = "".join(format_relationship(n, "worksheet", f"worksheets/{n}.xml") for n in sheet_numbers)
    with zipfile.ZipFile(path, "w") as file:
        workbook_relationship = format_relationship(0, "officeDocument", "xl/workbook.xml")
        file.writestr("_rels/.rels", f"<Relationships>{workbook_relationship}</Relationships>")
        file.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{namespace}"><sheets>{names}</sheets></workbook>'
        )
        file.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{relationships}</Relationships>")
        for n, rows in enumerate(sheets, 1):
            data = "".join(f"<row>{''.join(map(format_cell, row))}</row>" for row in rows)
            file.writestr(f"xl/worksheets/{n}.xml", f"<worksheet><sheetData>{data}</sheetData></worksheet>")


def test_workbook_cover_sheet_and_title_are_skipped(tmp_path):
    rows = [["Survey"], [], ["Comment", "Label"], ["so good", 1], ["so bad", 0]]
    write_workbook(tmp_path / "reviews.xlsx", [["Exported in May"]], rows)
    assert read_pairs(tmp_path / "reviews.xlsx") == [("so good", "1"), ("so bad", "0")]


def test_na_like_texts_are_kept_and_empty_texts_are_counted(write_file, caplog):
    path = write_file(
        'text,label\nNA,1\nnull,0\nNone,1\n" ",0\n,1\n"two\nlines ""here""",\na\u2028b\x85c,0\n'
    )
    with caplog.at_level(logging.INFO):
        texts = read_pairs(path)
    assert texts == [
        ("NA", "1"),
        ("null", "0"),
        ("None", "1"),
        ('two\nlines "here"', None),
        ("a\u2028b\x85c", "0"),
    ]
    assert "skipped 2 empty texts" in caplog.text


def test_long_quoted_cell_is_not_truncated(write_file):
    text = "filler, " * 50_000 + "end"
    assert read_pairs(write_file(f'text,label\n"{text}",1\n')) == [(text, "1")]


def test_unpaired_surrogate_in_json_is_dropped(write_file):
    assert read_pairs(write_file('{"text": "so good\\ud83d"}', "a.jsonl")) == [("so good", None)]


@pytest.mark.parametrize("name", ["prose.txt", "prose.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Well, it ended.", "Good, I said, and left.", "In 1999, no, later, it rained.", "Oh, dear"],
        ["one, two", "three", "four, five", "six, seven", "eight"],
        ["good, really"] + ["a line with no comma"] * 3,
        ["(1) first point", "(2) second point"],
    ],
)
def test_prose_is_not_a_table(write_file, lines, name):
    assert read_pairs(write_file("\n\n".join(lines), name)) == [(line, None) for line in lines]


def test_single_column_with_header_keeps_commas(write_file):
    assert read_pairs(write_file('Text\n"dull, and long"\nfine, really\n')) == [
        ("dull, and long", None),
        ("fine, really", None),
    ]


def test_unlabelled_rows_may_come_first(write_file):
    rows = [("no idea", None), ("so good", "1"), ("so bad", "0")]
    assert read_pairs(write_file("opinion,liked\nno idea,NaN\nso good,1\nso bad,0\n"))[1:] == rows[1:]
    assert read_pairs(write_file("opinion,liked\nno idea,\nso good,1\nso bad,0\n")) == rows
    assert read_pairs(write_file("\tno idea\n1\tso good\n0\tso bad\n")) == rows


def test_code_fence_inside_a_cell_is_preserved(write_file):
    assert read_pairs(write_file('text,label\n"run\n```\nls\n```",1\n')) == [("run\n```\nls\n```", "1")]


def get_label_error_message(path, scale=None):
    with pytest.raises(InputError) as caught:
        read_corpus(path, label_scale=scale)
    return str(caught.value).removeprefix(f"{path}, ")


@pytest.mark.parametrize(
    ("content", "location"),
    [
        ('Title\n\ntext,label\n"two\nlines",pos\n,neg\n"so bad,neg\nodd one,pso\nfine,pos\n', "line 8"),
        ("opinion,verdict\nGreat,pso\nso bad,neg\nso good,pos\n", "line 2"),
        ("opinion,verdict\nthe best film of the year,pso\nso bad,neg\nso good,pos\n", "line 2"),
        ("the best film of the year\tpso\nso bad\tneg\nso good\tpos\n", "line 1"),
        ("pso\t味道很好，送餐也快\nneg\t太咸了\npos\t很好吃\n", "line 1"),
        ("```\n__label__pos fine\n\n__label__pso odd\n__label__neg bad\n```\n", "line 4"),
        (
            '{"text": "a", "label": "pos"}\n\n{"text": "", "label": "pos"}\n' * 2
            + '{"text": "b", "label": "pso"}',
            "line 7",
        ),
        (json.dumps([{"text": "a b", "label": label} for label in ("pos", "pso", "neg")]), "text 2"),
    ],
)
def test_invalid_label_error_reports_line_number(write_file, content, location):
    assert get_label_error_message(write_file(content)).startswith(f"{location}: the label 'pso'")


def test_invalid_label_error_reports_workbook_row(tmp_path):
    rows = [[], [], ["Comment", "Label"], ["so good", 1], [], ["so bad", 0], ["odd", 7]]
    write_workbook(tmp_path / "a.xlsx", rows)
    assert get_label_error_message(tmp_path / "a.xlsx", "0-1").startswith("row 7: the label '7'")


def test_column_with_partly_unknown_labels_is_selected(write_file):
    rows = [("so good", "pos"), ("so bad", "negatif"), ("so dull", "negatif"), ("so fine", "pos")]
    assert (
        read_pairs(write_file("opinion,verdict\n" + "".join(f"{text},{label}\n" for text, label in rows)))
        == rows
    )


AMBIGUOUS = "Pros,Cons,Rating,Label\nvery quick,too loud,4,pos\nquite cheap,broke soon,1,neg\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"text_column": "cons", "label_column": "Label"}, ("too loud", "pos")),
        ({"text_column": 1, "label_column": "3"}, ("very quick", "4")),
        ({"text_column": "Pros", "label_column": "none"}, ("very quick", None)),
    ],
)
def test_columns_are_selected_by_name_or_number(write_file, options, expected):
    assert read_pairs(write_file(AMBIGUOUS), **options)[0] == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (AMBIGUOUS, {}, "several columns.*`text_column`.*'Pros', 'Cons'"),
        (AMBIGUOUS, {"text_column": 1}, "'Rating', 'Label'.*`label_column`"),
        (AMBIGUOUS, {"text_column": "body"}, "no column 'body'.*'Pros', 'Cons', 'Rating', 'Label'"),
        (AMBIGUOUS, {"text_column": 0}, "a 1-based number"),
        (AMBIGUOUS, {"text_column": 1, "label_column": "pros"}, "both name"),
        ("text,author,votes\nso good,Ann,1\nso bad,Bo,0\n", {}, "'votes'.*`label_column`"),
        ("date,rating\n2020-01-02,1\n2020-01-03,5\n", {}, "no text column was detected"),
        ("text,label\n", {}, "contains no texts"),
        ("", {}, "contains no texts"),
        ('{"text": "so good"}\n\n{"text": "so\n', {}, "line 3 is not a JSON object"),
        ("__label__a fine\n__label__a __label__b both\n", {}, "line 2 has several labels"),
        ("__label__a fine\n", {"label_column": 1}, "has no columns"),
        ("(3 (2 a) (3 joy))\n(1 (2 a) (1 bore)\n(2 (2 a) (2 film))\n", {}, "line 2: the brackets"),
        ("1\tHi\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n1\tOh\n", {}, "line 3 lacks the 10"),
    ],
)
def test_errors_state_file_and_remedy(write_file, content, options, message):
    with pytest.raises(InputError, match=f"reviews.csv.*{message}"):
        read_pairs(write_file(content), **options)


def test_conllu_gives_words_and_tags(write_file):
    rows = [
        ("1-2", "don't", "_"),
        ("1", "do", "AUX"),
        ("2", "n't", "PART"),
        ("2.1", "go", "VERB"),
        ("3", "#", "SYM"),
    ]
    sentence = "".join(f"{n}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n" for n, word, tag in rows)
    (batch,) = read_texts(write_file(f"# text = don't #\n{sentence}\n{sentence}", "sentences"))
    assert batch.texts.to_list() == [["do", "n't", "#"]] * 2
    assert (batch.tags.to_list(), batch.labels) == ([["AUX", "PART", "SYM"]] * 2, None)


def test_sentiment_trees_are_unescaped_and_keep_their_scale(write_file):
    (batch,) = read_texts(write_file("(1 (2 -LRB-) (1 (2 8\xa01\\/2) (2 -RRB-)))\n(3 fine)\n", "trees.txt"))
    assert (batch.texts.to_list(), batch.tags) == ([["(", "8\xa01/2", ")"], ["fine"]], None)
    labels = parse_labels(batch.labels)
    assert (labels.classes, labels.signs.tolist()) == (("0", "1", "2", "3", "4"), [-1, 1])


def test_syntax_trees_give_tags_and_no_labels(write_file):
    (batch,) = read_texts(
        write_file("( (S\n    (NP (-NONE- *))\n    (VP (VB Go) (RB home))))\n", "trees.mrg")
    )
    assert (batch.texts.to_list(), batch.tags.to_list(), batch.labels) == (
        [["Go", "home"]],
        [["VB", "RB"]],
        None,
    )


def test_a_deep_tree_needs_no_recursion(write_file):
    assert read_pairs(write_file("(2 " * 100_000 + "deep" + ")" * 100_000, "trees.txt")) == [
        (["deep"], "2 (0-4)")
    ]


def test_directory_per_class_is_read(write_file, tmp_path):
    files = {
        "pos/2.txt": "two\nlines",
        "pos/1.txt": "café",
        "pos/.DS_Store": "\0",
        "neg/1.txt": "bad",
        "urls.txt": "x",
    }
    for name, content in files.items():
        write_file(content, name)
    assert read_pairs(tmp_path) == [("bad", "neg"), ("café", "pos"), ("two\nlines", "pos")]
    assert next(read_texts(tmp_path, label_column="none")).labels is None
    write_file("deeper", "neg/more/1.txt")
    with pytest.raises(InputError, match="neg contains directories"):
        read_pairs(tmp_path)


@pytest.mark.parametrize("names", [("polarity.neg", "pos-1.csv"), ("neg/all.txt", "pos/all.csv")])
def test_file_per_class_is_read(write_file, tmp_path, names):
    write_file("so bad\nso dull\n", names[0])
    write_file("id,text\n1,so good\n", names[1])
    assert sorted(read_pairs(tmp_path)) == [("so bad", "neg"), ("so dull", "neg"), ("so good", "pos")]


def test_directory_of_splits_is_rejected(write_file):
    with pytest.raises(InputError, match="train.txt does not identify one class"):
        read_pairs(write_file("so good", "train.txt").parent)


def test_batches_have_bounded_size_and_equal_dtypes(write_file, monkeypatch):
    monkeypatch.setattr(records, "BATCH_CHARACTERS", 1000)
    batches = list(read_texts(write_file("label\ttext\n" + "\tno label here\n" * 700 + "pos\tso good\n")))
    assert max(len(batch.texts) for batch in batches) < 100
    assert pl.concat(batch.labels for batch in batches).to_list() == [None] * 700 + ["pos"]


FRAGMENTS = [
    *',;\t"()[] 01',
    "\n",
    "\n",
    "text",
    "label",
    "pos",
    "so good",
    "(2 a)",
    "__label__a",
    '{"text": "a"}',
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join), st.sampled_from(["a.csv", "a.txt"]))
def test_arbitrary_content_gives_texts_or_one_line_error(tmp_path_factory, content, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(content)
    try:
        is_valid = all(text for text, _ in read_pairs(path))
    except InputError as error:
        is_valid = name in str(error) and "\n" not in str(error)
    assert is_valid


def count_corpus(paths):
    """Returns the text count, the whitespace token count, and the text count per sign (None: unlabelled)."""
    batches = [batch for path in paths for batch in read_texts(path)]
    texts = pl.concat(batch.texts for batch in batches)
    token_counts = texts.str.count_matches(r"\S+") if texts.dtype == pl.String else texts.list.len()
    if batches[0].labels is None:
        return len(texts), token_counts.sum(), Counter()
    labels = parse_labels(pl.concat(batch.labels for batch in batches))
    return len(texts), token_counts.sum(), Counter(np.where(labels.codes < 0, None, labels.signs).tolist())


@pytest.mark.parametrize(
    ("pattern", "expected_texts", "expected_tokens", "expected_signs"),
    [
        ("sst/train*", 8544, 163_563, {1: 3610, -1: 3310}),
        ("sst/dev*", 1101, None, {}),
        ("sst/test*", 2210, None, {}),
        ("mr", 10_662, None, {1: 5331, -1: 5331}),
        ("waimai_10k/*", 11_987, None, {1: 4000, -1: 7987}),
        ("chnsenticorp_hotel/*", 7765, None, {1: 5322, -1: 2443}),
        ("douban_dmsc/*", 26_797 + 23_739, None, {None: 0}),
        ("douban_movies/*", 31_700, None, {None: 708}),
        ("douban_books/*", 581, None, {1: 196, 0: 318, -1: 67}),
        ("weibo2018/train*", 10_000, None, {1: 5496, -1: 4504}),
        ("weibo2018/test*", 500, None, {1: 345, -1: 155}),
        ("weibo_senti_100k_part/*", 2 * 11_999, None, {None: 0}),
        ("wikitext2/valid*", 2461, 213_886, {}),
        ("wikitext2/test*", 2891, 241_211, {}),
        ("ud_english_ewt/*.conllu*", 12_544 + 2001 + 2077, 204_577 + 25_147 + 25_094, {}),
        ("semeval2016_task9/*", 534 + 1233 + 1535 + 3073, 104_081, {}),
        ("ud_chinese_gsdsimp/*.conllu", 1000, 12_663 + 12_012, {}),
    ],
)
def test_public_corpora_load_without_options(data, pattern, expected_texts, expected_tokens, expected_signs):
    text_count, token_count, sign_counts = count_corpus(data.glob(pattern))
    assert (text_count, token_count) == (expected_texts, expected_tokens or token_count)
    assert {sign: sign_counts[sign] for sign in expected_signs} == expected_signs


def test_extracted_ellipse_archive_loads(data, tmp_path):
    with zipfile.ZipFile(data / "ellipse" / "ELLIPSE_Final_github_test.zip") as archive:
        path = archive.extract(archive.namelist()[0], tmp_path, b"ellipse_test")  # its published password
    grades = Counter(label for _, label in read_pairs(path, label_column="grade"))
    assert grades == {"8": 652, "9": 6, "10": 116, "11": 903, "12": 894}


def test_extracted_imdb_archive_loads(data, tmp_path):
    for archive in (data / "imdb").glob("*.tar.gz"):
        with tarfile.open(archive, "r|gz") as members:
            for member in members:
                if member.isfile() and member.name.startswith("aclImdb/train/"):
                    *_, label, name = member.name.split("/")
                    (tmp_path / label).mkdir(exist_ok=True)
                    (tmp_path / label / name).write_bytes(members.extractfile(member).read())
    text_count, _, sign_counts = count_corpus([tmp_path])
    assert (text_count, sign_counts) == (75_000, {1: 12_500, -1: 12_500, None: 50_000})
