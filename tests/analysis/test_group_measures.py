import csv

import pandas as pd
import pytest
from support import start_python, wait_for_exit

from sentjax import Lexicon, analyze
from sentjax.analysis import WordUse
from sentjax.utils.errors import InputError

LEXICON = Lexicon(
    {"good": 0.5, "happ*": 1, "sad": -1, "fed up": -0.5, "meh": -0.05, "team": 0},
    {"happ*": "joy", "sad": "sadness", "team": "social"},
)
TEXTS = ["Good good team!", "Happy, fed up, meh.", "Team isn't happy", "sad sad"]
GROUPS = ["a", "a", "b", "b"]


def get_measure_values(analysis, group):
    return {name: estimates[group].value for name, estimates in analysis.measures.items()}


def test_rates_and_tone():
    analysis = analyze(TEXTS, GROUPS, lexicon=LEXICON)
    assert analysis.sizes == {"a": (2, 7), "b": (2, 5)}
    counts = {"emotional tone": 2, "positive": 3, "negative": 1, "joy": 1, "sadness": 0, "social": 1}
    expected = {name: 100 * count / 7 for name, count in counts.items()} | {
        "analytic thinking": 30 + 100 / 7,
        "tone": 50,
    }
    assert get_measure_values(analysis, "a") == pytest.approx(expected)
    assert analysis.top_words["positive"]["a"] == [
        WordUse("good", 2, 200 / 7, 1),
        WordUse("happy", 1, 100 / 7, 1),
    ]
    assert analysis.texts.values["positive"] == pytest.approx([200 / 3, 25, 0, 0])


def test_tone_is_independent_of_text_length():
    padded = [f"{text} We went there on a Monday with two others." for text in TEXTS]
    tones = analyze(TEXTS + padded, ["short"] * 4 + ["long"] * 4, lexicon=LEXICON).measures["tone"]
    assert tones["short"] == tones["long"]
    assert tones["long"].low < tones["long"].value < tones["long"].high
    assert tones["long"].value == pytest.approx(100 * (3 - 4) / 7)


def test_negation_flips_polarity_unless_disabled():
    negated, unnegated = (
        analyze(TEXTS, GROUPS, lexicon=LEXICON, negation=negation) for negation in (True, False)
    )
    assert [use.word for use in negated.top_words["negative"]["b"]] == ["sad", "not happy"]
    assert [get_measure_values(negated, "b")[name] for name in ("positive", "negative", "joy")] == [0, 60, 0]
    assert [get_measure_values(unnegated, "b")[name] for name in ("positive", "negative", "joy")] == [
        20,
        40,
        20,
    ]


@pytest.mark.parametrize(
    ("text", "net"),
    [
        ("The history of the city", 3),
        ("I don't like it", -4),
        ("i dont like it", -4),
        ("They're very tired and we can't stay", -7),
        ("John's book", 0),
    ],
)
def test_categorical_dynamic_index(text, net):
    index = analyze([text], lexicon=LEXICON).measures["analytic thinking"]["all"]
    assert index.value == pytest.approx(30 + 100 * net / len(text.split()))


def test_liwc_function_word_categories_replace_the_builtin_lists():
    names = ["article", "preps", "ppron", "ipron", "auxverb", "conj", "adverb", "negate"]
    categories = {f"{name}*": name for name in names}
    analysis = analyze(["articles preps conj i"], lexicon=Lexicon(dict.fromkeys(categories, 0), categories))
    assert get_measure_values(analysis, "all")["analytic thinking"] == 30 + 25
    assert "emotional tone" not in analysis.measures
    assert analysis.top_words == {}


def test_chinese_has_a_default_lexicon_and_no_analytic_thinking():
    analysis = analyze(["很好吃，喜欢", "不好吃，失望", "还可以"], ["力荐", "很差", "还行"])
    assert analysis.groups == ["很差", "还行", "力荐"]
    assert [use.word for use in analysis.top_words["negative"]["很差"]] == ["不好吃", "失望"]
    assert (
        get_measure_values(analysis, "力荐")["emotional tone"]
        > 0
        > get_measure_values(analysis, "很差")["emotional tone"]
    )
    assert "analytic thinking" not in analysis.measures


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ([10, 9.0, "9", "9,0", float("nan"), None, " "], ["9", "10", "(no group)"]),
        (["Class 10", "class  10 ", "Class 9", "NA", "None"], ["Class 9", "Class 10", "NA", "None"]),
        (["1.10", "1.1"], ["1.1", "1.10"]),
    ],
)
def test_groups_are_merged_and_ordered(groups, expected):
    analysis = analyze(["good"] * len(groups), groups, lexicon=LEXICON)
    assert analysis.groups == expected
    assert sum(uses[0].uses for uses in analysis.top_words["positive"].values()) == len(groups)


def test_file_directory_and_in_memory_inputs_give_equal_results(tmp_path):
    table = pd.DataFrame({"School": [*GROUPS, "b", "b"], "essay": [*TEXTS, None, "?!"], "rating": 3})
    table.to_csv(tmp_path / "essays.csv", sep=";", index=False)
    for number, (text, group) in enumerate(zip(TEXTS, GROUPS, strict=True)):
        (tmp_path / "schools" / group).mkdir(parents=True, exist_ok=True)
        (tmp_path / "schools" / group / f"{number}.txt").write_text(text)
    analyses = [
        analyze(iter(TEXTS), iter(GROUPS), lexicon=LEXICON),
        analyze(table["essay"], table["School"], lexicon=LEXICON),
        analyze(tmp_path / "essays.csv", group_column="school", lexicon=LEXICON),
        analyze(tmp_path / "schools", lexicon=LEXICON),
    ]
    assert len(set(map(str, analyses))) == 1
    with pytest.raises(InputError, match="no column 'class'.*`group_column`"):
        analyze(tmp_path / "essays.csv", group_column="class")


def test_user_strings_are_escaped_in_html_and_tsv(tmp_path):
    analysis = analyze(["=good", "good"], ["@a", "<b>"], lexicon=LEXICON)
    assert "<b>" not in analysis._repr_html_()
    analysis.save(tmp_path)
    with (tmp_path / "texts.tsv").open(newline="") as file:
        first = next(csv.DictReader(file, delimiter="\t"))
    assert (first["group"], first["row"], first["positive"]) == ("'@a", "1", "100.0")


def test_saved_tables_contain_row_numbers_but_no_input_text(tmp_path):
    analysis = analyze(["Ann Smith was good", "", "good"], lexicon=LEXICON)
    analysis.save(tmp_path)
    assert not any("smith" in path.read_text().lower() for path in tmp_path.iterdir())
    (tmp_path / "a.csv").write_text("text,class\ngood day,x\n,y\nbad day,y\n")
    assert analysis.texts.rows == analyze(tmp_path / "a.csv", group_column="class").texts.rows == [1, 3]


def test_category_named_like_a_measure_gets_a_suffix():
    analysis = analyze(["good day"], lexicon=Lexicon({"good": 1}, {"good": "positive"}))
    assert (
        get_measure_values(analysis, "all")["positive"]
        == get_measure_values(analysis, "all")["positive (category)"]
        == 50
    )


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([TEXTS, GROUPS[1:]], {}, "`groups` and the texts differ in length"),
        ([TEXTS[1:], GROUPS], {}, "`groups` and the texts differ in length"),
        ([TEXTS, "grade"], {}, "one group per text"),
        ([TEXTS], {"group_column": "grade"}, "applies only to a file"),
        (["essays.csv", GROUPS], {}, "pass `group_column`"),
        ([pd.DataFrame({"text": TEXTS})], {}, "table\\['text'\\]"),
        ([["", "..."]], {}, "no text contains a word"),
        ([["很好吃 :)"]], {}, "texts are Chinese but the lexicon has no Chinese word"),
        ([TEXTS], {"top": 0}, "`top` must be"),
    ],
)
def test_invalid_arguments_raise_input_error(arguments, options, message):
    with pytest.raises(InputError, match=message):
        analyze(*arguments, lexicon=LEXICON, **options)


def test_tone_increases_with_star_rating(data):
    tones = analyze(data / "douban_movies/Ice_Age_5.csv").measures["emotional tone"]
    values_by_star = [tones[star].value for star in "1234"]
    assert values_by_star == sorted(values_by_star)
    assert tones["1"].high < tones["5"].low


def test_induced_entries_have_a_higher_default_min_score():
    lexicon = Lexicon({"film": 0.2, "superb": 0.6, "okay": 0.2}, weights={"film": 0.1, "superb": 2})
    for min_score, words in {None: ["okay", "superb"], 0.1: ["film", "okay", "superb"]}.items():
        analysis = analyze(["okay film, superb"], lexicon=lexicon, min_score=min_score)
        assert [use.word for use in analysis.top_words["positive"]["all"]] == words


MEMORY_LIMITED_SCRIPT = """
import itertools, resource
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from sentjax import InputError, Lexicon, analyze

lexicon = Lexicon({"good": 1})
assert len(analyze(["the good"] * 10_000, range(10_000), lexicon=lexicon, top=1000).groups) == 10_000
try:
    analyze(itertools.repeat("the good"), itertools.count(), lexicon=lexicon)
except InputError as error:
    print(error)
"""


def test_max_groups_fit_the_memory_limit_and_unbounded_groups_raise():
    stdout, _ = wait_for_exit(
        start_python("-c", MEMORY_LIMITED_SCRIPT, POLARS_MAX_THREADS="2", OPENBLAS_NUM_THREADS="1")
    )
    assert "more than 10,000 groups" in stdout
