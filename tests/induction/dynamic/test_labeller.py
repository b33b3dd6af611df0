import json
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from support import NEGATIVE_WORDS, NEUTRAL_NOUNS, POSITIVE_WORDS

from sentjax import InputError, Vectors
from sentjax.cli import main
from sentjax.induction.dynamic import LabellerOptions, fit_labeller, load_labeller, parse_corpus
from sentjax.utils.storage import MANIFEST

REPOSITORY_ROOT = Path(__file__).parents[3]
FORMAT_1_DIRECTORY = Path(__file__).parent / "format_1"
SEEDS = dict.fromkeys(POSITIVE_WORDS[:3], 0.5) | dict.fromkeys(NEGATIVE_WORDS[:3], -0.5) | {"Unseen": 1.0}
SMALL_OPTIONS = {"units": 8, "steps": 80}

needs_spacy = pytest.mark.skipif(
    not all(map(find_spec, ["spacy", "en_core_web_sm", "zh_core_web_sm"])),
    reason="spaCy or its English or Chinese model is not installed",
)


def make_conllu_sentence(noun, adjective, relations=("det", "nsubj", "cop", "root", "punct")):
    rows = zip(["The", noun, "was", adjective, "."], [2, 4, 4, 0, 4], relations, strict=True)
    return (
        "".join(
            f"{word_id}\t{word}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n"
            for word_id, (word, head, relation) in enumerate(rows, 1)
        )
        + "\n"
    )


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "reviews.conllu"
    labelled_sentences = [
        f"# label = {int(adjective in POSITIVE_WORDS)}\n{make_conllu_sentence(noun, adjective)}"
        for noun in NEUTRAL_NOUNS
        for adjective in POSITIVE_WORDS + NEGATIVE_WORDS
    ]
    path.write_text("".join(labelled_sentences * 5))
    return path


@pytest.fixture(scope="module")
def parsed_corpus(treebank):
    return parse_corpus(treebank)


@pytest.fixture(scope="module")
def vectors():
    """Dimension 0 is polarity, and dimension 1 separates the polar adjectives from the other words."""
    words = [*POSITIVE_WORDS, *NEGATIVE_WORDS, *NEUTRAL_NOUNS, "the", "was"]
    matrix = np.random.default_rng(0).normal(0, 0.05, (len(words), 4))
    matrix[:4, 0], matrix[4:8, 0], matrix[:8, 1] = 1, -1, 1
    return Vectors(words, matrix)


@pytest.fixture(scope="module")
def labeller(parsed_corpus, vectors):
    return fit_labeller(parsed_corpus, SEEDS, vectors=vectors, **SMALL_OPTIONS)


@pytest.fixture
def run_tag(tmp_path, capsys):
    """Return a function that runs `sentjax tag` on a text, and returns the output rows or else stderr."""

    def run_tag(text, *flags, directory=FORMAT_1_DIRECTORY, file_name="new.txt"):
        (tmp_path / file_name).write_text(text, "utf-8")
        if main(
            [
                "tag",
                str(directory),
                f"--data={tmp_path / file_name}",
                f"--out={tmp_path / 'tags.tsv'}",
                *flags,
            ]
        ):
            return capsys.readouterr().err
        return [line.split("\t") for line in (tmp_path / "tags.tsv").read_text("utf-8").splitlines()]

    return run_tag


def test_seed_tags_are_predicted_and_punctuation_is_dropped(labeller, parsed_corpus):
    texts = labeller.tag(parsed_corpus)
    assert [(word.word, word.tag) for word in texts[0]] == [
        ("The", "O"),
        ("film", "O"),
        ("was", "O"),
        ("good", "P"),
    ]
    assert {text[3][:2] for text in texts if text[3].word in SEEDS} == {
        (word, "P" if word in POSITIVE_WORDS else "N") for word in POSITIVE_WORDS[:3] + NEGATIVE_WORDS[:3]
    }


def test_lexicon_keeps_the_seeds_and_adds_polar_non_seed_words(labeller, parsed_corpus):
    lexicon = labeller.lexicon(parsed_corpus)
    assert {word: lexicon[word.lower()] for word in SEEDS} == SEEDS
    assert dict(lexicon.counts) == {"superb": 40, "poor": 40}
    assert len(lexicon) == len(SEEDS) + 2
    scores = [
        text[3].positive - text[3].negative for text in labeller.tag(parsed_corpus) if text[3].word == "poor"
    ]
    assert lexicon["poor"] == pytest.approx(np.mean(scores))
    assert lexicon.uncertainties["poor"] == pytest.approx(np.std(scores, ddof=1) / 40**0.5)
    assert lexicon["poor"] < -0.3 < 0.3 < lexicon["superb"]
    assert list(lexicon.values()) == sorted(lexicon.values(), reverse=True)
    assert len(labeller.lexicon(parsed_corpus, min_count=41)) == len(SEEDS)


def test_training_is_deterministic_and_both_losses_decrease(labeller, parsed_corpus, vectors, caplog):
    caplog.set_level("INFO")
    assert fit_labeller(parsed_corpus, SEEDS, vectors=vectors, **SMALL_OPTIONS).tag(
        parsed_corpus
    ) == labeller.tag(parsed_corpus)
    losses = re.findall(r"loss: (\S+) initial, (\S+) final", caplog.text)
    assert [float(final) < float(initial) for initial, final in losses] == [True, True]
    assert fit_labeller(parsed_corpus, SEEDS, vectors=vectors, seed=1, **SMALL_OPTIONS).tag(
        parsed_corpus
    ) != labeller.tag(parsed_corpus)


def test_tags_are_independent_of_other_texts_in_the_batch(labeller, parsed_corpus, tmp_path):
    (tmp_path / "one").write_text(make_conllu_sentence("film", "lovely"))
    [alone], batched = labeller.tag_file(tmp_path / "one"), labeller.tag(parsed_corpus)[2]
    np.testing.assert_allclose([word[2:] for word in alone], [word[2:] for word in batched], atol=1e-6)


def test_save_and_load_round_trip(labeller, parsed_corpus, treebank, tmp_path):
    labeller.save(tmp_path)
    loaded = load_labeller(tmp_path)
    assert loaded.tag(parsed_corpus) == labeller.tag(parsed_corpus)
    assert loaded.lexicon(treebank) == labeller.lexicon(parsed_corpus)
    with pytest.raises(InputError, match="`overwrite=True`"):
        labeller.save(tmp_path)


def test_format_1_labeller_loads_and_reproduces_its_tags(run_tag):
    rows = run_tag(make_conllu_sentence("plot", "awful") + make_conllu_sentence("=1+1", "superb"))
    assert rows[0] == ["row", "sentence", "word", "tag", "positive", "negative"]
    assert [" ".join(row[:4]) for row in rows[3:]] == [
        *["1 1 was O", "1 1 awful N"],
        *["2 1 The O", "2 1 '=1+1 O", "2 1 was O", "2 1 superb P"],
    ]
    assert np.array([rows[4][4:], rows[8][4:]], float) == pytest.approx(
        np.array([[0.018, 0.859], [0.669, 0.017]]), abs=0.002
    )
    assert "--overwrite" in run_tag(make_conllu_sentence("plot", "bad"))


def test_tokenizer_revision_is_stored_since_format_2():
    old, new = load_labeller(FORMAT_1_DIRECTORY), load_labeller(FORMAT_1_DIRECTORY.with_name("format_2"))
    assert (old.tokenizer.revision, new.tokenizer.revision) == (1, 2)
    assert new.table.tolist() == old.table.tolist()


def test_manifest_with_a_missing_array_is_reported_as_corrupt(tmp_path):
    directory = shutil.copytree(FORMAT_1_DIRECTORY, tmp_path / "copy")
    manifest = json.loads((directory / MANIFEST).read_bytes())
    del manifest["arrays"]["output.bias"]
    (directory / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="corrupt.*output.bias"):
        load_labeller(directory)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("The film was good.\n", "trained on pre-parsed texts.*--parser"),
        (
            make_conllu_sentence("房间", "干净").replace("The", "这").replace("was", "很") * 6,
            "trained on English",
        ),
        (
            make_conllu_sentence("film", "good", ["Sco", "Exp", "mTime", "Root", "mPunc"]) * 6,
            "relations that this labeller was not trained on",
        ),
    ],
    ids=["not parsed", "another language", "another parser"],
)
def test_incompatible_texts_are_rejected(run_tag, tmp_path, text, message):
    assert re.search(message, run_tag(text))
    assert not (tmp_path / "tags.tsv").exists()


def test_output_cannot_overwrite_the_input_file(run_tag):
    assert "would replace" in run_tag(
        make_conllu_sentence("film", "good"), "--overwrite", file_name="tags.tsv"
    )


def test_invalid_seeds_vectors_and_options_raise_input_error(parsed_corpus, tmp_path):
    with pytest.raises(InputError, match="both positive and negative seed words.*`seeds`"):
        fit_labeller(parsed_corpus, {"good": 1, "坏": -1})
    Vectors(["好", "坏"], np.eye(2)).save(tmp_path / "run")
    with pytest.raises(InputError, match="absent does not exist: `vectors`"):
        LabellerOptions(vectors="absent")
    with pytest.raises(InputError, match="only 0% of the words.*`vectors`"):
        fit_labeller(parsed_corpus, SEEDS, vectors=tmp_path / "run")
    with pytest.raises(InputError, match="`features` must be a subset of word,path,centre,position"):
        LabellerOptions(features="word,colour")
    parsed_corpus.corpus.save(tmp_path / "prepared", tags=False)
    with pytest.raises(InputError, match="pass the original texts"):
        parse_corpus(tmp_path / "prepared")


def test_semantic_graphs_are_read_without_spacy(data):
    parsed_corpus = parse_corpus(data / "semeval2016_task9" / "news.valid.conll")
    assert (len(parsed_corpus.texts), parsed_corpus.parser, parsed_corpus.corpus.tokenizer.language) == (
        534,
        None,
        "zh",
    )
    assert sum(len(parse.words) for text in parsed_corpus.texts for parse in text) == len(
        parsed_corpus.corpus.ids
    )


@needs_spacy
def test_row_numbers_are_preserved_after_an_empty_text(run_tag):
    table = "id,review\n1,The film was bad. The plot was good.\n2,\n3,The cast was great!\n"
    rows = run_tag(table, "--parser=en_core_web_sm", file_name="new.csv")
    assert [row[:4] for row in rows[4::4]] == [
        ["1", "1", "bad", "N"],
        ["1", "2", "good", "P"],
        ["3", "1", "great", "P"],
    ]


@needs_spacy
def test_chinese_texts_are_parsed_and_english_seeds_are_rejected():
    parsed_corpus = parse_corpus(["房间很干净，服务不错。", None, "good 还是 bad"])
    assert parsed_corpus.parser == "zh_core_web_sm"
    assert parsed_corpus.texts[1] == []
    words = [word for text in parsed_corpus.texts for parse in text for word in parse.words]
    assert words == [parsed_corpus.corpus.words[word] for word in parsed_corpus.corpus.ids]
    with pytest.raises(InputError, match="`seeds` is not in its language"):
        fit_labeller(parsed_corpus, "vader")


@needs_spacy
def test_the_example_in_the_docs_runs(reviews_csv, tmp_path, monkeypatch, caplog):
    caplog.set_level("INFO")
    monkeypatch.setattr("sentjax.induction.dynamic.fitting.MIN_STEPS", 60)
    monkeypatch.chdir(tmp_path)
    shutil.copy(reviews_csv, "reviews.csv")
    namespace = {}
    exec(
        "\n".join(
            re.findall(
                r"```python\n(.*?)```", (REPOSITORY_ROOT / "docs/dynamic.md").read_text("utf-8"), re.DOTALL
            )
        ),
        namespace,
    )
    tagged = [(word.word, word.tag) for word in namespace["words"] if word.tag != "O"]
    assert tagged == [("lovely", "P"), ("boring", "N")]
    assert caplog.text.count("texts in column") == 1
    assert namespace["labeller"].tag(["", "?!"]) == [[], []]
