from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentjax import analyze
from sentjax.report import analysis_page

MARKUP = "<img src=x onerror=alert(1)>"
TEXTS = {
    "soup": ["The soup is delicious <3 & so on", f"The soup was awful {'long' * 40}"],
    "房间": ["房间很干净，我很满意", "房间太脏了，很失望"],
}


@pytest.mark.parametrize("width", [390, 1200])
@pytest.mark.parametrize("topic", TEXTS)
def test_page_starts_with_the_summary_and_fits_the_viewport(
    open_in_browser, find_overflowing_elements, topic, width
):
    days = [date(2024, 1, 1) + timedelta(day) for day in range(180)]
    analysis = analyze(TEXTS[topic] * 90, ["north", MARKUP] * 90, labels=[5, 1] * 90, dates=days)
    tab = open_in_browser(analysis_page(analysis, MARKUP), width)
    first_section = tab.inner_text("section >> nth=0")
    assert "50% positive and 50% negative" in first_section
    assert f"“north” does best (100% positive, 0% negative) and “{MARKUP}” does worst" in first_section
    assert TEXTS[topic][0] in tab.inner_text("#topics blockquote.positive")
    assert TEXTS[topic][1][:10] in tab.inner_text("#topics blockquote.negative")
    assert tab.locator("#over-time circle").count() == 12
    assert not any(word in tab.inner_text("body").lower() for word in ("vector", "lexicon", "scorer", "nan"))

    tab.click("text=How far these shares could be off")
    assert tab.is_visible("text=100% (96 to 100)")
    tab.evaluate("document.querySelectorAll('details').forEach((details) => details.open = true)")
    assert tab.locator("img").count() == 0
    assert find_overflowing_elements(tab) == []


WORDS = [
    "the",
    "soup",
    "is",
    "not",
    "good",
    "bad",
    "but",
    ",",
    ".",
    "@ann",
    "房间",
    "很差",
    "😀",
    "<b>",
    "42",
]
ROWS = st.tuples(
    st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join),
    st.sampled_from(["all", "soup", "", "1"]),
    st.sampled_from(["positive", "neutral", "negative", None]),
    st.sampled_from(["2024-01-01", "2024-01-02", "2031-05-01"]),
)


@settings(max_examples=25)
@given(st.lists(ROWS, max_size=12), st.sampled_from([None, ["soup", "pie"]]))
def test_arbitrary_small_inputs_render_without_nan_or_unescaped_markup(rows, topics):
    rows = [("@ann", "a", "positive", "2024-01-01"), ("good", "a", "negative", None), *rows]
    texts, groups, labels, dates = zip(*rows, strict=True)
    analysis = analyze(texts, groups, labels=labels, dates=dates, topics=topics, language="en")
    for row in analysis.shares.to_dicts():
        assert row["negative"] + row["neutral"] + row["positive"] == pytest.approx(1)
    page = analysis_page(analysis).html
    assert "<b>" not in page.replace("<b>soup", "").replace("<b>房间", "")
    assert "nan%" not in page + str(analysis)
