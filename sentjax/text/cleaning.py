"""Text cleaning: decodes HTML entities, and removes markup, links and personal data.

Polars searches all texts with a prefilter pattern, and Python rewrites only those that match.
"""

import html
import re
from collections.abc import Callable

lazy import polars as pl

from sentjax.text import personal_data
from sentjax.text.normalization import BASIC_HAN_RANGE, normalize_letters

ENTITY = r"&#?[A-Za-z0-9]{1,30};"
_ATTRIBUTES = r"(?:\s+[A-Za-z:-]+\s*=[^<>]*)?\s*/?>"
TAG = rf"</?[A-Za-z][A-Za-z0-9]*{_ATTRIBUTES}"
_LINE_END = r"[\n\r\u2028\u2029]"
_LINE_WRAP = r"([A-Za-z]) ?\r?\n([a-z])"  # a line break within a sentence
_BREAK_TAG = rf"</?(?i-u:br|p|div|li){_ATTRIBUTES}"
# Characters in the excluded ranges are already normalized.
_UNNORMALIZED_CHARACTER = f"[^\x00-\x7f\xc0-\xff{BASIC_HAN_RANGE}，。！？、“”‘’–—…]"

_entities = re.compile(r"&(?:amp;)*(#?[A-Za-z0-9]{1,30};)")  # & may have been escaped repeatedly
_links = re.compile(r"(?:https?://|\bwww\.(?=[a-z0-9-]+\.[a-z]))[!-;=?-~]+", re.IGNORECASE | re.ASCII)
_find_prose = re.compile(
    r"""(?:[,;!()"*\]]|\.\.|\.(?=[A-Z][a-z]|I\b))[A-Za-z,;:!?.()"'*-]*$|[.?:]+$"""
).search
_MAX_PROSE_LENGTH = 100
# The first characters of punctuation that would be misparsed as an emoticon: Note:(see below), <3.5
_false_emoticons = re.compile(r"""[:;]-?(?=\([\w"'“$])|(?<=\w)[:;](?=\( [^():;]*\))|[<=](?=3[.,]\d|\(\w)""")
_REMOVAL_PREFILTER = rf"://|(?i-u:www)\.|[:;=]-?\(.|<3[.,]|{personal_data.PREFILTER}"

# A text that does not match needs only `strip_markup`.
PREFILTER = rf"[^\x00-\x7f]|{ENTITY}|{_REMOVAL_PREFILTER}"

Rewriter = Callable[["pl.Series"], "pl.Series"]


def strip_markup(texts: pl.Series) -> pl.Series:
    """Replaces each tag with a space, and each line break (including <br>) with " \\n "."""
    unwrapped = pl.first().str.replace_all(_LINE_WRAP, "$1 $2")
    with_breaks = unwrapped.str.replace_all(_LINE_END, " \n ").str.replace_all(_BREAK_TAG, " \n ")
    return texts.to_frame().select(with_breaks.str.replace_all(TAG, " ")).to_series()


def clean_texts(texts: pl.Series) -> pl.Series:
    """Normalizes characters and removes links and personal data. `texts` come from `strip_markup`."""
    texts = rewrite_matching(
        texts,
        f"{ENTITY}|{_UNNORMALIZED_CHARACTER}",
        lambda subset: strip_markup(make_rewriter(_normalize_characters)(subset)),
    )
    return rewrite_matching(texts, _REMOVAL_PREFILTER, make_rewriter(_remove_links_and_personal_data))


def rewrite_matching(texts: pl.Series, prefilter: str, rewriter: Rewriter) -> pl.Series:
    """Applies `rewriter` to the `texts` that match the regular expression `prefilter`."""
    is_match = texts.str.contains(prefilter)
    if is_match.all():
        return rewriter(texts) if len(texts) else texts
    return (
        texts.clone().scatter(is_match.arg_true(), rewriter(texts.filter(is_match)))
        if is_match.any()
        else texts
    )


def make_rewriter(function: Callable[[str], str]) -> Rewriter:
    """Wraps a function of one string as a function of a String series."""
    return lambda texts: pl.Series(list(map(function, texts.to_list())), dtype=pl.String)


def _normalize_characters(text: str) -> str:
    if "&" in text:
        text = _entities.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    return normalize_letters(text.replace("\xad", ""))


def _remove_links_and_personal_data(text: str) -> str:
    if "://" in text or "www." in text.lower():
        text = _links.sub(_extract_trailing_prose, text)
    text = personal_data.remove_personal_data(text)
    return _false_emoticons.sub(r"\g<0> ", text)


def _extract_trailing_prose(link: re.Match[str]) -> str:
    """Returns the punctuation and words that follow a URL without a space."""
    prose = _find_prose(link[0][-_MAX_PROSE_LENGTH:])
    return f" {prose[0]}" if prose else " "
