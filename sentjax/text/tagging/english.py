"""English tags from HanTa's model, computed with NumPy on all cores.

HanTa analyses each occurrence of a word and decodes each sentence in Python. Here each distinct word is
analysed once and sentences are decoded together. NumPy releases the GIL, so threads are enough, and
they work in notebooks and in scripts that have no `__main__` guard.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import HanTa
import numpy as np
from HanTa.HanoverTagger import END, HanoverTagger

from sentjax.text.tagging.morphology import START, Morphology
from sentjax.text.tagging.viterbi import TagCandidates, decode_tags
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.ranges import concatenate_ranges
from sentjax.utils.threads import get_cpu_count, map_in_threads

MAX_SENTENCE_LENGTH = 128  # in words; longer sentences are decoded in parts
MAX_WORD_LENGTH = 32  # only a suffix of this length is analysed, since analysis takes quadratic time
_CUTOFF = 5.0  # HanTa prunes tags whose log-probability is this far below the maximum
_CHUNK_SIZE = 256  # words per morphology batch
_ANY_CASE, _LOWER, _UPPER = range(3)

_CLITIC = re.compile(
    r"(.+)(n't|'s|'m|'d|'ll|'re|'ve)|(can)(not)|(gon|wan)(na)|(got)(ta)"
    r"|(ca|wo|do|does|did|is|are|was|were|has|have|had|could|would|should)(nt)"
)
_SENTENCE_END = re.compile(r"[.!?]+")


def load_hanta() -> Any:
    # Given a bare name, HanTa would unpickle a file of that name from the working directory.
    return HanoverTagger(str(Path(HanTa.__file__).with_name("morphmodel_en.pgz")))


class HantaModel:
    """HanTa's English model, as arrays."""

    def __init__(self) -> None:
        self.hanta = hanta = load_hanta()
        tags = list(hanta.LP_wtag)
        self.columns = {tag: column for column, tag in enumerate(tags)}
        self.tag_names = [hanta.int2tag[tag] for tag in tags]
        self.morphology = Morphology(hanta, tags)
        self.priors = np.array([hanta.LP_wtag[tag] for tag in tags])
        self.case_scores = np.array(
            [(0, hanta.LP_case_t[t][False], hanta.LP_case_t[t][True]) for t in tags]
        ).T

        boundary_tag = len(tags)
        tag_indices = self.columns | dict.fromkeys(START, boundary_tag)
        self.trigrams = np.full((boundary_tag + 1,) * 3, -np.inf)
        for (first, second), followers in hanta.LP_trans_word.items():
            if first != END:
                self.trigrams[tag_indices[first], tag_indices[second]] = [followers[t] for t in (*tags, END)]

    def compute_candidates(self, forms: Sequence[str]) -> TagCandidates:
        """Returns the candidate tags of form i in each case at row `3 * i + case`.

        It is fastest if `forms` are sorted by `get_group_key`.
        """
        groups = [list(group) for _, group in groupby(forms, self.get_group_key)]
        chunks = [
            group[start : start + _CHUNK_SIZE]
            for group in groups
            for start in range(0, len(group), _CHUNK_SIZE)
        ]
        candidate_counts, tags, scores = zip(
            *map_in_threads(self._compute_chunk_candidates, chunks, get_cpu_count()), strict=True
        )
        return TagCandidates(
            np.cumsum(np.concatenate([[0], *candidate_counts])), *map(np.concatenate, (tags, scores))
        )

    def get_group_key(self, form: str) -> int:
        """Returns 0 if `form` is in HanTa's cache of known words, else its length."""
        return 0 if form in self.hanta.cache else len(form)

    def _compute_chunk_candidates(self, forms: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if self.get_group_key(forms[0]):
            joint_scores, cutoff = self.morphology.analyze_words(forms), _CUTOFF
        else:
            joint_scores, cutoff = np.full((len(forms), len(self.priors)), -np.inf), np.inf
            for row, form in zip(joint_scores, forms, strict=True):
                for tag, score in self.hanta.cache[form]:
                    row[self.columns[tag]] = score
        scores = joint_scores[:, None] + self.case_scores - self.priors
        scores[np.isinf(joint_scores).all(axis=1)] = 0  # no analysis: only the context determines the tag
        is_candidate = np.isfinite(scores) & (scores >= scores.max(axis=2, keepdims=True) - cutoff)
        return is_candidate.sum(axis=2).ravel(), np.nonzero(is_candidate)[2].copy(), scores[is_candidate]


_get_model = cache(HantaModel)


def tag_english(
    pieces: Sequence[str], blocks: Iterable[tuple[np.ndarray, np.ndarray]], encode_tag: Callable[[str], int]
) -> Iterator[np.ndarray]:
    """A `Tagger` that uses all cores. `encode_tag` maps a CLAWS5 tag name to the code that is yielded."""
    model = _get_model()
    codes = np.array([encode_tag(name) for name in model.tag_names], np.uint8)
    piece_parts = [[model.hanta.normalize(part) for part in split_clitics(piece)] for piece in pieces]
    forms = sorted({"."}.union(*piece_parts), key=model.get_group_key)
    candidates = model.compute_candidates(forms)

    form_ids = {form: index for index, form in enumerate(forms)}
    part_forms = np.array([form_ids[part] for parts in piece_parts for part in parts], np.intp)
    part_counts = np.array([len(parts) for parts in piece_parts], np.intp)
    first_parts = np.cumsum(part_counts) - part_counts
    part_cases = np.full(len(part_forms), _LOWER)
    is_upper = np.array([piece[:1].isupper() for piece in pieces], bool)
    part_cases[first_parts[is_upper]] = _UPPER
    ends_sentence = np.array([bool(_SENTENCE_END.fullmatch(form)) for form in forms])

    def tag_block(block: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        ids, lengths = block
        counts = part_counts[ids]
        offsets = np.cumsum(np.r_[0, counts])
        parts = concatenate_ranges(first_parts[ids], counts)
        form, case = part_forms[parts], part_cases[parts]
        starts = _find_sentence_starts(ends_sentence[form], offsets[np.cumsum(lengths) - lengths])
        case[starts] = _ANY_CASE
        tags = decode_tags(3 * form + case, starts, candidates, model.trigrams)
        result = np.full(len(ids), encode_tag(""), np.uint8)
        result[counts > 0] = codes[tags[offsets[:-1][counts > 0]]]  # "didn't" takes the tag of "did"
        return result

    return map_in_threads(tag_block, blocks, get_cpu_count())


def split_clitics(piece: str) -> list[str]:
    """Splits `piece` into lower-case words as in HanTa's training data: "Didn't" gives did and n't."""
    word = Tokenizer().normalize(piece)[-MAX_WORD_LENGTH:]
    if not (match := _CLITIC.fullmatch(word)):
        return [word] if word.strip("\n") else []
    host, clitic = filter(None, match.groups())
    return [*split_clitics(host), "n't" if clitic == "nt" else clitic]


def _find_sentence_starts(ends_sentence: np.ndarray, text_starts: np.ndarray) -> np.ndarray:
    is_start = np.r_[True, ends_sentence]
    is_start[text_starts] = True
    positions = np.arange(len(ends_sentence))
    since_start = positions - np.maximum.accumulate(positions * is_start[:-1])
    return np.flatnonzero(since_start % MAX_SENTENCE_LENGTH == 0)
