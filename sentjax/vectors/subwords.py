"""Character n-grams, from which an out-of-vocabulary word gets its vector."""

from sentjax.text.language import CHINESE, ENGLISH

MAX_WORD_LENGTH = 40  # longer tokens are URLs or identifiers


def extract_char_ngrams(word: str) -> list[str]:
    """The distinct n-grams of 4 to 6 characters in `<word>`, or of 1 or 2 for a Chinese word."""
    if len(word) > MAX_WORD_LENGTH:
        return []
    bracketed, lengths = f"<{word}>", (CHINESE if CHINESE.is_native(word) else ENGLISH).subword_sizes
    ngrams = (bracketed[start : start + n] for n in lengths for start in range(len(bracketed) - n + 1))
    return [ngram for ngram in dict.fromkeys(ngrams) if ngram not in ("<", ">", bracketed)]
