"""PSWV's sentiment grades: from each text's label, or from each word's entry in a lexicon."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentjax.corpus import Corpus, trees
from sentjax.lexicon import Lexicon
from sentjax.polarity.labels import require_text_signs
from sentjax.polarity.seeds import fold_lexicon
from sentjax.text.normalization import fold_word
from sentjax.utils.errors import InputError


class Grading(NamedTuple):
    """The grade of each text or word (-1 for none), the tree of grades, and whether they are ordinal."""

    grades: np.ndarray
    tree: trees.Tree
    ordered: bool


def grade_texts(corpus: Corpus, structure: str, grade_count: int) -> Grading:
    labels = corpus.labels
    if labels and (structure == "emotions" or (structure == "auto" and not labels.ordered)):
        return _grade_classes(labels.codes.astype(np.int32), len(labels.classes))
    require_text_signs(corpus, "a `lexicon`, or turn sentiment off with `sentiment='none'`")
    assert labels
    max_code = len(labels.classes) - 1
    scale = Lexicon({name: (2 * code - max_code) / max_code for code, name in enumerate(labels.classes)})
    grades = np.append(scale.grades(labels.classes, grade_count), np.int32(-1))[labels.codes]
    return Grading(grades, trees.build_scale_tree(grade_count), ordered=True)


def grade_words(words: Sequence[str], lexicon: Lexicon, structure: str, grade_count: int) -> Grading:
    words, lexicon = list(map(fold_word, words)), fold_lexicon(lexicon)
    if structure == "emotions":
        names, codes = lexicon.emotions(words)
        grading = _grade_classes(codes, len(names))
    else:
        grading = Grading(
            lexicon.grades(words, grade_count), trees.build_scale_tree(grade_count), ordered=True
        )
    if len(set(grading.grades.tolist()) - {-1}) < 2:
        raise InputError("`lexicon` gives the corpus's words fewer than two grades: use another lexicon")
    return grading


def _grade_classes(codes: np.ndarray, class_count: int) -> Grading:
    return Grading(
        codes, trees.build_huffman_tree(np.bincount(codes[codes >= 0], minlength=class_count)), ordered=False
    )
