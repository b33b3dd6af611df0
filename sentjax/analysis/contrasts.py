"""Finds words whose sentiment depends on the group, such as "soft" for beds and for apples."""

from statistics import NormalDist

import numpy as np
import polars as pl

from sentjax.analysis.grouped_texts import GroupedTexts
from sentjax.analysis.groups import select_largest_groups
from sentjax.analysis.phrase_matching import assign_canonical_ids
from sentjax.analysis.shares import compute_z_score
from sentjax.analysis.words import Words
from sentjax.evaluation.intervals import Z_95
from sentjax.text.grammar import Role

MAX_CONTRAST_GROUPS, MAX_CONTRAST_WORDS, MIN_TEXT_COUNT = 30, 20, 5
MIN_SIGN_SHIFT = 0.15  # the difference in mean sign between a group's texts with and without the word


def find_contrasting_words(texts: GroupedTexts, words: Words, signs: np.ndarray) -> pl.DataFrame:
    """Returns two rows per contrasting word: the groups with its highest and its lowest z-score.

    The z-score compares the mean sign of a group's texts that contain the word with that of its other texts.
    Negated occurrences are ignored. `signs` is [texts], each -1, 0 or 1.
    """
    ids = texts.masked_tokens.ids
    is_negator = words.has_role(Role.NEGATOR)
    is_candidate = words.is_adjective if words.language.tagger else ~words.is_small
    core_ids, _ = assign_canonical_ids(words.cores, str)
    (token_indices,) = (np.isin(core_ids, core_ids[is_candidate]) & ~is_negator).take(ids).nonzero()
    is_negated = np.zeros(len(token_indices), bool)
    for distance in (2, 1):
        previous_indices = (token_indices - distance).clip(min=0)
        is_negated = (is_negated | is_negator.take(ids.take(previous_indices))) & (
            texts.tokens.marks.take(previous_indices) == 0
        )
    token_indices = token_indices[~is_negated]

    sign_counts = [
        (pl.col("sign") > 0).sum().alias("positives"),
        (pl.col("sign") < 0).sum().alias("negatives"),
        pl.len(),
    ]
    text_table = pl.DataFrame({"group": texts.group_codes, "sign": signs})
    occurrences = pl.DataFrame(
        {"text": texts.tokens.get_text_indices(token_indices), "word": core_ids.take(ids.take(token_indices))}
    ).unique()
    table = (
        text_table[occurrences["text"]]
        .with_columns(occurrences["word"])
        .filter(
            pl.col("group").is_in(
                select_largest_groups(np.bincount(texts.group_codes), MAX_CONTRAST_GROUPS).tolist()
            )
        )
        .group_by("word", "group")
        .agg(sign_counts)
        .join(text_table.group_by("group").agg(sign_counts), on="group", suffix="_all")
        .cast(pl.Int64)
        .filter(pl.col("len") >= MIN_TEXT_COUNT, pl.col("len") < pl.col("len_all"))
    )
    with_word, group_totals = (
        table.select(f"positives{suffix}", f"negatives{suffix}", f"len{suffix}").to_numpy().T
        for suffix in ("", "_all")
    )
    without_word, z_score = group_totals - with_word, pl.col("z")
    shifts = (with_word[0] - with_word[1]) / with_word[2] - (
        without_word[0] - without_word[1]
    ) / without_word[2]
    # Each of the two z-scores must exceed a threshold that holds the family-wise error rate at 0.05.
    pair_count = table.select((pl.len().over("word") - 1).sum()).item()
    z_threshold = max(Z_95, -NormalDist().inv_cdf((0.05 / max(pair_count, 1)) ** 0.5))
    contrasts = (
        table.with_columns(
            z=compute_z_score(tuple(with_word), tuple(without_word)),
            rest_positives=without_word[0],
            rest_negatives=without_word[1],
        )
        .filter(abs(shifts) >= MIN_SIGN_SHIFT)
        .with_columns(high=z_score.max().over("word"), low=z_score.min().over("word"))
        .filter(
            pl.col("high") >= z_threshold,
            pl.col("low") <= -z_threshold,
            (z_score == pl.col("high")) | (z_score == pl.col("low")),
        )
        .sort(pl.min_horizontal("high", -pl.col("low")), "word", "z", "group", descending=True)
        .unique(["word", "z"], keep="first", maintain_order=True)
        .head(2 * MAX_CONTRAST_WORDS)
    )
    rest_count = pl.col("len_all") - pl.col("len")
    return contrasts.select(
        word=pl.Series(words.cores, dtype=pl.String).gather(contrasts["word"]),
        group=pl.Series(texts.groups).gather(contrasts["group"]),
        leaning=pl.when(z_score > 0).then(pl.lit("positive")).otherwise(pl.lit("negative")),
        texts="len",
        negative=pl.col("negatives") / pl.col("len"),
        positive=pl.col("positives") / pl.col("len"),
        others_negative=pl.col("rest_negatives") / rest_count,
        others_positive=pl.col("rest_positives") / rest_count,
    )
