import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.errors import InputError


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("A GOOD film, really!", "a good film really"),
        ("didn't didn’t didn´t didn`t didn&#39;t", "didn't " * 5),
        ("'quoted' ‘too’ rock'n'roll", "quoted too rock'n'roll"),
        ('bad.<br /><br/>Worse <a href="x y">link</a>', "bad worse link"),
        ("1 < 2 and plot > cast", "1 2 and plot cast"),
        ("cast<plot but not> end", "cast plot but not end"),
        ("this&nothing &amp; caf&eacute; &lt;br&gt;", "this nothing café"),
        ("see https://example.org/a?b=1 now", "see now"),
        ("3.5/10, 1,000 well-made 2.Then", "3.5 10 1,000 well made 2 then"),
        ("Cafe\u0301 CAFÉ hy\xadphen", "café café hyphen"),
        ("a\x85b\xa0c\u2028d\u3000e\u200bf\ufeff", "a b c d e f"),
        ("fun :) 👍🏽❤️", "fun :) 👍 ❤"),
        ("हिन्दी फ़िल्म", "हिन्दी फ़िल्म"),
        ("这部电影\u3000很好看， 我喜欢！", "这部 电影 很 好看 我 喜欢"),
        ("T恤给3.5分 don't", "t恤 给 3.5 分 don't"),
        (" ... ", ""),
        ("ＴＥＲＲＩＢＬＥ 𝐛𝐚𝐝 ﬁne Brand™ 等了４５分钟", "terrible bad fine brand 等 了 45 分钟"),
        ("I don&amp;#39;t don&amp;amp;#x27;t &amp;lt;br&amp;gt; AT&amp;T", "i don't don't at t"),
        ("Note:(great) Note:( see it ) 备注：（很好）", "note great note see it 备注 很 好"),
        ("sad:( so :( but (fine) :-( :'(", "sad :( so :( but fine :-( :'("),
        (":D fun:P <3! ^_^ :/ Re:Post <3.5 a:b", ":d fun :p <3 ^_^ :/ re post 3.5 a b"),
        ("🤦🏽\u200d♀️ ❤️\u200d🔥👎🏿😡", "🤦 ❤ 👎 😡"),
        ("https://example.org/x,terrible (http://example.org/y)bad", "terrible bad"),
        ("HTTP://example.org/a.html.Awful www.example.org/@1.5,2z awww.so", "awful awww so"),
        ("看https://example.org/x很差", "看 很差"),
    ],
)
def test_default_tokenization(text, tokens):
    assert Tokenizer()([text]) == [tokens.split()]


def test_revision_1_tokenization_is_stable():
    text = "ＢＡＤ don&amp;#39;t :D Note:(ok) 5550123456 https://example.org/x,bad 🤦\u200d♀️ 我很滿意"
    expected = "ｂａｄ don 39 t d note :( ok 5550123456 🤦 ♀ 我 很 滿意"
    assert Tokenizer(revision=1)([text]) == [expected.split()]


def test_whitespace_splits_on_ascii_white_space_and_changes_nothing_else():
    tokens = ["Didn’t,", "<br", "a\x85b\xa0c\u2028d\u3000e\x1cf", "Cafe\u0301", "很好看"]
    tokenizer = Tokenizer(whitespace=True)
    assert tokenizer([" \t\r\n\v\f".join(tokens) + " ", ""]) == [tokens, []]
    assert tokenizer.normalize("Didn’t") == "Didn’t"


def test_drop_numerals():
    assert Tokenizer(drop_numerals=True)(["42 3.5 3D １２ 1990s"]) == [["3d", "1990s"]]
    assert Tokenizer(whitespace=True, drop_numerals=True)(["-3 50% 3D !"]) == [["3D", "!"]]


def test_drop_user_names():
    texts = ["@bob_1 hi me@home", "回复@小明:好看//@小红@阿强 喜欢"]
    assert Tokenizer(drop_user_names=True)(texts) == [["hi", "me", "home"], ["回复", "好看", "喜欢"]]
    assert Tokenizer(whitespace=True, drop_user_names=True)(["@bob @ home"]) == [["@", "home"]]


def test_single_string_is_rejected():
    with pytest.raises(InputError, match="list"):
        Tokenizer()("good film")


texts = st.text(st.sampled_from("aÉİß각 '’.,3<>&;:)好看\u0301\uf900") | st.characters(codec="utf-8"))


@given(texts)
def test_nfc_and_nfd_give_the_same_tokens(text):
    composed, decomposed = Tokenizer()([unicodedata.normalize(form, text) for form in ("NFC", "NFD")])
    assert composed == decomposed


@given(st.lists(texts, max_size=4))
def test_tokens_are_independent_of_the_batch(texts):
    assert Tokenizer()([*texts, "好看"])[:-1] == [Tokenizer()([text])[0] for text in texts]


@given(texts)
def test_normalize_leaves_tokens_unchanged(text):
    for token in Tokenizer()([text])[0]:
        assert [Tokenizer().normalize(token)] == token.split()


def test_normalize_does_not_import_polars():
    code = (
        "import sys; from sentjax.text.tokenizer import Tokenizer;"
        "print(Tokenizer().normalize('A'), 'polars' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["a", "False"]
