import sys
from importlib.util import find_spec

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import InputError, read_corpus
from sentjax.text.io import parses
from sentjax.text.io.files import read_text
from sentjax.text.io.parses import ROOT, Parse, is_conllu_file, load_parser, parse_pieces, read_parses
from sentjax.text.language import LANGUAGES


def require_parser(language):
    model = LANGUAGES[language].parser
    return pytest.mark.skipif(
        not (find_spec("spacy") and find_spec(model)), reason=f"spaCy or its model {model} is not installed"
    )


def format_conllu(*rows):
    """Formats rows of "id word head relation" as CoNLL-U. Other rows are unchanged."""
    template = "{}\t{}\t_\t_\t_\t_\t{}\t{}\t_\t_"
    return "".join((template.format(*row.split()) if row[:1].isdigit() else row) + "\n" for row in rows)


@pytest.fixture
def write_file(tmp_path):
    def write_file(text, encoding="utf-8"):
        (tmp_path / "parses").write_bytes(text.encode(encoding))
        return tmp_path / "parses"

    return write_file


@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_ranges_empty_nodes_and_additional_heads_are_skipped(write_file, end, encoding):
    first = "# text = don't go", "1-2 don't _ _", "1 do 3 aux", "2 n't 3 neg", "2.1 _ _ _", "3 go 0 root"
    second = "1 他 2 Agt", "1 他 3 Exp", "2 来 0 Root", "3 看 2 ePurp"
    path = write_file(format_conllu(*first, "", "", *second).replace("\n", end), encoding)
    assert is_conllu_file(path)
    assert list(read_parses(path)) == [
        (["do", "n't", "go"], [2, 2, ROOT], ["aux", "neg", "root"]),
        (["他", "来", "看"], [1, ROOT, 1], ["Agt", "Root", "ePurp"]),
    ]


def test_a_table_is_not_conllu(write_file, tmp_path):
    assert not is_conllu_file(write_file("1\ta good film\n0\ta bad film\n"))
    assert not is_conllu_file(tmp_path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1 a 0 root", "2 b _ _"], "line 2: the head '_' .*`parser`"),
        (["1 a 0 root", "2 b 3 dep"], "line 2: the head '3'"),
        (["1 a 0 root", "2 b 3 dep", "3 c 2 dep"], "line 2: the heads form a cycle"),
        (["1 a 0 root", "1 b 0 root"], "line 2: word 2 has the id 1.*empty line"),
        (["1 a 0 root", "b"], "line 2 lacks the 10"),
    ],
)
def test_invalid_parse_error_reports_line_number(write_file, rows, message):
    with pytest.raises(InputError, match=f"parses, {message}"):
        list(read_parses(write_file(format_conllu(*rows))))


def test_label_comment_sets_sentence_label(write_file):
    rest = "", "1 fair 0 root", "", "#Label=neg", "1 bad 0 root"
    assert read_corpus(
        write_file(format_conllu("# label = pos", "1 good 0 root", *rest))
    ).labels.signs.tolist() == [
        1,
        0,
        -1,
    ]
    with pytest.raises(InputError, match="line 6: this sentence has a label and the first has none"):
        read_corpus(write_file(format_conllu("1 good 0 root", *rest)))


@pytest.mark.parametrize(
    ("pattern", "sentence_count", "word_count"),
    [
        ("ud_english_ewt/*.conllu*", 12_544 + 2001 + 2077, 204_577 + 25_147 + 25_094),
        ("ud_chinese_gsdsimp/*.conllu", 500 + 500, 12_663 + 12_012),
        ("semeval2016_task9/*.conll", 534 + 1233 + 1535 + 3073, 104_081),
    ],
)
def test_public_treebanks_have_expected_counts(data, pattern, sentence_count, word_count):
    paths = list(data.glob(pattern))
    parsed = [parse for path in paths for parse in read_parses(path)]
    assert all(map(is_conllu_file, paths))
    assert (len(parsed), sum(len(parse.words) for parse in parsed)) == (sentence_count, word_count)
    assert all(parse.heads.count(ROOT) == 1 for parse in parsed)


def test_parses_agree_with_the_conllu_package(data):
    path = data / "ud_english_ewt" / "en_ewt-ud-dev.conllu"
    for actual, expected in zip(read_parses(path), conllu.parse(read_text(path)), strict=True):
        words = [(w["form"], w["head"] - 1, w["deprel"]) for w in expected if isinstance(w["id"], int)]
        assert list(zip(*actual, strict=True)) == words


def test_filter_words_reattaches_dependents_to_nearest_ancestor():
    parse = Parse(["room", "is", "very", "clean", "!"], [1, ROOT, 3, 1, 1], list("abcde"))
    assert parse.filter_words([True, True, True, False, False]) == (
        ["room", "is", "very"],
        [1, ROOT, 1],
        list("abc"),
    )
    assert parse.filter_words([True, False, True, True, False]).heads == [ROOT, 2, 0]
    assert parse.filter_words([False] * 5) == ([], [], [])


@given(st.data(), st.integers(1, 12))
def test_filter_words_returns_a_single_tree(data, word_count):
    heads = [data.draw(st.integers(ROOT, word - 1)) for word in range(word_count)]
    is_kept = data.draw(st.lists(st.booleans(), min_size=word_count, max_size=word_count).filter(any))
    filtered = Parse(["w"] * word_count, heads, ["r"] * word_count).filter_words(is_kept)
    assert filtered.heads.count(ROOT) == 1
    assert sorted(filtered.sort_topologically()) == list(range(sum(is_kept)))


@require_parser("en")
def test_spacy_parses_english_without_splitting_contractions():
    pieces = ["I", "didn’t", "like", "the", "director's", "film", ".", "It's", "bad", "."]
    (first, second), empty = parse_pieces([pieces, []], LANGUAGES["en"].parser)
    assert (first.words, first.heads) == (pieces[:7], [2, 2, ROOT, 4, 5, 2, 2])
    assert (second.words, second.heads, second.relations[1]) == (pieces[7:], [ROOT, 0, 0], "acomp")
    assert empty == []


@require_parser("zh")
def test_spacy_parses_chinese():
    [[parse]] = parse_pieces([["房间", "很", "干净", "。"]], LANGUAGES["zh"].parser)
    assert (parse.heads, parse.relations) == ([2, 2, ROOT, 2], ["nsubj", "advmod", "ROOT", "punct"])


@require_parser("en")
def test_chunking_long_text_preserves_all_words(monkeypatch):
    monkeypatch.setattr(parses, "_MAX_PIECES_PER_DOCUMENT", 7)
    texts = [["We", "don't", "like", "it", "."] * 5, ["Good"]]
    parsed = parse_pieces(texts, LANGUAGES["en"].parser)
    assert [[word for parse in text for word in parse.words] for text in parsed] == texts


def test_missing_spacy_error_gives_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match="parse extra.*spacy download xx_absent.*CoNLL-U"):
        load_parser("xx_absent")


def test_missing_model_error_gives_download_command():
    pytest.importorskip("spacy")
    with pytest.raises(InputError, match="no model 'xx_absent': run `python -m spacy download xx_absent`"):
        load_parser("xx_absent")
    with pytest.raises(InputError, match="has no parser"):
        load_parser("blank:en")
