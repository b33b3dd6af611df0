"""Part-of-speech tagging, reduced to the ten classes of PSWV."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
lazy import rjieba

from sentjax.text.normalization import to_simplified
lazy from sentjax.text.tagging import english

POS_CLASSES = ("VB", "NN", "CD", "JJ", "RP", "IN", "CC", "RB", "PRP", "other")
OTHER = POS_CLASSES.index("other")


def _map_tags_to_classes(**tags_by_class: str) -> dict[str, int]:
    return {tag: POS_CLASSES.index(name) for name, tags in tags_by_class.items() for tag in tags.split()}


# Penn Treebank and Universal Dependencies. They share only SYM, and agree on it.
FILE_TAGS = _map_tags_to_classes(
    VB="VB VBD VBG VBN VBP VBZ MD VERB AUX",
    NN="NN NNS NNP NNPS NOUN PROPN",
    CD="CD NUM",
    JJ="JJ JJR JJS ADJ",
    RP="RP PART",
    IN="IN ADP SCONJ",
    CC="CC CCONJ CONJ",
    RB="RB RBR RBS WRB ADV",
    PRP="PRP PRP$ WP WP$ PRON",
    other="DT PDT WDT EX FW LS POS TO UH SYM ADD AFX GW HYPH NFP XX DET INTJ PUNCT X",
)
# HanTa's English tags. Here PRP is a preposition and PNP a pronoun.
CLAWS5_TAGS = _map_tags_to_classes(
    VB="VBB VBD VBG VBI VBN VBZ VDB VDD VDG VDI VDN VDZ VHB VHD VHG VHI VHN VHZ VM0 VVB VVD VVG VVI VVN VVZ",
    NN="NN NN0 NN1 NN2 NP0 PNI ZZ0",
    CD="CRD",
    JJ="AJ0 AJC AJS ORD",
    RP="AVP",
    IN="PRP PRF CJS CJT IN",
    CC="CJC",
    RB="AV0 AVQ XX0",
    PRP="PNP PNQ DPS DTQ",
)
JIEBA_TAGS = _map_tags_to_classes(
    VB="v vd vg vi vq",
    NN="n ng nr nrfg nrt ns nt nz an vn f j s t tg",
    CD="m mg mq",
    JJ="a ag b z",
    RP="u ud ug uj ul uv uz y",
    IN="p",
    CC="c",
    RB="d df dg ad",
    PRP="r rg rr rz",
)

Block = tuple[np.ndarray, np.ndarray]  # [pieces] the concatenated piece ids, and [texts] the text lengths
# Takes the distinct pieces, in their original case and with punctuation, and a lazy iterable of blocks.
# Yields for each block uint8 [pieces] indices into POS_CLASSES.
Tagger = Callable[[Sequence[str], Iterable[Block]], Iterator[np.ndarray]]


def tag_english(pieces: Sequence[str], blocks: Iterable[Block]) -> Iterator[np.ndarray]:
    return english.tag_english(pieces, blocks, lambda name: CLAWS5_TAGS.get(name, OTHER))


def tag_chinese(pieces: Sequence[str], blocks: Iterable[Block]) -> Iterator[np.ndarray]:
    classes = np.array([_classify_chinese_word(to_simplified(piece)) for piece in pieces], np.uint8)
    return (classes[ids] for ids, _ in blocks)


def _classify_chinese_word(word: str) -> int:
    """jieba's tags come from its dictionary, not from context, so each distinct word is looked up once."""
    if word == "很":  # the most frequent intensifier, which has a catch-all tag in the dictionary
        return POS_CLASSES.index("RB")
    parts = rjieba.tag(word)  # several if the word was segmented by other rules; the last is the head
    return JIEBA_TAGS.get(parts[-1][1], OTHER) if parts else OTHER
