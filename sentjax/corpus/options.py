"""The options of `read_corpus` and `Corpus.from_texts`, which are also the command line's input flags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, cast

from sentjax.corpus.word_lists import WordList, read_words, remove_sentiment_words
from sentjax.text.io.read_options import create_text_column_option
from sentjax.text.language import LanguageChoice
from sentjax.text.tokenizer import REVISION, Tokenizer
from sentjax.utils.errors import InputError
from sentjax.utils.options import check_options, option
from sentjax.utils.paths import PathLike


@dataclass(frozen=True)
class CorpusOptions:
    """How texts are read, tokenised and cleaned."""

    text_column: str | Sequence[str] | None = create_text_column_option()
    label_column: str | None = option(None, "The column of labels, if it cannot be detected.")
    label_scale: str | None = option(None, "The scale of the labels, most negative first, such as 1-5.")
    encoding: str | None = option(None, "The file's encoding, such as gb18030. Detected if not given.")
    language: LanguageChoice = option("auto", "Selects the built-in lexicon and the part-of-speech tagger.")
    tokenizer: Literal["auto", "whitespace"] = option("auto", "whitespace only splits on white space.")
    min_tokens: int = option(1, "Skip texts with fewer tokens than this.", low=1)
    drop_numerals: bool = option(False, "Drop tokens such as 42 and 3.5.")
    drop_user_names: bool = option(False, "Drop @name.")
    user_words: WordList = option(None, "A file of Chinese words not to segment, one per line, as for jieba.")
    stop_words: WordList = option(None, "A file of words to drop, except sentiment words and negations.")
    keep_words: str | PathLike | Mapping[str, float] | None = option(
        None, "A lexicon, by name or file, of additional words that are exempt from `stop_words`."
    )

    tokenizer_revision: ClassVar[int] = REVISION

    def __post_init__(self) -> None:
        check_options(self)
        if isinstance(self.text_column, list | tuple):  # flags and stored corpora pass a list
            columns = tuple(self.text_column)
            object.__setattr__(self, "text_column", columns[0] if len(columns) == 1 else columns or None)
        # Replace each path with the file's words, so that a saved corpus does not depend on the file.
        if self.user_words is not None:
            if self.tokenizer == "whitespace":
                raise InputError("`user_words` has no effect with `tokenizer='whitespace'`: omit one of them")
            object.__setattr__(self, "user_words", read_words(self.user_words))
        if self.stop_words is not None:
            stop_words = remove_sentiment_words(read_words(self.stop_words), self.keep_words)
            object.__setattr__(self, "stop_words", stop_words)
        object.__setattr__(self, "keep_words", None)

    def make_tokenizer(self) -> Tokenizer:
        language = "en" if self.language == "auto" else self.language
        word_lists = self.user_words, self.stop_words
        user_words, stop_words = (tuple(cast(Iterable[str], words or ())) for words in word_lists)
        whitespace = self.tokenizer == "whitespace"
        drop_flags = self.drop_numerals, self.drop_user_names
        return Tokenizer(language, whitespace, *drop_flags, user_words, stop_words, self.tokenizer_revision)


class LegacyCorpusOptions(CorpusOptions):
    """The options of a corpus or a checkpoint that was stored with the tokenizer of sentjax 0.1 and 0.2."""

    tokenizer_revision = 1
