"""The phrases that are typical of the praise, and of the complaints, about each topic or in each group."""

import numpy as np
import polars as pl

from sentjax.analysis.clauses import Clauses, signs_of
from sentjax.analysis.grouped_texts import GroupedTexts
from sentjax.analysis.phrase_matching import extend_hashes
from sentjax.analysis.words import Words
from sentjax.text.grammar import Role
from sentjax.text.language import CHINESE
from sentjax.text.normalization import join_words
from sentjax.utils.ranges import expand_ranges

LONGEST, MOST_PHRASES, FEWEST_TEXTS = 4, 6, 3
MOST_CLAUSES = 100_000  # in all, shared evenly
ONE_SIDED = 2.5  # a phrase is so many times as frequent on its own side as on the other
MIN_SUBJECT_RATIO = 1.5  # and so many times as frequent as in the other subjects' clauses
COPIED = 8  # a clause of so many words that recurs is a form letter or a retweet, and counts once


def typical_phrases(
    texts: GroupedTexts, words: Words, clauses: Clauses, signs: np.ndarray, about: pl.DataFrame, least: float
) -> pl.DataFrame:
    """`subject`, `sign`, `phrase` and its `share` of those clauses, the most typical first.

    Args:
      signs: of the texts. They expose a "wait staff" and a "jerk chicken", which only sound like complaints.
      about: the `subject` of each `clause`.
      least: by how many standard errors a phrase has to be more frequent than in other subjects' clauses.
    """
    spans = _sample_clauses(texts, clauses, signs, about)
    kinds = spans["subject"].n_unique()
    count, size, side = (pl.col(name).cast(pl.Float64) for name in ("count", "size", "side"))
    on_side, in_all = count.sum().over("hash", "sign"), count.sum().over("hash")
    opposed = in_all - on_side, len(spans) - side
    rivals = (on_side - count, side - size) if kinds > 1 else opposed
    ranked = (
        _extract_ngrams(texts, words, clauses, spans)
        .group_by("subject", "sign", "hash")
        .agg(
            pl.col("start", "length", "size", "side").min(),
            pl.mean("whole"),
            pl.first("usual"),
            count=pl.col("text").n_unique(),
        )
        .with_columns(
            score=_compute_signed_root_llr(count, size, *rivals),
            is_own=count * rivals[1] >= MIN_SUBJECT_RATIO * rivals[0] * size,
            is_sided=on_side / side >= ONE_SIDED * opposed[0] / (opposed[1] + 1),
        )
        .filter(
            "is_sided",
            "is_own",
            count >= FEWEST_TEXTS,
            pl.col("score") >= least,
            pl.col("whole") >= pl.col("usual"),
        )
        .sort(pl.col("score") * pl.col("length").cast(pl.Float64).sqrt(), "hash", descending=True)
        .group_by("subject", "sign")
        .head(10 * MOST_PHRASES)
        .sort("subject", "sign", maintain_order=True)
    )
    rows = [
        (subject, sign, *phrase_share)
        for (subject, sign), listed in ranked.group_by("subject", "sign", maintain_order=True)
        for phrase_share in _deduplicate_phrases(listed, texts, words)
    ]
    schema = {"subject": pl.Int64, "sign": pl.Int8, "phrase": pl.String, "share": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def _compute_signed_root_llr(
    count: pl.Expr, size: pl.Expr, other_count: pl.Expr, other_size: pl.Expr
) -> pl.Expr:
    """In standard errors, how far one rate is above another: the signed root of Dunning's log-likelihood."""
    rate = (count + other_count) / (size + other_size)
    pairs = (count, size), (other_count, other_size)
    subject_term, other_term = (
        (observed * (observed / (rate * total)).log()).fill_nan(0) for observed, total in pairs
    )
    return (2 * (subject_term + other_term)).abs().sqrt() * (count - rate * size).sign()


def _sample_clauses(
    texts: GroupedTexts, clauses: Clauses, signs: np.ndarray, about: pl.DataFrame
) -> pl.DataFrame:
    """A sample of the clauses that have an opinion, with the `size` of each subject's part of each `side`.

    `whole` is 1 if the whole text agrees and -1 if it disagrees; `usual` is the least to expect of its mean.
    """
    spans = about.with_columns(sign=signs_of(clauses.local_polarities[about["clause"].to_numpy()])).filter(
        pl.col("sign") != 0
    )
    clause_limit = MOST_CLAUSES // max(2 * spans["subject"].n_unique(), 1)
    spans = spans[np.random.default_rng(0).permutation(len(spans))]
    spans = spans.filter(pl.int_range(pl.len()).over("subject", "sign") < clause_limit)
    starts, ends = (clauses.offsets[spans["clause"].to_numpy() + step] for step in (0, 1))
    hashes = np.zeros(len(spans), np.uint64)
    for step in range(COPIED):
        hashes = extend_hashes(hashes, texts.masked_tokens.ids.take(starts + step, mode="clip"))
    spans = spans.with_columns(
        text=texts.tokens.get_text_indices(starts),
        opening=np.where(ends - starts < COPIED, starts.astype(np.uint64), hashes),
    ).unique(["subject", "opening"], keep="first", maintain_order=True)
    whole = pl.col("whole")
    return spans.with_columns(whole=signs[spans["text"].to_numpy()] * spans["sign"].to_numpy()).with_columns(
        size=pl.len().over("subject", "sign"),
        side=pl.len().over("sign"),
        usual=whole.mean().over("subject", "sign") - 0.25,
    )


def _extract_ngrams(texts: GroupedTexts, words: Words, clauses: Clauses, spans: pl.DataFrame) -> pl.DataFrame:
    """The runs of words that can stand alone and that tell something: not "of the", nor "pad thai"."""
    is_negator = words.has_role(Role.NEGATOR)
    describes = words.is_polar | words.is_adjective
    is_full = ~words.is_small
    may_end = is_full.copy()
    if words.language is CHINESE:  # 居然, 还算 and 离 lead on to something
        is_short = np.array([len(core) == 1 for core in words.cores])
        may_end &= (words.get_pos_share("RB") < 0.5) & ~(
            is_short & (words.get_pos_share("VB") > 0.5) & ~words.is_polar
        )
    may_open = is_full | is_negator | np.isin(words.surface_forms, ["too", "太"])
    tells = describes | is_negator | (may_end & (words.get_pos_share("VB") > 0.5))
    stands_alone = words.is_polar | (words.is_adjective & words.has_role(Role.DEGREE | Role.NEGATOR))

    chosen, ids = spans["clause"].to_numpy(), texts.masked_tokens.ids
    starts, which = expand_ranges(clauses.offsets[chosen], clauses.offsets[chosen + 1])
    # "Good" in "not very good" is no phrase of its own.
    negates = np.r_[False, False, is_negator.take(ids.take(starts))]
    same = np.r_[-1, -1, which]
    is_negated = (negates[1:-1] & (same[1:-1] == which)) | (negates[:-2] & (same[:-2] == which))
    is_open = may_open.take(ids.take(starts)) & ~is_negated
    starts, which = starts[is_open], which[is_open]
    hashes, is_telling, ngram_tables = np.zeros(len(starts), np.uint64), np.zeros(len(starts), bool), []
    for length in range(1, LONGEST + 1):
        last = ids.take(starts + length - 1)
        hashes, is_telling = extend_hashes(hashes, last), is_telling | tells.take(last)
        is_whole = may_end.take(last) & (stands_alone.take(last) if length == 1 else is_telling)
        ngram_tables.append(
            spans[which[is_whole]].with_columns(start=starts[is_whole], hash=hashes[is_whole], length=length)
        )
        goes_on = (starts + length < clauses.offsets[chosen[which] + 1]) & (last != 0)
        starts, which, hashes, is_telling = (x[goes_on] for x in (starts, which, hashes, is_telling))
    return pl.concat(ngram_tables)


def _deduplicate_phrases(listed: pl.DataFrame, texts: GroupedTexts, words: Words) -> list[tuple[str, float]]:
    """The leading phrases, but for those that only repeat an earlier one in other words."""
    seen_stems, nouns = set[str](), words.get_pos_share("NN")
    selected = []
    for start, length, count, size in listed.select("start", "length", "count", "size").iter_rows():
        ids = texts.tokens.ids[start : start + length].tolist()
        full = [word_id for word_id in ids if not words.is_small[word_id]]
        telling = [word_id for word_id in full if words.is_polar[word_id] or nouns[word_id] < 0.5] or full
        if not seen_stems & (gist := {words.stem_word(words.cores[word_id]) for word_id in telling}):
            selected.append((join_words(words.surface_forms[word_id] for word_id in ids), count / size))
            seen_stems |= gist
        if len(selected) == MOST_PHRASES:
            break
    return selected
