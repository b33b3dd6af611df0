"""Frequent words of a corpus's language, which get vectors even if they do not occur in the corpus."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec

lazy import wordfreq

from sentjax.corpus import Corpus
from sentjax.encoders.encoder import Encoder
from sentjax.text.normalization import fold_word, to_simplified, to_traditional

COMMON_WORD_COUNT, IN_USE_WORD_COUNT = 10_000, 50_000
DETECTION_WORD_COUNT = 100  # the number of most frequent words that identify a language


def list_common_words(
    encoder: Encoder, corpus: Corpus, known: Sequence[str], seeds: Iterable[str]
) -> list[str]:
    """The most frequent words of the language, then the seeds, spelled as in `corpus`.

    Args:
      encoder: its vocabulary, if it has one, is the frequency ranking. Otherwise wordfreq's is used.
      corpus: determines the language, the script and the tokenizer.
      known: words to exclude from the result.
      seeds: seed words, which are included if they are among the IN_USE_WORD_COUNT most frequent.
    """
    tokenizer, language = corpus.tokenizer, corpus.language
    ranked = _load_frequent_words(corpus) if encoder.vocabulary is None else encoder.vocabulary
    if in_use := set(map(fold_word, ranked[:IN_USE_WORD_COUNT])):
        seeds = [word for word in seeds if fold_word(word) in in_use]  # VADER has "terriblenesses"
    corpus_forms = {fold_word(word): word for word in reversed(corpus.words)}
    words = {fold_word(word): tokenizer.normalize(word) for word in (*ranked[:COMMON_WORD_COUNT], *seeds)}
    for key in map(fold_word, known):
        words.pop(key, None)
    convert_script = to_traditional if _is_traditional(corpus) else str
    candidates = (
        corpus_forms.get(key) or convert_script(word)
        for key, word in words.items()
        if key.replace("'", "").isalpha()
    )
    valid_words = (word for word in candidates if language.is_native(word) and tokenizer.keeps_piece(word))
    return list(dict.fromkeys([*known, *valid_words]))[len(known) :]


def _load_frequent_words(corpus: Corpus) -> list[str]:
    """wordfreq's ranking: a multilingual encoder's vocabulary is subword pieces of a hundred languages."""
    if not find_spec("wordfreq"):
        return []
    code = corpus.language.code
    if code not in (codes := sorted(wordfreq.available_languages("small"))):
        counts = dict(
            zip(map(fold_word, corpus.words[:COMMON_WORD_COUNT]), corpus.counts.tolist(), strict=False)
        )
        token_counts = [
            sum(counts.get(word, 0) for word in wordfreq.top_n_list(x, DETECTION_WORD_COUNT, "small"))
            for x in codes
        ]
        if max(token_counts) < 0.15 * len(corpus.ids):
            return []
        code = codes[token_counts.index(max(token_counts))]
    return wordfreq.top_n_list(code, IN_USE_WORD_COUNT, "small")


def _is_traditional(corpus: Corpus) -> bool:
    frequent_words = corpus.words[:1000]
    return 5 * sum(to_simplified(word) != word for word in frequent_words) > len(frequent_words)
