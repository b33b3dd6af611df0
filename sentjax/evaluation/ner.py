"""Named entity recognition with a CRF whose features include word vectors (PSWV, table 4.1)."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from typing import NamedTuple

import numpy as np
lazy import pycrfsuite

from sentjax.corpus import Corpus
from sentjax.evaluation.benchmarks import read_dataset_lines
from sentjax.evaluation.coverage import find_rows, seen_texts
from sentjax.evaluation.scores import Score, compute_f1
from sentjax.utils.errors import InputError
from sentjax.vectors import Vectors, as_vectors

CONTEXT_OFFSETS = (-2, -1, 0, 1, 2)
VECTOR_SCALE = 0.1


class ConllToken(NamedTuple):
    """One line of CoNLL-2003. `entity` is an IOB1 or IOB2 tag."""

    word: str
    pos: str
    chunk: str
    entity: str


Sentence = Sequence[ConllToken]
Entity = tuple[str, int, int]  # type, start index, exclusive end index


def named_entities(
    vectors: Vectors | None,
    train: Sequence[Sentence] | None = None,
    test: Sequence[Sentence] | None = None,
    *,
    keep_seen: bool = False,
    epochs: int = 5,
) -> dict[str, Score]:
    """Train a CRF, and return its entity-level F1 for "all" and for each type. Coverage counts entities.

    Args:
      vectors: the word vectors, or None for the baseline CRF without vector features.
      train: the training sentences; by default CoNLL-2003's "eng.train".
      test: the test sentences; by default CoNLL-2003's "eng.testb".
      keep_seen: include the test sentences that `vectors` were trained on.
      epochs: the number of passes of CRFsuite's averaged passive-aggressive algorithm.
    """
    if not find_spec("pycrfsuite"):
        raise InputError("NER needs CRFsuite: pip install python-crfsuite")
    vectors = None if vectors is None else as_vectors(vectors)
    train = load_conll2003("eng.train") if train is None else train
    test = load_conll2003("eng.testb") if test is None else test
    trainer, tagger = pycrfsuite.Trainer("pa", {"max_iterations": epochs}, verbose=False), pycrfsuite.Tagger()
    for sentence, features in zip(train, _extract_features(train, vectors), strict=True):
        trainer.append(features, _convert_to_iob2(sentence))
    with tempfile.TemporaryDirectory() as model_directory:
        trainer.train(f"{model_directory}/crf")
        with tagger.open(f"{model_directory}/crf"):
            predicted_tags = list(map(tagger.tag, _extract_features(test, vectors)))
    is_seen = np.zeros(len(test), bool)
    if vectors is not None and not keep_seen:
        is_seen = _mask_seen_sentences(vectors, test)
    return score_entities(
        [[token.entity for token in sentence] for sentence in test], predicted_tags, is_seen
    )


@cache
def load_conll2003(file_name: str) -> list[Sentence]:
    """Load the sentences of `file_name`: "eng.train", "eng.testa" or "eng.testb"."""
    blocks = groupby(read_dataset_lines("conll2003", file_name), lambda line: bool(line.strip()))
    sentences = (
        [ConllToken(*line.split()) for line in lines] for is_nonblank, lines in blocks if is_nonblank
    )
    return [sentence for sentence in sentences if sentence[0].word != "-DOCSTART-"]


def _mask_seen_sentences(vectors: Vectors, sentences: Sequence[Sentence]) -> np.ndarray:
    words = ([token.word for token in sentence] for sentence in sentences)
    return seen_texts(vectors, Corpus.from_texts(words, tokenizer="whitespace"))


def extract_entities(tags: Sequence[str]) -> set[Entity]:
    """Decode IOB `tags` by conlleval's rules: an entity starts at B-, or at I- after another type."""
    spans: list[Entity] = []
    for index, tag in enumerate(tags):
        if tag.startswith("I-") and spans and spans[-1][::2] == (tag[2:], index):
            spans[-1] = (*spans[-1][:2], index + 1)
        elif tag != "O":
            spans.append((tag[2:], index, index + 1))
    return set(spans)


def score_entities(
    true_tags: Sequence[Sequence[str]], predicted_tags: Sequence[Sequence[str]], seen_mask: np.ndarray
) -> dict[str, Score]:
    """Return the F1 of "all" and of each entity type, excluding sentences in the [sentences] `seen_mask`."""
    counts: Counter[tuple[str, str]] = Counter()
    for expected, predicted, is_seen in zip(
        map(extract_entities, true_tags), map(extract_entities, predicted_tags), seen_mask, strict=True
    ):
        outcomes = (
            {"seen": expected}
            if is_seen
            else {"correct": expected & predicted, "error": expected ^ predicted, "used": expected}
        )
        for outcome, group in outcomes.items():
            counts.update((name, outcome) for entity_type, _, _ in group for name in ("all", entity_type))
    return {
        name: compute_f1(counts[name, "correct"], counts[name, "error"]).with_coverage(
            counts[name, "used"], counts[name, "used"] + counts[name, "seen"], counts[name, "seen"]
        )
        for name in ["all", *sorted({name for name, _ in counts} - {"all"})]
    }


def _convert_to_iob2(sentence: Sentence) -> list[str]:
    tags = ["O"] * len(sentence)
    for entity_type, start, end in extract_entities([token.entity for token in sentence]):
        tags[start:end] = [f"B-{entity_type}"] + [f"I-{entity_type}"] * (end - start - 1)
    return tags


def _extract_features(
    sentences: Sequence[Sentence], vectors: Vectors | None
) -> Iterator[list[dict[bytes, float]]]:
    """Yield each sentence's feature dicts: for each token, the features of those at `CONTEXT_OFFSETS`."""
    scale = 0 if vectors is None else VECTOR_SCALE / (vectors.vectors.std() or 1)

    @cache
    def extract_word_features(word: str, offset: int) -> dict[bytes, float]:
        shape = re.sub(r"(.)\1+", r"\1", "".join(map(_classify_character, word)))
        names = [f"w={word.lower()}", f"s={shape}"]
        if offset == 0:
            names += [f"W={word}", *(f"p={word[:affix_length]}" for affix_length in range(1, 5))]
            names += [f"x={word[-affix_length:]}" for affix_length in range(1, 5)]
        features = {f"{offset}{name}".encode(): 1.0 for name in names}
        if vectors is not None and (row := find_rows(vectors, [word])[0]) >= 0:
            features.update(
                zip(dimension_names[offset], (scale * vectors.vectors[row]).tolist(), strict=True)
            )
        return features

    dim = 0 if vectors is None else vectors.vector_size
    dimension_names = {
        offset: [f"{offset}v{dimension}".encode() for dimension in range(dim)] for offset in CONTEXT_OFFSETS
    }
    for sentence in sentences:
        sentence_features = []
        for index in range(len(sentence)):
            token_features = {b"bias": 1.0}
            for offset in CONTEXT_OFFSETS:
                if 0 <= index + offset < len(sentence):
                    word, pos, chunk, _ = sentence[index + offset]
                    token_features |= extract_word_features(word, offset)
                    token_features[f"{offset}t={pos}".encode()] = token_features[
                        f"{offset}c={chunk}".encode()
                    ] = 1.0
            sentence_features.append(token_features)
        yield sentence_features


def _classify_character(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "0" if character.isdigit() else character
