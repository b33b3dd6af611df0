"""All the addresses and numbers here are fictitious."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus
from sentjax.text import personal_data
from sentjax.text.tokenizer import Tokenizer

PERSONAL_IDENTIFIERS = [
    "jane.doe+shop@example.co.uk",
    "JOSÉ_O'Neil@Example.Com",
    "13812345678@example.cn",
    "jane&#64;example.org",
    "ｊａｎｅ＠ｅｘａｍｐｌｅ．ｏｒｇ",
    "5550123456",
    "555-0123",
    "555.012.3456",
    "(555) 012-3456",
    "+1 (555) 012–3456",
    "+44 20 7946 0958",
    "+33 6 12 34 56 78",
    "06.12.34.56.78",
    "138 1234 5678",
    "138\u30001234\u30005678",
    "１３８１２３４５６７８",
    "13800000000",
    "010-62345678",
    "4111 1111 1111 1111",
    "4111-1111-1111-1111",
    "3782 822463 10005",
    "112-3456789-0123456",
    "ORD-2024-001234",
    "AB123456",
    "1Z999AA10123456784",
    "11010519491231002X",
    "#48213",
]


@pytest.mark.parametrize("identifier", PERSONAL_IDENTIFIERS)
@pytest.mark.parametrize("template", ["call {} now", "Call: {}. Awful", "({}), awful", "电话{}很差", "{}"])
def test_personal_data_never_becomes_a_token(identifier, template):
    actual, expected = Tokenizer()([template.format(identifier), template.format(" ")])
    assert actual == expected


@pytest.mark.parametrize(
    "text",
    [
        "$1,299.99 or 1299,99",
        "$1250499 1234567.89",
        "EUR 26 885 540",
        "12 499 500 euros",
        "花了128500元",
        "1000000 times, 1,234,567 people",
        "1990-1995 and 1999 2000 2001",
        "the 1980s-1990s",
        "on 2024-01-15 10:30",
        "15.01.2024, 01-15-24, 1/15/2024, 20240115",
        "2018年12月31日",
        "10/10 9.5/10 10 10 10 10",
        "1 2 3 4 5 6 7 8",
        "1500-2000 words",
        "RTX3080 1920x1080 Q1 2010 18",
        "哈哈2333333，666666",
        "me@home @bob 5@2.50",
    ],
)
def test_prices_years_dates_and_ratings_are_preserved(text):
    assert Tokenizer()([text]) == Tokenizer(revision=1)([text])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("order 48213 cost 48213", "order cost 48213"),
        ("订单号48213", "订单号"),
        ("555 012 3456 2024-01-15 5/5", "2024 01 15 5 5"),
        ("555 012 3456 19.99", "19.99"),
        ("great...jane@example.org.Thanks", "great thanks"),
    ],
)
def test_tokens_adjacent_to_personal_data_are_preserved(text, tokens):
    assert Tokenizer()([text]) == [tokens.split()]


def test_personal_data_is_removed_from_pretokenized_texts():
    corpus = Corpus.from_texts([["mail", "jane@example.org", "or", "555-012-3456", "in", "2024"]])
    assert set(corpus.words) == {"mail", "or", "in", "2024"}


def test_redaction_changes_only_texts_with_personal_data():
    assert personal_data.redact_for_display("备注：很好") == "备注：很好"
    assert personal_data.redact_for_display("打１３８１２３４５６７８吧") == "打 吧"


@given(st.lists(st.sampled_from([*"0123456789", "123", "4567", *" -.()#@aB好", "a.org"])).map("".join))
def test_prefilter_has_no_false_negatives(text):
    assert re.search(personal_data.PREFILTER, text) or not any(
        map(personal_data._is_personal, personal_data._numbers.finditer(text))
    )
