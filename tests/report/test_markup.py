"""Tests of the HTML helpers and charts that both pages use."""

import math
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.report.charts import Bar, render_bar_chart, render_line_chart, render_stacked_bar_chart
from sentjax.report.markup import Page, render_details, render_document, render_table
from sentjax.utils.html import build_tag

WORD = '<b>"$title" & 好</b>'


@given(st.text(alphabet="<>&\"'/ab;"))
def test_text_is_escaped(text):
    _, _, content = build_tag("p", [text, None], title=text).removesuffix("</p>").partition(">")
    assert "<" not in content
    assert unescape(content) == text


@pytest.fixture(scope="module")
def page():
    sections = {
        "Bars": render_bar_chart([Bar(WORD, -0.5, (-0.6, -0.4)), Bar("none", math.nan)], (-1, 1)),
        "Empty": [None, ""],
        "Shares": render_stacked_bar_chart(
            [(WORD, {"negative": 0.25, "neutral": 0.05, "positive": 0.7}, "9 texts")]
        ),
        "A line": render_line_chart(
            {WORD: [1, 2, None, 4], "flat": [0, math.nan]}, "abcd", value_format="{:g}"
        ),
        "Table": iter([render_details("More", render_table(["", WORD], [[WORD, 1]]))]),
    }
    return Page(render_document("Test", WORD, sections))


@pytest.mark.parametrize("width", [390, 1200])
def test_charts_fit_the_viewport_and_are_to_scale(page, open_in_browser, find_overflowing_elements, width):
    tab = open_in_browser(page, width)
    assert find_overflowing_elements(tab) == []
    assert tab.inner_text("h1") == tab.inner_text("#bars .name") == WORD
    assert tab.locator("nav a").all_text_contents() == ["Bars", "Shares", "A line", "Table"]
    track, bar = (tab.locator(f"#bars {name}").first.bounding_box() for name in ("svg", "rect"))
    assert (bar["x"] - track["x"], bar["width"]) == pytest.approx([track["width"] / 4] * 2, abs=1)
    assert tab.locator("#shares text").all_text_contents() == ["25%", "70%"]
    assert tab.locator("#a-line .upright span").all_text_contents() == ["4", "2", "0"]
    assert (tab.locator("#a-line line").count(), tab.locator("#a-line circle").count()) == (1, 4)


def test_details_expand_only_while_printing(page, open_in_browser):
    tab = open_in_browser(page)
    tab.evaluate("addEventListener('beforeprint', () => (window.printed = queryAll('details[open]').length))")
    tab.pdf()
    assert (tab.evaluate("printed"), tab.locator("details[open]").count()) == (1, 0)
