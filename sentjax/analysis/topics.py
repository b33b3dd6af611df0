"""Parses user-defined topics, and finds the mentions of topics in texts."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from sentjax.analysis.function_words import is_function_word
from sentjax.analysis.grouped_texts import GroupedTexts
from sentjax.analysis.phrase_matching import PhraseMatches, find_phrase_spans
from sentjax.analysis.words import Words
from sentjax.lexicon.general import generate_inflections
from sentjax.text.io.files import read_lines
from sentjax.text.normalization import fold_word, has_han
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.ranges import expand_ranges

log = logging.getLogger(__name__)

Topics = dict[str, list[str]]  # from topic name to the words and phrases that mention it
TopicSource = PathLike | Iterable[str] | Mapping[str, Iterable[str]]

_SEPARATOR = re.compile(r"[,，、;；\t|]")
_HEADERS = ("topic", "topics", "主题", "话题")


def read_topics(source: TopicSource) -> Topics:
    """Parses a mapping, or a file or list with lines such as "wait" and "bag: luggage, suitcase"."""
    if isinstance(source, str | os.PathLike):
        if not parse_local_path(source).is_file():
            raise InputError(f"there is no file {source}: `topics` takes a file with one topic per line")
        lines = read_lines(source)
        source = lines[_SEPARATOR.split(lines[0])[0].strip().lower() in _HEADERS :] if lines else []
    entries = source.items() if isinstance(source, Mapping) else map(_parse_topic_line, source)
    topics: Topics = {}
    for name, aliases in entries:
        forms = [name, *([aliases] if isinstance(aliases, str) else aliases)]
        if name and not name.startswith("# "):
            topics[name] = list(dict.fromkeys([*topics.get(name, ()), *filter(None, map(str.strip, forms))]))
    if not topics:
        raise InputError("`topics` contains no topic: list one per line")
    return topics


def _parse_topic_line(line: str) -> tuple[str, list[str]]:
    name, *rest = re.split("[:：\t]", line.replace('"', "").strip(" \t,;"), maxsplit=1)
    return name.strip(), _SEPARATOR.split(rest[0] if rest else name)


def find_mentions(topics: Topics, texts: GroupedTexts, words: Words, are_user_topics: bool) -> PhraseMatches:
    """Finds the mentions of `topics`, singular or plural. `phrase_ids` are 0-based indices into `topics`.

    A discovered topic (`are_user_topics=False`) does not match inside a longer topic or a masked name.
    """
    topic_ids = [topic_id for topic_id, forms in enumerate(topics.values()) for _ in forms]
    forms = [form for topic_forms in topics.values() for form in topic_forms]
    phrases = list(zip(topic_ids, texts.tokenizer(forms), strict=True))
    if are_user_topics:
        phrases += [
            (topic_id, variant) for topic_id, phrase in phrases for variant in _generate_variants(phrase)
        ]
    # Chinese has no spaces, so 服务 must match inside 服务态度 regardless of segmentation.
    han_forms = [
        (topic_id, fold_word(form))
        for topic_id, form in zip(topic_ids, forms, strict=True)
        if has_han(form[1:])
    ]
    if are_user_topics and han_forms:
        folded_words = list(map(fold_word, words.surface_forms))
        phrases += [
            (topic_id, [word]) for topic_id, form in han_forms for word in folded_words if form in word
        ]
    elif not are_user_topics:  # discovered forms are already tokens
        phrases += [(topic_id, [form]) for topic_id, form in zip(topic_ids, forms, strict=True)]
    spans = find_phrase_spans(
        texts.tokens if are_user_topics else texts.masked_tokens, words.stem_word, phrases
    )
    if are_user_topics:
        if unmentioned := [name for topic_id, name in enumerate(topics) if topic_id not in spans.phrase_ids]:
            log.warning(
                "No text mentions %s", ", ".join(unmentioned[:10]) + ", ..." * (len(unmentioned) > 10)
            )
        return spans
    is_multiword = spans.ends - spans.starts > 1
    return spans.select_spans(
        is_multiword
        | ~np.isin(spans.starts, expand_ranges(spans.starts[is_multiword], spans.ends[is_multiword])[0])
    )


def _generate_variants(phrase: Sequence[str]) -> Iterator[list[str]]:
    """Yields variants of an English topic: "delayed" for "delay", "Wi-Fi" for "wifi", and vice versa."""
    joined = "".join(phrase)
    if not (joined.isascii() and joined.isalpha()):
        return
    if len(phrase) > 1:
        yield [joined]
        return
    for stem in (joined, joined + joined[-1]) if len(joined) > 3 else ():  # doubled as in "shipped"
        yield from ([form] for form in generate_inflections(stem) if form.endswith(("ed", "ing")))
    for split_index in range(2, len(joined) - 1):
        parts = [joined[:split_index], joined[split_index:]]
        if not any(map(is_function_word, parts)):  # "meat" must not match "me at"
            yield parts
