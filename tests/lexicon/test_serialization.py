import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentjax.lexicon import Lexicon, read_lexicon, write_table
from sentjax.utils.errors import InputError

STORED_PATH = Path(__file__).parent / "format_1/lexicon.tsv"
FULL_LEXICON = Lexicon(
    {"good": 0.5, "=1+1": 0, "fed up": -0.75, 'say "no"': -0.25, "难吃": -1, "#": 0},
    {"good": ["joy", "Social life"], "难吃": "disgust"},
    weights={"good": 1.25, "fed up": -2.5, "难吃": -3e-7},
    counts={"good": 1200, "难吃": 17},
    uncertainties={"good": 0.1},
)

special_strings = st.text("ab=+-@'\"#;,\t\r\n \xa0\u2028\ufeff好", min_size=1, max_size=4)
words = (special_strings | st.sampled_from(["word", "Total", "null", "%", "1"])).filter(
    lambda w: w == w.strip(" ")
)


@st.composite
def generate_lexicon(draw):
    scores = draw(st.dictionaries(words, st.floats(-1, 1) | st.sampled_from([0, 1]), min_size=1, max_size=6))

    def draw_word_mapping(values):
        return draw(st.dictionaries(st.sampled_from(list(scores)), values))

    return Lexicon(
        scores,
        draw_word_mapping(st.lists(special_strings, max_size=2)),
        weights=draw_word_mapping(st.floats(allow_nan=False, allow_infinity=False)),
        counts=draw_word_mapping(st.integers(0, 10**12)),
        uncertainties=draw_word_mapping(st.floats(0, 2)),
    )


@given(generate_lexicon(), st.sampled_from(["tsv", "csv"]))
def test_save_round_trip_preserves_entries_and_order(tmp_path_factory, lexicon, suffix):
    path = tmp_path_factory.getbasetemp() / f"saved.{suffix}"
    lexicon.save(path, overwrite=True)
    assert list(read_lexicon(path).entries()) == list(lexicon.entries())


def test_format_1_is_read_and_written_unchanged(tmp_path):
    assert read_lexicon(STORED_PATH) == FULL_LEXICON
    FULL_LEXICON.save(tmp_path / "now.tsv")
    assert (tmp_path / "now.tsv").read_bytes() == STORED_PATH.read_bytes()


def test_saved_table_is_readable_by_the_csv_module():
    with STORED_PATH.open(encoding="utf-8", newline="") as file:
        rows = {row["word"]: row for row in csv.DictReader(file, delimiter="\t")}
    assert list(rows["good"]) == ["word", "score", "weight", "count", "uncertainty", "categories"]
    assert (float(rows["good"]["score"]), float(rows['say "no"']["score"])) == (0.5, -0.25)


def test_table_resaved_by_a_spreadsheet_is_readable(tmp_path):
    edited = STORED_PATH.read_text("utf-8").replace("\t+", "\t").replace("1200", "1.200").replace("0.", "0,")
    edited = edited.replace("\n#\t0,0\t\t\t\t", "").replace("\t", ";")
    (tmp_path / "edited.csv").write_text(edited, "gb18030", newline="\r\n")
    assert list(read_lexicon(tmp_path / "edited.csv").entries()) == list(FULL_LEXICON.entries())[:-1]


def test_table_filtered_to_positive_words_keeps_its_scale(tmp_path):
    (tmp_path / "top.csv").write_text("word,score,uncertainty\ngood,0.7,0.1\nfine,0.3,0.1\n")
    assert dict(read_lexicon(tmp_path / "top.csv")) == {"good": 0.7, "fine": 0.3}


def test_rejected_save_leaves_the_existing_file_unchanged(tmp_path):
    FULL_LEXICON.save(tmp_path / "a.tsv")
    with pytest.raises(InputError, match="`overwrite=True`"):
        Lexicon({"a": 1}).save(tmp_path / "a.tsv", format="vader")
    with pytest.raises(InputError, match="tsv or vader"):
        FULL_LEXICON.save(tmp_path / "b.tsv", format="json")
    with pytest.raises(InputError, match="rename it"):
        Lexicon({"a": 1}, {"a": "this|that"}).save(tmp_path / "a.tsv", overwrite=True)
    assert read_lexicon(tmp_path) == FULL_LEXICON


def test_vader_export_loads_and_preserves_negation_and_boosters(tmp_path):
    scores = {"Soggy": -0.5, "crisp": 0.75, "not": -0.5, "very": 0.25, "table": 0, "two\tlines\n": 1}
    Lexicon(scores).save(tmp_path / "vader.txt", format="vader")
    vader = SentimentIntensityAnalyzer(str(tmp_path / "vader.txt"))
    assert vader.lexicon == {"soggy": -2, "crisp": 3, "two lines": 4}
    texts = ["not crisp", "table", "crisp", "very crisp"]
    negated, neutral, unmodified, boosted = (vader.polarity_scores(text)["compound"] for text in texts)
    assert negated < neutral == 0 < unmodified < boosted
    assert read_lexicon(tmp_path / "vader.txt") == Lexicon({"soggy": -0.5, "crisp": 0.75, "two lines": 1})


def test_write_table_escapes_formula_text_but_not_numbers(tmp_path):
    write_table(tmp_path / "a.tsv", ["@a", "b"], [["-1", -1], ["x\ry", None]])
    assert (tmp_path / "a.tsv").read_bytes() == b'\'@a\tb\n-1\t-1\n"x\ry"\t\n'
    write_table(tmp_path / "a.csv", ["好", "b"], [])
    assert (tmp_path / "a.csv").read_text("utf-8") == "\ufeff好,b\n"


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
@pytest.mark.parametrize("scores", [{"=good": 0.5, "007": -0.25}, {"good": 1, "table": 0}])
def test_xlsx_and_parquet_round_trip(tmp_path, name, scores):
    Lexicon(scores).save(tmp_path / name)
    assert read_lexicon(tmp_path / name) == Lexicon(scores)
