"""Tests of the report on runs, in headless Chromium if it is installed."""

import numpy as np
import pytest
from support import NEGATIVE_WORDS, POSITIVE_WORDS

from sentjax import Corpus, InputError, Lexicon, Vectors, read_lexicon
from sentjax.cli import main
from sentjax.report import build_report
from sentjax.report.words import build_search_index
from sentjax.text.tokenizer import Tokenizer
from sentjax.vectors import Provenance

pytestmark = pytest.mark.usefixtures("no_public_data")

UNSAFE_WORDS = [
    "</script><script>window.hacked=1</script>",
    "<img/src=http://127.0.0.1:9/x/onerror=window.hacked=1>",
    "<!--<script>",
    "$\\frac{$",
    "${runs}&amp;\"'",
    "__proto__",
    "好吃",
    "难吃",
]
RUN_NAME = "<b>$1$好"


@pytest.fixture(scope="module")
def unsafe_vectors():
    matrix = np.random.default_rng(0).normal(size=(40, 8))
    words, tokenizer = [*UNSAFE_WORDS, *(f"w{i}" for i in range(32))], Tokenizer(whitespace=True)
    polarities = np.r_[[9, -8, 7, -6, 5, -4, 3, -2], matrix[8:, 0] / 4]
    metadata = {
        "model": UNSAFE_WORDS[0],
        "history": {UNSAFE_WORDS[3]: [2, None, 1]},
        "settings": {"x": UNSAFE_WORDS[1]},
    }
    return Vectors(words, matrix, polarities=polarities, tokenizer=tokenizer, metadata=metadata)


@pytest.fixture(scope="module")
def report(unsafe_vectors, tmp_path_factory):
    data = tmp_path_factory.mktemp("texts") / "texts.tsv"
    rows = (f"so <i> {word} costs $5\t{('pos', 'neg')[i % 2]}\n" for i, word in enumerate(UNSAFE_WORDS))
    data.write_text("text\tlabel\n" + "".join(rows), "utf-8")
    return build_report({RUN_NAME: unsafe_vectors, "plain": Vectors(["w0", "other"], np.eye(2))}, data=data)


@pytest.fixture
def page(open_in_browser, report):
    """The report in a tab. Fails if a user string was executed as a script."""
    page = open_in_browser(report)
    yield page
    assert page.evaluate("window.hacked") is None


def test_search_results_match_most_similar(page, unsafe_vectors):
    for query, word in [*zip(UNSAFE_WORDS, UNSAFE_WORDS, strict=True), (" W7 ", "w7")]:
        page.fill("#search", query)
        words, cosines = zip(*unsafe_vectors.most_similar(word), strict=True)
        assert page.locator("#results li .word").all_text_contents() == list(words)
        displayed_cosines = map(float, page.locator("#results .figure").all_text_contents())
        assert list(displayed_cosines) == pytest.approx(cosines, abs=0.0051)
    assert "does not know the word" in page.inner_text("#results > :last-child")


def test_history_navigation_and_urls_restore_the_word(page):
    def expect_word(word):
        expect(page.locator("#word")).to_have_text(word)
        assert page.input_value("#search") == word

    expect = pytest.importorskip("playwright.sync_api").expect
    first = page.input_value("#search")
    page.locator("#search").clear()
    page.locator("#search").press_sequentially("w17")
    link = page.locator("#results .word").first
    neighbor = link.text_content()
    link.click()
    page.click("nav a[href='#map']")
    for word in (neighbor, "w17", first):
        page.go_back()
        expect_word(word)
    page.go_forward()
    expect_word("w17")
    for word in UNSAFE_WORDS:
        page.fill("#search", word)
        url = page.evaluate("location.href")
        page.goto("about:blank")
        page.goto(url)
        expect_word(word)


def test_keyboard_navigates_from_a_word_to_its_neighbors(page):
    page.fill("#search", "w7")
    assert page.evaluate("document.activeElement.id") == "search"
    for _ in range(2):
        neighbor = page.locator("#results .word").first.text_content()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.evaluate("document.activeElement.textContent") == page.input_value("#search") == neighbor


@pytest.mark.parametrize(
    ("query", "expected"), [("__prtoo__", "__proto__"), ("好喫", "好吃"), ("Othre", "other")]
)
def test_unknown_word_gets_spelling_suggestions(page, query, expected):
    page.fill("#search", query)
    assert page.locator("#results .word").all_text_contents() == [expected]
    page.click("#results .word")
    assert page.input_value("#search") == expected


def test_words_texts_and_run_names_are_escaped(page):
    assert page.inner_text("h1") == f"{RUN_NAME}, plain"
    assert page.locator("#words .positive .word").all_text_contents()[:4] == UNSAFE_WORDS[::2]
    assert page.locator("#words .negative .word").all_text_contents()[:4] == UNSAFE_WORDS[1::2]
    quoted = page.locator(".positive blockquote").all_text_contents()
    assert quoted == [f"so <i> {word} costs $5 pos" for word in UNSAFE_WORDS[::2]]
    assert {RUN_NAME, UNSAFE_WORDS[3]} <= set(page.locator("#training :is(h4, th)").all_text_contents())
    assert {"好吃", "难吃", UNSAFE_WORDS[3]} & set(page.locator("#map text").all_text_contents())
    assert page.locator("img, b b, blockquote i").count() == 0


@pytest.mark.parametrize("width", [390, 1200])
def test_clicking_a_map_marker_or_label_scrolls_to_its_neighbors(open_in_browser, report, width):
    page = open_in_browser(report, width)
    dot = page.locator("#map [data-run='0'] circle").last
    labels = page.locator("#map [data-run='0'] text:visible").all()
    for target in [dot, *labels[:3], labels[-1]]:
        target.click()
        assert page.inner_text("#word") == target.get_attribute("data-word")
        assert (
            0 < page.locator("#word").bounding_box()["y"] < page.locator("#results").bounding_box()["y"] < 800
        )
        assert page.locator("[data-run='0'] .ringed").count() == 11
    dot.hover()
    assert page.inner_text("#tip") == f"{UNSAFE_WORDS[0]}\npolarity +9.00"


def test_zero_count_words_are_not_displayed(open_in_browser):
    page = open_in_browser(
        build_report(Vectors(["nice", "lent"], np.eye(2), counts=[3, 0], polarities=[0.5, 1]))
    )
    assert page.locator("#words .word").all_text_contents() == ["nice"]
    assert page.locator("#map circle").count() == 1


def test_notebook_iframe_is_interactive(page, report):
    notebook = page.context.browser.new_page(offline=True)
    notebook.set_content(report._repr_html_())
    frame = notebook.frame_locator("iframe")
    frame.locator("#search").fill("好吃")
    assert frame.locator("#results .word").count() == 10
    neighbor = frame.locator("#results .word").first.text_content()
    frame.locator("#results .word").first.click()
    frame.locator("nav a").last.click()
    assert frame.locator("#word").text_content() == neighbor
    notebook.close()


@pytest.fixture(scope="module")
def english_vectors(corpus):
    """Vectors whose first dimension is the polarity sign, for a sample of VADER's words and the corpus's."""
    signs = dict(list(read_lexicon("vader").items())[1000::100]) | dict.fromkeys(corpus.words, 0)
    signs |= dict.fromkeys(POSITIVE_WORDS, 1) | dict.fromkeys(NEGATIVE_WORDS, -1)
    matrix = np.column_stack([np.sign(list(signs.values())), np.ones(len(signs))])
    counts = np.arange(len(signs), 0, -1)
    return Vectors(signs, matrix, counts=counts, provenance=Provenance(corpus.text_hashes))


def test_default_command_runs_benchmarks_and_prints_notes(english_vectors, tmp_path, capsys):
    english_vectors.save(tmp_path / "run")
    command = ["report", str(tmp_path / "run"), f"--out={tmp_path / 'report.html'}"]
    assert main(command) == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    stdout = capsys.readouterr().out
    for part in ("positive words from negative? (VADER)", "Rare and common words", "estimated from VADER"):
        assert part in page
    for note in ("pass --data,", "set SENTJAX_DATA"):
        assert note in stdout
        assert note not in page
    assert str(tmp_path) not in page
    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_training_data_of_one_run_is_excluded_for_all_runs(english_vectors, corpus):
    provenance = Provenance(corpus.text_hashes, frozenset(read_lexicon("vader")))
    seeded_vectors = english_vectors.replace(
        provenance=provenance, polarities=[-(word == "awful") for word in english_vectors]
    )
    report = build_report([seeded_vectors, english_vectors.replace(provenance=None)], data=corpus)
    assert report.scores == {}
    assert report.predictions == {}
    assert "<mark>awful</mark>" in report.html
    for part in ("VADER were used in training", "`test_data`"):
        assert part in str(report.notes)
        assert part not in report.html


def test_unseen_texts_are_scored(english_vectors, reviews_csv):
    report = build_report(english_vectors.replace(provenance=Provenance(np.empty(0))), data=reviews_csv)
    assert report.scores["linear probe, your texts"]["run"].value > 0.85  # some reviews have no polar word


def test_runs_with_disjoint_vocabularies_are_accepted():
    report = build_report([Vectors(["好吃"], [[1.0]], polarities=[0]), Vectors(["a", "b"], np.zeros((2, 3)))])
    assert ">好吃</text>" in report.html
    assert "no word in common" in str(report.notes)


def test_search_index_size_is_independent_of_vocabulary_and_dimension():
    vectors = Vectors(map(str, range(5000)), np.random.default_rng(0).normal(size=(5000, 300)))
    data = build_search_index(vectors, 1200)
    assert (len(data["words"]), data["total"]) == (1200, 5000)
    assert len(str(data)) < 60 * 1200


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        ([], {}, "at least one"),
        ([3], {}, "not a int"),
        (Vectors("a", [[1]]), {"test_data": Corpus.from_texts(["a b"])}, "no labels"),
        ("run", {"words": 70_000}, "`words`"),
        (Vectors("a", [[1]]), {"lexicon": Lexicon({"a": 1}, counts={"a": 3})}, "induced from texts"),
    ],
)
def test_invalid_arguments_raise_input_error(runs, options, message):
    with pytest.raises(InputError, match=message):
        build_report(runs, **options)
