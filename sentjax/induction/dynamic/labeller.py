"""A trained labeller: it tags words in context, extends its seeds, and is saved as a bundle."""

import logging
import os
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property, partial
from itertools import chain, islice
from statistics import mode
from typing import Any, NamedTuple, overload

import jax
import numpy as np
from flax import nnx
from jax import Array

from sentjax.induction.dynamic.batches import SEQUENCES_PER_BATCH, TaggerBatch, gather_batch, pack_sentences
from sentjax.induction.dynamic.negation import apply_negation
from sentjax.induction.dynamic.networks import TAGS, Tagger, build_tagger, get_named_parameters
from sentjax.induction.dynamic.texts import ParsedCorpus, ParsedText, parse_batches, read_conllu_texts
from sentjax.induction.dynamic.trees import UNKNOWN, Forest, build_forest
from sentjax.lexicon import Entry, Lexicon
from sentjax.text.io.batches import batch_texts
from sentjax.text.io.parses import Parse, is_conllu_file
from sentjax.text.io.read_options import ColumnKeys
from sentjax.text.io.readers import read_texts
from sentjax.text.io.rows import read_all_rows
from sentjax.text.language import LANGUAGES
from sentjax.text.tokenizer import Tokenizer
from sentjax.training.xla import jit_for_backend
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import load_bundle, save_bundle, translate_bundle_errors

log = logging.getLogger(__name__)

BUNDLE_KIND = "labeller"
FORMAT_VERSION = 2

_TEXTS_PER_CHUNK = 2000
_MIN_WORDS_FOR_COMPATIBILITY_CHECK = 20


class TaggedWord(NamedTuple):
    """A word as written, its tag (P, N or O), the probabilities of P and N, and its 1-based sentence."""

    word: str
    tag: str
    positive: float
    negative: float
    sentence: int


@dataclass(frozen=True, eq=False, repr=False)
class Labeller:
    """Tags words in context as P, N or O. Create one with `fit_labeller` or `load_labeller`.

    Attributes:
      network: the path model and the tagger.
      words: the words that have vectors.
      table: [words + 1, dim] a zero row for unknown words, and then the vectors of `words`.
      relations: the dependency relations of the training parses.
      tokenizer: the tokenizer of the training texts.
      parser: the spaCy model that parsed the training texts, or None if they were already parsed.
      seeds: the lexicon that supplied the training tags.
    """

    network: Tagger
    words: Sequence[str]
    table: np.ndarray
    relations: Sequence[str]
    tokenizer: Tokenizer
    parser: str | None
    seeds: Lexicon

    def __repr__(self) -> str:
        return f"<Labeller: {len(self.words):,} words, {len(self.seeds):,} seeds>"

    @overload
    def tag(self, texts: str, parser: str | None = None) -> list[TaggedWord]: ...  # type: ignore[overload-overlap]
    @overload
    def tag(
        self, texts: ParsedCorpus | Iterable[Any], parser: str | None = None
    ) -> list[list[TaggedWord]]: ...
    def tag(self, texts: Any, parser: str | None = None) -> Any:
        """Return the tagged words of one text, or a list of them for each of several texts.

        Args:
          texts: one string, an iterable of strings or of token lists, or a parsed corpus.
          parser: a spaCy model; by default `self.parser`.
        """
        if isinstance(texts, str):
            return self.tag([texts], parser)[0]
        return list(self._tag_parsed(self._parse_texts(texts, parser)))

    def tag_file(
        self,
        path: PathLike,
        *,
        text_column: ColumnKeys = None,
        encoding: str | None = None,
        parser: str | None = None,
    ) -> Iterator[list[TaggedWord]]:
        """Yield the tagged words of each row of a file, including empty rows, or of each CoNLL-U sentence.

        Args:
          path: the file to tag.
          text_column, encoding: as for `read_corpus`.
          parser: a spaCy model. By default a CoNLL-U file keeps its parses, and others use `self.parser`.
        """
        return self._tag_parsed(self._read_parsed_texts(path, text_column, encoding, parser))

    def _read_parsed_texts(
        self,
        path: PathLike,
        text_column: ColumnKeys = None,
        encoding: str | None = None,
        parser: str | None = None,
    ) -> Iterable[ParsedText]:
        if not is_conllu_file(path, encoding):
            row_batches = read_all_rows(path, text_column=text_column, encoding=encoding)
            texts: Iterable[Any] = [text for rows in row_batches for text in rows.texts]
        elif parser is None:
            return read_conllu_texts(path, self.tokenizer, encoding)
        else:
            batches = read_texts(path, label_column="none", encoding=encoding)
            texts = (words for batch in batches for words in batch.texts.to_list())
        return self._parse_texts(texts, parser)

    def lexicon(self, texts: ParsedCorpus | PathLike | Iterable[Any], min_count: int = 3) -> Lexicon:
        """Return the seeds and the words whose pooled tag is P or N, by descending score.

        Args:
          texts: a parsed corpus, a path, or an iterable of strings or of token lists.
          min_count: the minimum number of texts that contain an added word.
        """
        entries = {entry.word: entry for entry in self.seeds.entries()}
        for word, probabilities in self.pool_probabilities(texts).items():
            count, scores = len(probabilities), probabilities[:, 0] - probabilities[:, 2]
            is_polar = TAGS[probabilities.mean(axis=0).argmax()] != "O"
            if is_polar and count >= min_count and word not in entries:
                error = float(scores.std(ddof=1) / count**0.5) if count > 1 else None
                entries[word] = Entry(word, float(scores.mean()), text_count=count, uncertainty=error)
        log.info("The labeller adds %d words to %d seeds", len(entries) - len(self.seeds), len(self.seeds))
        return Lexicon.from_unique_entries(
            sorted(entries.values(), key=lambda entry: (-entry.score, entry.word))
        )

    def pool_probabilities(self, texts: ParsedCorpus | PathLike | Iterable[Any]) -> dict[str, np.ndarray]:
        """Map each word to its mean probabilities of P, O and N per text: [texts that contain it, 3]."""
        pooled: dict[str, array[float]] = defaultdict(lambda: array("d"))
        normalize = cache(self.tokenizer.normalize)
        parsed = (
            self._read_parsed_texts(texts)
            if isinstance(texts, str | os.PathLike)
            else self._parse_texts(texts, None)
        )
        # Negation is disabled, because "not good" is not evidence that "good" is negative.
        for text in self._tag_parsed(parsed, negation=False):
            sums: dict[str, tuple[float, float, int]] = defaultdict(lambda: (0, 0, 0))
            for word, _, positive, negative, _ in text:
                positive_sum, negative_sum, count = sums[normalize(word)]
                sums[normalize(word)] = positive_sum + positive, negative_sum + negative, count + 1
            for word, (positive_sum, negative_sum, count) in sums.items():
                pooled[word].extend(
                    (positive_sum / count, 1 - (positive_sum + negative_sum) / count, negative_sum / count)
                )
        return {word: np.reshape(values, (-1, len(TAGS))) for word, values in pooled.items()}

    def save(self, directory: PathLike, overwrite: bool = False) -> None:
        """Write the labeller to `directory`. Replacing an existing one requires `overwrite=True`."""
        metadata = {
            "words": self.words,
            "relations": self.relations,
            "tokenizer": asdict(self.tokenizer),
            "parser": self.parser,
            "seeds": list(self.seeds.entries()),
            "features": self.network.features,
            "units": self.network.output.in_features,
        }
        arrays = {name: np.asarray(value[...]) for name, value in get_named_parameters(self.network).items()}
        save_bundle(
            directory, BUNDLE_KIND, FORMAT_VERSION, metadata, arrays | {"table": self.table}, overwrite
        )

    def build_forest(self, sentences: Iterable[Parse]) -> Forest:
        """Build the forest of `sentences`, with this labeller's word rows and relation codes."""
        get_word_row = cache(lambda word: self._word_to_row.get(self.tokenizer.normalize(word), UNKNOWN))
        return build_forest(
            sentences, get_word_row, {name: code for code, name in enumerate(self.relations, UNKNOWN + 1)}
        )

    @cached_property
    def _word_to_row(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words, UNKNOWN + 1)}

    def _parse_texts(self, texts: ParsedCorpus | Iterable[Any], parser: str | None) -> Iterable[ParsedText]:
        if isinstance(texts, ParsedCorpus):
            return texts.texts
        if not (parser := parser or self.parser):
            raise InputError(
                "this labeller was trained on pre-parsed texts: pass CoNLL-U from the same parser, "
                "or pass that parser's spaCy model as `parser`"
            )
        return parse_batches(batch_texts(texts), self.tokenizer, parser)

    def _tag_parsed(self, texts: Iterable[ParsedText], negation: bool = True) -> Iterator[list[TaggedWord]]:
        remaining = iter(texts)
        for chunk_index, chunk in enumerate(iter(lambda: list(islice(remaining, _TEXTS_PER_CHUNK)), [])):
            sentences = list(chain.from_iterable(chunk))
            if chunk_index == 0:
                self._check_compatibility(sentences)
            probabilities = self._predict_probabilities(sentences)
            if negation:
                ends = np.cumsum([len(parse.words) for parse in sentences], dtype=int)
                for parse, sentence_probabilities in zip(
                    sentences, np.split(probabilities, ends), strict=False
                ):
                    sentence_probabilities[:] = apply_negation(parse, sentence_probabilities, self.tokenizer)
            tags = (TAGS[tag_index] for tag_index in probabilities.argmax(axis=1))
            predictions = zip(tags, probabilities[:, 0].tolist(), probabilities[:, 2].tolist(), strict=True)
            for text in chunk:
                yield [
                    TaggedWord(word, *next(predictions), sentence_number)
                    for sentence_number, parse in enumerate(text, 1)
                    for word in parse.words
                ]

    def _check_compatibility(self, sentences: list[Parse]) -> None:
        """Raise InputError for another language or another parser's relations, as tags would be invalid."""
        words = [word for parse in sentences for word in parse.words]
        if len(words) < _MIN_WORDS_FOR_COMPATIBILITY_CHECK:
            return
        language = LANGUAGES[self.tokenizer.language]
        if np.mean(list(map(language.is_native, words))) < 0.1:
            raise InputError(
                f"this labeller was trained on {language.name} and the texts are in "
                "another language: train a labeller on texts in their language"
            )
        known_relations = set(self.relations)
        unknown_relations = [
            name for parse in sentences for name in parse.relations if name not in known_relations
        ]
        if len(unknown_relations) > 0.8 * len(words):
            raise InputError(
                f"the parses have relations that this labeller was not trained on, such as "
                f"{mode(unknown_relations)}: use the parser of its training texts "
                f"({self.parser or 'they were pre-parsed'})"
            )

    def _predict_probabilities(self, sentences: list[Parse]) -> np.ndarray:
        forest = self.build_forest(sentences)
        sequences, table = pack_sentences(forest.offsets), jax.device_put(self.table)
        sequences = np.pad(
            sequences, [(0, -len(sequences) % SEQUENCES_PER_BATCH), (0, 0)], constant_values=-1
        )
        predict = partial(_compile_predict(), *nnx.split(self.network), table)
        # The extra last row receives the predictions for padding, whose index is -1.
        probabilities = np.zeros((len(forest.words) + 1, len(TAGS)), np.float32)
        for start in range(0, len(sequences), SEQUENCES_PER_BATCH):
            word_indices = sequences[start : start + SEQUENCES_PER_BATCH]
            probabilities[word_indices] = predict(gather_batch(forest, word_indices))
        return probabilities[:-1]


@cache
def _compile_predict() -> Any:
    def predict(graph: nnx.GraphDef[Tagger], state: nnx.State, table: Array, batch: TaggerBatch) -> Array:
        return nnx.softmax(nnx.merge(graph, state)(table, batch))

    return jit_for_backend(predict, static_argnums=0)


def load_labeller(directory: PathLike) -> Labeller:
    """Load the labeller that `Labeller.save` wrote to `directory`."""
    metadata, arrays = load_bundle(directory, BUNDLE_KIND, FORMAT_VERSION)
    with translate_bundle_errors(directory):
        table, relations = arrays["table"], metadata["relations"]
        architecture = table.shape[1], len(relations), metadata["units"], tuple(metadata["features"])
        network = build_tagger(*architecture, lambda name, shape: arrays[name].reshape(shape))
        seeds = Lexicon.from_unique_entries(Entry(*entry) for entry in metadata["seeds"])
        tokenizer = Tokenizer.from_stored(metadata["tokenizer"])
        return Labeller(network, metadata["words"], table, relations, tokenizer, metadata["parser"], seeds)
