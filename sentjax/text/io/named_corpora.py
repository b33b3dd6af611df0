"""Public data sets that can be passed by name (`sst`, `sst:dev`), and readers for their specific formats."""

import html
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from sentjax.text.datasets import dataset_path, get_dataset_file
from sentjax.text.io.archives import read_members
from sentjax.text.io.files import read_text
from sentjax.utils.errors import InputError

Records = Iterator[tuple[Any, ...]]  # (text or tokens, label or None) and optionally tags

# Maps each Penn Treebank tag to the prefixes of the Brown tags of the same word class.
_BROWN_TAGS = {
    "VB": "vb|be|do|hv|md",
    "NN": "nn|np|nr|pn",
    "CD": "cd",
    "JJ": "jj|od",
    "RP": "rp",
    "IN": "in|cs",
    "CC": "cc",
    "RB": r"rb|rn|ql|wrb|wql|\*",
    "PRP": "pp|wp",
}
_BROWN_TAG = re.compile("|".join(f"(?P<{name}>{prefixes})" for name, prefixes in _BROWN_TAGS.items()))


def _read_nonblank_lines(name: str, file: str, encoding: str = "utf-8") -> Iterator[str]:
    return filter(str.strip, read_text(get_dataset_file(name, file), encoding).split("\n"))


def _read_movie_review() -> Records:
    for label in ("pos", "neg"):
        yield from ((line, label) for line in _read_nonblank_lines("mr", f"rt-polarity.{label}", "cp1252"))


def _read_imdb(directory_pattern: str) -> Records:
    """Yields the reviews from the original archive, or from the smaller archives that it was split into."""
    directory = dataset_path("imdb")
    for archive in sorted(directory.glob("aclImdb*.tar.gz")) or [
        get_dataset_file("imdb", "aclImdb_v1.tar.gz")
    ]:
        for name, content in read_members(archive, rf"aclImdb/{directory_pattern}/\d+_\d+\.txt"):
            label = name.split("/")[-2]
            yield content.decode(), None if label == "unsup" else label


def _read_reuters() -> Records:
    """Yields the body of each article, without the trailing "Reuter" signature."""
    for _, content in read_members(
        get_dataset_file("reuters21578", "reuters21578.tar.gz"), r"reut2-\d+\.sgm"
    ):
        for body in re.findall(r"<BODY>(.*?)</BODY>", content.decode("latin-1"), re.DOTALL):
            text = html.unescape(body).strip()
            yield re.sub(r"(?i)\sreuter$", "", text), None


def _read_brown() -> Records:
    for _, content in read_members(get_dataset_file("brown", "brown.zip"), r"brown/c[a-r]\d\d"):
        for line in filter(str.strip, content.decode().split("\n")):
            words, _, tags = zip(*(token.rpartition("/") for token in line.split()), strict=True)
            yield list(words), None, [tag.lastgroup if tag else "X" for tag in map(_BROWN_TAG.match, tags)]


def _read_wikitext(*files: str) -> Records:
    """Yields paragraphs without headings or `<unk>` tokens, and with "well @-@ known" detokenised."""
    for file in files:
        for line in _read_nonblank_lines("wikitext2", file):
            if not line.startswith(" = "):
                yield re.sub(r" @(.)@ ", r"\1", line).replace("<unk>", ""), None


def _read_weibo(file: str) -> Records:
    for line in _read_nonblank_lines("weibo2018", file):
        _, label, text = line.split(",", 2)
        yield text, label


# The splits of each corpus, default first. Each is a file in a supported format, or a reader function.
CORPORA: dict[str, dict[str, str | Callable[[], Records]]] = {
    "sst": {"train": "train.txt", "dev": "dev.txt", "test": "test.txt"},
    "mr": {"all": _read_movie_review},
    "imdb": {
        "train": partial(_read_imdb, "train/(pos|neg)"),
        "test": partial(_read_imdb, "test/(pos|neg)"),
        "unsup": partial(_read_imdb, "train/unsup"),
    },
    "reuters21578": {"all": _read_reuters},
    "brown": {"all": _read_brown},
    "wikitext2": {"all": partial(_read_wikitext, "valid.txt", "test.txt")},
    "weibo2018": {"train": partial(_read_weibo, "train.txt"), "test": partial(_read_weibo, "test.txt")},
    "waimai_10k": {"all": "waimai_10k.csv"},
}


def resolve_corpus_name(path: Path) -> Path | Records:
    """Returns the file or records of the data set named by `path`. Existing and other paths are unchanged."""
    name, _, split = str(path).partition(":")
    if name not in CORPORA or path.exists():
        return path
    splits = CORPORA[name]
    source = splits.get(split or next(iter(splits)))
    if source is None:
        raise InputError(f"{name} has no split {split!r}; pass {' or '.join(f'{name}:{p}' for p in splits)}.")
    return get_dataset_file(name, source) if isinstance(source, str) else source()
