"""Dependency parses, read from a CoNLL-U file or computed with spaCy."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, islice, pairwise
from sys import intern
from typing import NamedTuple

lazy from spacy.language import Language
lazy from spacy.tokens import Doc

from sentjax.text.io.delimited import strip_code_fence
from sentjax.text.io.files import is_parquet, is_workbook, open_text
from sentjax.text.io.treebanks import read_conllu_rows, starts_with_conllu_row
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path

ROOT = -1

_MAX_PIECES_PER_DOCUMENT = 5000  # spaCy's memory use grows with the document length
_CLITIC = re.compile(r"(?i)(?<=\w)(?=(?:n't|'(?:s|re|ve|ll|d|m))$)")
_UNUSED_COMPONENTS = [
    "tokenizer",
    "tagger",
    "morphologizer",
    "attribute_ruler",
    "lemmatizer",
    "senter",
    "ner",
]


class Parse(NamedTuple):
    """The dependency parse of one sentence.

    Attributes:
      words: [N] the word forms.
      heads: [N] the index of each word's head, or `ROOT` if it has none.
      relations: [N] each word's dependency relation to its head.
    """

    words: Sequence[str]
    heads: Sequence[int]
    relations: Sequence[str]

    def sort_topologically(self) -> list[int]:
        """Returns the word indices, each after its head. Words unreachable from a root are omitted."""
        dependents: list[list[int]] = [[] for _ in range(len(self.heads) + 1)]  # the last lists the roots
        for word, head in enumerate(self.heads):
            dependents[head].append(word)
        order = dependents[ROOT]
        for word in order:
            order.extend(dependents[word])
        return order

    def filter_words(self, is_kept: Sequence[bool]) -> Parse:
        """Returns a single tree of the kept words, each attached to its nearest kept ancestor.

        If several words have no kept ancestor, the shallowest becomes the root and the head of the others.

        Args:
          is_kept: [N] whether to keep each word.
        """
        kept_indices = [word for word, keep in enumerate(is_kept) if keep]
        new_indices = {word: new_index for new_index, word in enumerate(kept_indices)}
        heads, nearest_kept, root = [ROOT] * len(kept_indices), {ROOT: ROOT}, ROOT
        for word in self.sort_topologically():
            ancestor = nearest_kept[self.heads[word]]
            nearest_kept[word] = new_indices.get(word, ancestor)
            if word in new_indices:
                heads[new_indices[word]] = root if ancestor == ROOT else ancestor
                root = new_indices[word] if root == ROOT else root
        # Interned, so that a corpus of parses stores each string once.
        words, relations = (
            [intern(field[word]) for word in kept_indices] for field in (self.words, self.relations)
        )
        return Parse(words, heads, relations)


def is_conllu_file(path: PathLike, encoding: str | None = None) -> bool:
    """Whether `path` has a CoNLL-U extension or first row. `encoding` is detected if it is None."""
    if not parse_local_path(path).is_file() or is_workbook(path) or is_parquet(path):
        return False
    with open_text(path, encoding) as file:
        return str(path).lower().endswith((".conllu", ".conllu.gz")) or starts_with_conllu_row(
            strip_code_fence(file)
        )


def read_parses(path: PathLike, encoding: str | None = None) -> Iterator[Parse]:
    """Yields the parse of each sentence. A word with several heads keeps the first.

    Args:
      path: a CoNLL-U file, optionally gzipped.
      encoding: detected if it is None.
    """
    with open_text(path, encoding) as file:
        for rows, _ in read_conllu_rows(path, strip_code_fence(file)):
            indices = {str(word_number): word_number - 1 for word_number in range(len(rows) + 1)}
            for word_number, row in enumerate(rows, 1):
                if row.id != str(word_number):
                    raise InputError(
                        f"{path}, line {row.line_number}: word {word_number} has the id {row.id}; "
                        "number each sentence from 1, and end it with an empty line."
                    )
            for row in rows:
                if row.head not in indices:
                    raise InputError(
                        f"{path}, line {row.line_number}: the head {row.head!r} is not in the sentence; "
                        "fix it, or pass a spaCy model as `parser` to reparse the words."
                    )
            heads = [indices[row.head] for row in rows]
            parse = Parse([row.form for row in rows], heads, [row.relation for row in rows])
            if unreachable := set(range(len(rows))).difference(parse.sort_topologically()):
                raise InputError(
                    f"{path}, line {rows[min(unreachable)].line_number}: the heads form a cycle; fix them."
                )
            yield parse


def parse_pieces(texts: Sequence[Sequence[str]], parser: str) -> Iterator[list[Parse]]:
    """Yields the sentence parses of each text. The tokenisation is preserved, to match sentjax's vocabulary.

    Args:
      texts: each a list of non-empty words and punctuation, as from `Tokenizer.pieces`.
      parser: the name or directory of a spaCy model.
    """
    model = load_parser(parser)
    chunked_texts = [
        [
            text[start : start + _MAX_PIECES_PER_DOCUMENT]
            for start in range(0, len(text), _MAX_PIECES_PER_DOCUMENT)
        ]
        for text in texts
    ]
    inputs = ((_build_document(model, chunk), chunk) for chunk in chain.from_iterable(chunked_texts))
    parsed = model.pipe(inputs, as_tuples=True, batch_size=64)
    for text_chunks in chunked_texts:
        yield [
            sentence
            for document, chunk in islice(parsed, len(text_chunks))
            for sentence in _extract_parses(document, chunk)
        ]


@cache
def load_parser(name: str) -> Language:
    try:
        import spacy
    except ImportError:
        raise InputError(
            "parsing needs spaCy: install sentjax with its parse extra and run "
            f"`python -m spacy download {name}`, or use a CoNLL-U file that is parsed already"
        ) from None
    try:
        model = spacy.load(name, exclude=_UNUSED_COMPONENTS)
    except OSError, ImportError:  # the download also installs the model's dependencies, such as pkuseg
        raise InputError(
            f"spaCy has no model {name!r}: run `python -m spacy download {name}`, "
            "or use a CoNLL-U file that is parsed already"
        ) from None
    if "parser" not in model.pipe_names:
        raise InputError(f"spaCy's model {name!r} has no parser: pass another `parser`")
    return model


def _split_clitics(piece: str) -> list[str]:
    """Splits "didn't" into "did" and "n't". The English models were trained on split forms and need them."""
    return _CLITIC.split(piece.replace("’", "'"))


def _build_document(model: Language, pieces: Sequence[str]) -> Doc:
    tokens = list(map(_split_clitics, pieces))
    # A clitic never starts a sentence. None leaves the decision to the parser.
    sentence_starts = [False if index else None for parts in tokens for index in range(len(parts))]
    return Doc(model.vocab, list(chain.from_iterable(tokens)), sent_starts=sentence_starts)  # type: ignore[arg-type]


def _extract_parses(document: Doc, pieces: Sequence[str]) -> Iterator[Parse]:
    with document.retokenize() as retokenizer:
        for start, end in pairwise(accumulate((len(_split_clitics(piece)) for piece in pieces), initial=0)):
            if end - start > 1:
                retokenizer.merge(document[start:end])
    for span in document.sents:
        heads = [ROOT if token.head.i == token.i else token.head.i - span.start for token in span]
        yield Parse(pieces[span.start : span.end], heads, [token.dep_ for token in span])
