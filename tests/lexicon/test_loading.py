from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentjax.lexicon import Lexicon, read_lexicon
from sentjax.lexicon.loading import read_entries
from sentjax.utils.errors import InputError

SENTIWORDNET = (
    "# SentiWordNet v3.0.0\n#\n# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss\n"
    'a\t00000001\t0.5\t0\tnice#1 fine#2\tpleasant; "a nice day", "fine"\n'
    'a\t00000002\t0\t0.25\tnice#2\t"fussy; picky\n'
    "n\t00000003\t0.125\t0.75\tbad_luck#1\tmisfortune\n"
    "r\t00000004\t0\t0\tup#1\thigher\n"
    "\t\t\t\t#\t\n"
)
LIWC = (
    "%\n01    posemo (Positive Emotions)\n\t2\tnegemo\n3\tsocial\n%\n\n"
    "happ*\t\t01\nfed up\t2 3\ncatch 22\t2\n"
    "team   3\nkind\t<of>2/1\nlike\t(02 3)2/1\t(02 3)2\t3\n(i) like*\t2\n"
)


@pytest.fixture
def parse_lexicon(tmp_path):
    def write_and_read(text, name="lexicon.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return read_lexicon(tmp_path / name)

    return write_and_read


def format_mpqa_line(strength, word, polarity):
    return f"type={strength}subj len=1 word1={word} pos1=adj stemmed1=n priorpolarity={polarity}\n"


@pytest.mark.parametrize(
    "text",
    [
        "good\t1\nbad\t-1\n",
        "good 1\nbad -1\n",
        "good,+3\nbad,−3\n",
        "good,1\nbad,0\n",
        "1,good\n-1,bad\n",
        "good;1,0\r\nbad;-1,0\r\n",
        "good,Positive\nbad,NEG\n",
        "good,积极\nbad,消极\n",
        "\ufeffWord,Score\n\ngood,1\n,\nbad,-1",
        "Wort;Wert\ngood;1\nbad;-1\n",
        "My seeds,\n\ngood,1\nbad,-1\n",
        "# my seeds, version 2\ngood\t1\n# the rest\nbad\t-1\n",
        ",good,1\n,bad,-1\n",
        ",weight,score,word\n0,-7,1,good\n1,7,-1,bad\n",
        "word,score\ngood,1\nword,score\nbad,-1\n",
        "word,polarity,score\nbad,negative,-1\ngood,positive,1\n",
        "word,category\ngood,positive\nbad,negative\n",
        "good,＋１．０\nbad,－１\n",
        "good,1\nbad,-1\nTotal,0\n",
        "good,1\nbad,-1\nTotal:,2\n",
        "word,count,score\ngood,3,1\nbad,4,-1\ntotal,7,\n",
        "词语,分数\ngood,1\nbad,-1\n合计,0\n",
    ],
)
def test_table_format_variants_give_the_same_lexicon(parse_lexicon, text):
    assert parse_lexicon(text) == {"good": 1, "bad": -1}


def test_scores_beyond_one_are_rescaled_and_special_words_are_preserved(parse_lexicon):
    lexicon = parse_lexicon("null\t4\nfed up\t-2\n;)\t1\n#fail\t-1\nword\t0\n10\t3\n")
    assert lexicon == {"null": 1, "fed up": -0.5, ";)": 0.25, "#fail": -0.25, "word": 0, "10": 0.75}


def test_word_total_is_not_skipped_as_a_total_row(parse_lexicon):
    assert parse_lexicon("good,1\nbad,-1\ntotal,0.5\n")["total"] == 0.5
    assert parse_lexicon("Good,1\nBad,-1\nTotal,0.5\n")["Total"] == 0.5
    assert parse_lexicon("good,1\ntotal,0\nbad,-1\n")["total"] == 0


def test_count_weight_and_uncertainty_columns_are_parsed(parse_lexicon):
    lexicon = parse_lexicon('Count,Word,Score,Weight,Uncertainty\n"1,200",good,4,(7),1\n3,bad,-2,,n/a\n')
    statistics = {
        "weights": {"good": -7},
        "counts": {"good": 1200, "bad": 3},
        "uncertainties": {"good": 0.25},
    }
    assert lexicon == Lexicon({"good": 1, "bad": -0.5}, **statistics)


def test_non_numeric_weight_column_is_ignored(parse_lexicon, caplog):
    caplog.set_level("INFO")
    assert parse_lexicon("word,score,weight\ngood,1,high\nbad,-1,2\n") == Lexicon({"good": 1, "bad": -1})
    assert "ignored the column weight, as line 2 has 'high'" in caplog.text


def test_table_without_scores_infers_them_from_categories(parse_lexicon):
    lexicon = parse_lexicon("word,category\nwin,Achievement\nwin,positive\nteam,Social life|Work\n")
    categories = {"win": ["Achievement", "positive"], "team": ["Social life", "Work"]}
    assert lexicon == Lexicon({"win": 1, "team": 0}, categories)


def test_emotion_column_is_parsed(parse_lexicon):
    lexicon = parse_lexicon('word,emotion,score\nsob,"Sadness, fear",-0.5\nyay,joy,1\nok,,0.1\n')
    assert lexicon == Lexicon({"sob": -0.5, "yay": 1, "ok": 0.1}, {"sob": ["sadness", "fear"], "yay": "joy"})


def test_word_list_sign_is_inferred_from_file_name_or_header(parse_lexicon, tmp_path):
    assert parse_lexicon("great\n5 stars\n", "pos-words.txt") == {"great": 1, "5 stars": 1}
    assert parse_lexicon("负面词语\t2\n\n糟糕 \n难吃 \n", "负面.txt") == {"糟糕": -1, "难吃": -1}
    heading = ";;;;\n; \n; Opinion Lexicon: Negative\n; by A, B\n;;;;\n\n"
    assert parse_lexicon(heading + "poor\ngreat\n", "list.txt") == {"poor": -1, "great": -1}
    (tmp_path / "README.md").write_text("Three lists.")
    assert read_lexicon(tmp_path) == {"great": 0, "5 stars": 1, "糟糕": -1, "难吃": -1, "poor": -1}


def test_mpqa_format_is_parsed(parse_lexicon):
    entries = [("weak", "a", "negative"), ("strong", "b", "positive"), ("weak", "b", "positive")]
    entries += [("strong", "c", "both"), ("weak", "d", "neutral")]
    assert parse_lexicon("".join(format_mpqa_line(*entry) for entry in entries)) == {
        "a": -0.5,
        "b": 0.75,
        "c": 0,
        "d": 0,
    }


def test_nrc_puts_the_rarest_emotion_first(parse_lexicon):
    marks = "a anger 1,a fear 1.0,a negative 1,a positive 0,b anger 1,b negative 1,b positive 1,null joy 0"
    lexicon = parse_lexicon("A preamble\n" + marks.replace(" ", "\t").replace(",", "\r\n"))
    assert lexicon == Lexicon({"a": -1, "b": 0, "null": 0}, {"a": ["fear", "anger"], "b": ["anger"]})


def test_vader_scores_are_divided_by_four(parse_lexicon):
    assert parse_lexicon("yay\t2.0\t0.5\t[2, 2]\n;(\t-1.0\t0.5\t[-1, -1]\n") == {"yay": 0.5, ";(": -0.25}


def test_vader_uncertainty_is_the_standard_error_of_the_ratings(parse_lexicon):
    assert parse_lexicon("yay\t2.0\t1.0\t[1, 3]\n").uncertainties == {"yay": 1 / 4}


def test_sentiwordnet_weights_senses_by_rank(parse_lexicon):
    lexicon = parse_lexicon(SENTIWORDNET)
    assert lexicon == {
        "nice": pytest.approx((0.5 - 0.25 / 2) / 1.5),
        "fine": 0.5,
        "bad luck": -0.625,
        "up": 0,
    }


def test_sentiwordnet_without_ranks(parse_lexicon):
    assert parse_lexicon("$POS,$ID,$P,$N,$Word,$More\na,1,0.5,0,nice\nn,2,0,0.25,nice\n") == {"nice": 0.125}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_liwc_format_is_parsed(parse_lexicon, line_end):
    scores = {"happ*": 1, "fed up": -1, "catch 22": -1, "team": 0, "kind": 1, "like": 1}
    categories = {"happ*": "posemo", "fed up": ["negemo", "social"], "catch 22": "negemo", "team": "social"}
    expected = Lexicon(scores, categories | {"kind": "posemo", "like": ["posemo", "social"]})
    assert parse_lexicon(LIWC.replace("\n", line_end)) == expected


def test_lookup_by_name_reads_only_the_main_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTJAX_DATA", str(tmp_path))
    with pytest.raises(InputError, match="put it in DIR/afinn"):
        read_lexicon("afinn")
    for name, text in {
        "afinn/AFINN-en-165.txt": "good\t5\nbad\t-5",
        "afinn/AFINN-da-32.txt": "god\t5",
        "mpqa/clues.tff": format_mpqa_line("weak", "a", "negative"),
        "mpqa/clues.README": "About these clues",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert read_lexicon("AFINN", "mpqa") == {"good": 1, "bad": -1, "a": -0.5}


SAMPLES = [
    SENTIWORDNET,
    LIWC,
    format_mpqa_line("weak", "a", "negative") * 2,
    "a\tanger\t1\na\tnegative\t1\n",
    "yay\t2.0\t0.5\t[2, 2]\n",
    "甲,adj,1,1,PH,9,1,PA,3,1\n",
    "word\tscore\tweight\tcount\tuncertainty\tcategories\na\t+1\t2\t3\t0.5\tjoy\n",
    "word,category\na,joy\nTotal,\n",
    "good,1\nbad,-1\ntotal,0\n",
    "; positive\ngood\nfine\n",
]
FUZZ_INSERTIONS = [*'\t\n\r",;%#*(0-9 \0²', "", "nan", "1e999", "9" * 400, "word", "score"]


@settings(max_examples=400)
@given(
    st.sampled_from(SAMPLES),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(FUZZ_INSERTIONS)),
        min_size=1,
        max_size=4,
    ),
)
def test_corrupt_file_gives_a_lexicon_or_a_single_line_error(tmp_path_factory, text, edits):
    for relative_position, deleted_length, insertion in edits:
        index = int(relative_position * len(text))
        text = text[:index] + insertion + text[index + deleted_length :]
    path = tmp_path_factory.getbasetemp() / "corrupt.txt"
    path.write_bytes(text.encode())
    try:
        outcome = read_lexicon(path, encoding="utf-8")
    except InputError as error:
        outcome = str(error)
    assert len(outcome) if isinstance(outcome, Lexicon) else str(path) in outcome and "\n" not in outcome


def test_dutir_format_is_parsed(parse_lexicon):
    header = "词语,词性种类,词义数,词义序号,情感分类,强度,极性,辅助情感分类,强度,极性\n"
    lexicon = parse_lexicon(
        header + "甲,adj,1,1,PH ,9,1,PA,3,1\n乙,adj,1,1,NA,3,2,,,\n丙,adj,1,1,PC,5,3,,,\n"
    )
    emotions = {"甲": ["like", "joy"], "乙": "anger", "丙": "surprise"}
    assert lexicon == Lexicon({"甲": 1, "乙": -1 / 3, "丙": 0}, emotions)


def test_names_and_files_merge(parse_lexicon, tmp_path):
    parse_lexicon("good\t-1\nunputdownable\t1\n")
    vader, merged = read_lexicon("vader"), read_lexicon("vader", tmp_path / "lexicon.txt")
    assert (len(vader), vader["good"], vader[":("]) == (7520 - 14, 1.9 / 4, -1.9 / 4)
    assert (len(merged), merged["good"], merged["unputdownable"]) == (len(vader) + 1, 0, 1)
    assert read_lexicon(["VADER", tmp_path]) == merged


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "contains no words"),
        ("word,score\n", "contains no words"),
        ("good\nbad\n", "without scores"),
        ("good,1\n\nbad,dunno\n", "line 3: .* 'dunno'"),
        ("good,n/a\nbad,-1\nfine,1\n", "line 1"),
        ("good,about 1\nbad,-1\nfine,1\n", "line 1"),
        ("good,1\nbad,nan\n", "line 2"),
        ("good,1\nbad\nfine,1\n", "line 2"),
        ("good,8.2\nbad,2.5\n", "from 2.5 to 8.2, so neutral is unclear"),
        ("good,3,1\nbad,5,-1\n", "3 columns"),
        ("2 2\ngood 0.1 0.2\nbad -0.3 -0.5\n", "several numbers per word"),
        ("good 0.1 0.2 0.3 \nbad -0.3 0.5 -0.1 \n", "several numbers per word"),
        ("%\n1\tjoy\n%\nyay\t1\nboo\t2\n", "line 5: expected a word and numbers of the categories"),
        ("%\n1\tjoy\nyay\t1\n", "line 3: .* closing %"),
        (
            format_mpqa_line("weak", "a", "negative") * 20 + "type=weaksubj len=1 wo",
            "line 21: not an entry of MPQA",
        ),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(parse_lexicon, text, message):
    with pytest.raises(InputError, match=message):
        parse_lexicon(text)


def test_vectors_directory_is_rejected():
    with pytest.raises(InputError, match="contains sentjax vectors, not a lexicon"):
        read_lexicon(Path(__file__).parents[1] / "vectors/format_1")


@pytest.mark.parametrize("sources", [["vadr"], [""], []])
def test_unknown_name_error_lists_the_choices(sources):
    with pytest.raises(InputError, match="takes vader, a file or a directory"):
        read_lexicon(sources)


# Each count is the published one, minus the words listed under both signs.
# MPQA has two more negative words on irregular lines.
@pytest.mark.parametrize(
    ("directory", "positive_count", "negative_count", "samples"),
    [
        ("mpqa", 2304 - 6, 4152 + 2 - 6, {"impassive": -0.5, "pervasive": -1, "falter": -1}),
        ("nrc_emolex", 2312 - 81, 3324 - 81, {"null": 0, "true": 1}),
        ("bing_liu", 2006 - 3, 4783 - 3, {"naïve": -1, "a+": 1, "envious": 0}),
        ("vader", 3335, 4169, {"lol": (2.9 + 1.8) / 8}),
        ("dutir", 11175, 10742, {"脏乱": -7 / 9, "三顾茅庐": 4 / 9, "挑三嫌四": 0}),
    ],
)
def test_published_lexicons_have_expected_polarities(
    data, directory, positive_count, negative_count, samples
):
    lexicon = read_lexicon(data / directory)
    grades = lexicon.grades(lexicon, 2).tolist()
    assert (grades.count(1), grades.count(0)) == (positive_count, negative_count)
    assert {word: lexicon[word] for word in samples} == pytest.approx(samples)


@pytest.mark.parametrize(
    ("pattern", "word_count"),
    [
        ("nrc_emolex/*.gz", 14182),
        ("bing_liu/*", 2006 + 4783 - 3),
        ("dutir/*", 27351 - 36),  # 36 differ from another word only in white space
        ("afinn/AFINN-111.txt", 2477),
        ("afinn/AFINN-en-165.txt", 3382),
        ("hownet/正面评价*中文*", 3730),
        ("hownet/负面评价*中文*", 3116),
        ("hownet/正面情感*中文*", 836),
        ("hownet/负面情感*中文*", 1254),
        ("mfd/moral*", 324),
    ],
)
def test_published_word_counts_match(data, pattern, word_count):
    assert len(read_lexicon(data.glob(pattern))) == word_count


# NTUSD and MFD 2.0 list words twice, so their published counts are entry counts.
@pytest.mark.parametrize(
    ("file", "entry_count", "word_count"),
    [
        ("ntusd/ntusd-positive.txt", 2810, 2647),
        ("ntusd/ntusd-negative.txt", 8274, 7741),
        ("mfd/mfd2.0.dic", 2103, 2040),
    ],
)
def test_published_entry_counts_match(data, file, entry_count, word_count):
    parsed_entries = read_entries(data / file, None)
    assert (len(parsed_entries), len(Lexicon.from_entries(parsed_entries))) == (entry_count, word_count)


@pytest.mark.usefixtures("data")
def test_published_lexicons_load_by_name():
    hownet, mfd, senses = map(read_lexicon, ["hownet", "mfd", "sentiwordnet_derived"])
    assert (hownet["alertly"], hownet["a bit bitter"], hownet["啰啰嗦嗦"]) == (1, -1, -1)
    assert "百分之百" not in hownet  # an adverb of degree
    assert mfd.categories["compassion"] == ("care.virtue",)
    assert (len(senses), senses["wide of the mark"]) == (24123, -0.625)
    assert list(read_lexicon("ntusd").values()).count(0) == 49


# Checkpoints store these fingerprints.
@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("name", "fingerprint"),
    [
        ("vader", "f593db8fca48"),
        ("afinn", "edae880a8094"),
        ("bing_liu", "70b280de48d0"),
        ("dutir", "6320a1ba7521"),
        ("mpqa", "70219a4db328"),
        ("nrc", "fc5bdd738484"),
        ("ntusd", "f9dcc3b1dc05"),
    ],
)
def test_fingerprints_are_stable(name, fingerprint):
    assert read_lexicon(name).fingerprint.startswith(fingerprint)
