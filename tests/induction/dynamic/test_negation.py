import numpy as np
import pytest

from sentjax.induction.dynamic.negation import apply_negation
from sentjax.induction.dynamic.texts import _filter_sentences
from sentjax.text.io.parses import Parse
from sentjax.text.tokenizer import Tokenizer

TAG_INDICES = {"good": 0, "干净": 0, "不好": 2, "bad": 2}


@pytest.mark.parametrize(
    ("text", "expected_tags"),
    [
        ("It was not very Good", "OOOON"),
        ("It wasn't bad", "OOP"),
        ("not cheap , good", "OOP"),
        ("good food , not good service", "POONO"),
        ("房间 不 干净", "OON"),
        ("服务 不好", "ON"),
    ],
)
def test_negation_swaps_the_p_and_n_tags(text, expected_tags):
    words = text.split()
    [parse] = _filter_sentences([Parse(words, range(-1, len(words) - 1), ["dep"] * len(words))], Tokenizer())
    probabilities = np.eye(3)[[TAG_INDICES.get(word.lower(), 1) for word in parse.words]]
    assert (
        "".join("PON"[tag_index] for tag_index in apply_negation(parse, probabilities, Tokenizer()).argmax(1))
        == expected_tags
    )
