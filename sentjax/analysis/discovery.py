"""Finds what the texts give their opinions on: nouns and pairs of nouns, merged where they mean the same."""

import numpy as np
import polars as pl

from sentjax.analysis.grouped_texts import GroupedTexts
from sentjax.analysis.groups import are_sentiment_labels, select_largest_groups
from sentjax.analysis.phrase_matching import assign_canonical_ids
from sentjax.analysis.synonyms import find_synonyms
from sentjax.analysis.topics import Topics
from sentjax.analysis.vague_nouns import VAGUE_NOUNS
from sentjax.analysis.words import Words
from sentjax.text.grammar import Role
from sentjax.text.language import CHINESE
from sentjax.text.tokens import Tokens
from sentjax.vectors import Vectors

MOST_TOKENS = 1_500_000  # more would not change the leading topics
FEWEST_TEXTS, MOST_GROUPS = 2, 12
CANDIDATES = 300  # among which a topic's synonyms are looked for
BOUND, LOOSE = 0.3, 0.08  # a pair is one topic if it holds these shares of the uses of its two words


def find_topics(texts: GroupedTexts, words: Words, vectors: Vectors | None, limit: int) -> Topics:
    """The nouns that are both frequent and often described, as in "rude staff" and "the staff were rude"."""
    tokens, codes = _sample_texts(texts)
    uses = _find_noun_occurrences(tokens, words)
    uses = uses.with_columns(group=codes[uses["text"].to_numpy()])
    merits = dict(_rank_forms(uses).head(CANDIDATES).iter_rows())
    # A small group's own topics would drown among those of the large ones.
    groups = select_largest_groups(
        np.bincount(texts.group_codes), 0 if are_sentiment_labels(texts.groups) else MOST_GROUPS
    )
    group_forms = [
        form
        for code in groups
        for form in _rank_forms(uses.filter(group=code))["form"].head(limit // len(groups) // 2 + 1)
    ]
    topics = {form: [form] for form in [*merits, *group_forms]}
    for first, second in [] if vectors is None else find_synonyms(list(topics), vectors, tokens):
        topics[first] += topics.pop(second)
    ranked = sorted(
        topics,
        key=lambda x: (set(group_forms).isdisjoint(topics[x]), -sum(merits.get(y, 0) for y in topics[x])),
    )
    return {name: topics[name] for name in ranked[:limit]}


def _sample_texts(texts: GroupedTexts) -> tuple[Tokens, np.ndarray]:
    """Some of the texts, and their groups."""
    tokens, lengths = texts.masked_tokens, np.diff(texts.tokens.offsets)
    share = max(MOST_TOKENS / len(tokens.ids), 100 / len(texts))
    is_taken = np.random.default_rng(0).random(len(texts)) < share
    token_mask, offsets = is_taken.repeat(lengths), np.r_[0, lengths[is_taken].cumsum()]
    return Tokens(tokens.words, tokens.ids[token_mask], offsets, tokens.marks[token_mask]), texts.group_codes[
        is_taken
    ]


def _find_noun_occurrences(tokens: Tokens, words: Words) -> pl.DataFrame:
    """Each use of a noun or a pair: its `form` and `text`, how surely it is a `noun`, and if `described`."""
    size, ids = len(words.surface_forms), tokens.ids
    goes_on = tokens.marks == 0
    goes_on[tokens.offsets[1:] - 1] = False
    is_opened, is_closed = _find_descriptions(ids, goes_on, words)
    nouns = _compute_noun_shares(
        words, np.bincount(ids, is_closed, size) / np.bincount(ids, minlength=size).clip(min=1)
    )
    stems, _ = assign_canonical_ids(words.surface_forms, words.stem_word)
    by_count = np.argsort(words.counts, kind="stable")
    commonest = np.zeros(size, int)
    commonest[stems[by_count]] = by_count
    surface_forms, stemmed = pl.Series(words.surface_forms), stems.take(ids)

    pairs = _find_noun_pairs(stemmed, goes_on, (nouns > 0).take(ids))
    vague = set(map(words.stem_word, VAGUE_NOUNS))
    is_vague = np.array([words.stem_word(word) in vague for word in words.surface_forms])
    is_single = ((nouns > 0) & ~is_vague).take(ids)
    is_single[pairs] = is_single[pairs + 1] = False
    (singles,) = is_single.nonzero()
    joined = (
        surface_forms.gather(ids[pairs]) + words.language.separator + surface_forms.gather(ids[pairs + 1])
    )
    keys = pl.DataFrame({"form": joined, "first": stemmed[pairs], "second": stemmed[pairs + 1]})
    joined = keys.select(pl.col("form").mode().min().over("first", "second")).to_series()
    starts, lasts = np.r_[singles, pairs], np.r_[singles, pairs + 1]
    return pl.DataFrame(
        {
            "form": pl.concat([surface_forms.gather(commonest[stemmed[singles]]), joined]),
            "text": tokens.get_text_indices(starts),
            "noun": nouns[ids[lasts]],
            "described": is_opened[starts] | is_closed[lasts],
        }
    ).filter(~pl.col("form").is_in(list(VAGUE_NOUNS)))


def _rank_forms(uses: pl.DataFrame) -> pl.DataFrame:
    """Each `form` with its `merit`, the best first."""
    texts = pl.col("text").n_unique()
    count = pl.min_horizontal(texts, pl.sum("noun"))
    merit = (count * (pl.sum("described") + 0.05 * count)).sqrt().round(2)
    form_merits = uses.group_by("form").agg(merit=merit, texts=texts).filter(pl.col("texts") >= FEWEST_TEXTS)
    return form_merits.sort("merit", "form", descending=[True, False]).drop("texts")


def _find_descriptions(ids: np.ndarray, goes_on: np.ndarray, words: Words) -> tuple[np.ndarray, np.ndarray]:
    """[tokens]: whether an opinion stands before it, and whether one follows it."""
    describes = (words.is_polar | (words.is_adjective & (words.get_pos_share("NN") < 0.2))).take(ids)
    links = words.is_link.take(ids)
    is_closed = np.zeros(len(ids), bool)
    for _ in range(4):
        is_closed[:-1] = goes_on[:-1] & (describes | (links & is_closed))[1:]
    return np.r_[False, (words.is_polar.take(ids) & goes_on)[:-1]], is_closed


def _compute_noun_shares(words: Words, described: np.ndarray) -> np.ndarray:
    """[words]: the share of its uses in which a word names a thing, or 0 if it is no topic."""
    nouns = words.get_pos_share("NN")
    letters = np.array(list(map(len, words.surface_forms)))
    if words.language is CHINESE:  # its dictionary lists 配送 and 装修 as verbs
        nouns = np.maximum(nouns, words.get_pos_share("VB") * (described > 0.3) * (letters > 1))
        nouns = nouns * ((letters > 1) | (described > 0.15))
    else:
        nouns = nouns * (letters > 2)
    return nouns * (nouns >= 0.3) * ~(words.is_small | words.is_polar | words.has_role(Role.NEGATOR))


def _find_noun_pairs(stemmed: np.ndarray, goes_on: np.ndarray, is_noun: np.ndarray) -> np.ndarray:
    """Where each pair such as "wine list" starts."""
    counts = np.bincount(stemmed)
    (starts,) = (goes_on[:-1] & is_noun[:-1] & is_noun[1:]).nonzero()
    first, second = stemmed[starts], stemmed[starts + 1]
    _, which, sizes = np.unique(
        first * np.int64(len(counts)) + second, return_inverse=True, return_counts=True
    )
    fewer, more = np.sort([counts[first], counts[second]], axis=0)
    return starts[(sizes[which] > FEWEST_TEXTS) & (sizes[which] >= np.maximum(BOUND * fewer, LOOSE * more))]
