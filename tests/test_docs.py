"""The documentation's examples run in a directory with small review files, and its links resolve."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import jax
import pytest
from support import NEGATIVE_WORDS, POSITIVE_WORDS, generate_reviews

import sentjax
from sentjax.cli import main
from sentjax.lexicon import write_table
from sentjax.models import MODELS
from sentjax.text.io.files import read_rows

ROOT = Path(__file__).parent.parent
PAGES = {path.relative_to(ROOT).as_posix(): path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]}
SEPARATELY_TESTED_PAGES = {"docs/dynamic.md", "docs/guide.md", "docs/research.md"}


def extract_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def read_prose(path):
    return re.sub(r"```.*?```", "", path.read_text("utf-8"), flags=re.DOTALL)


def extract_anchors(path):
    """Returns the URL fragments that GitHub generates for the headings in `path`."""
    headings = re.findall(r"^#+ (.+)", read_prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def working_directory(reviews_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(reviews_csv, "reviews.csv")
    write_table(
        "new_reviews.csv", ("review", "stars"), zip(*generate_reviews(100, seed=1), strict=True), False
    )
    return tmp_path


@pytest.mark.parametrize(
    "page",
    sorted(page for page in PAGES.keys() - SEPARATELY_TESTED_PAGES if extract_code_blocks(page, "python")),
)
def test_python_examples_run(page, working_directory, corpus):
    code = "\n".join(extract_code_blocks(page, "python"))
    if '("run")' in code and 'save("run")' not in code:
        sentjax.train(sentjax.Joint(), corpus).vectors.save("run")
    texts, labels = generate_reviews(50)
    exec(code, {"__name__": __name__, "sentjax": sentjax, "texts": texts, "labels": labels})


def test_guide_commands_produce_correct_predictions(working_directory, monkeypatch):
    monkeypatch.setattr(jax.config, "update", lambda *_: None)  # the commands would enable JAX's cache
    for line in "".join(extract_code_blocks("docs/guide.md", "sh")).splitlines():
        assert main(shlex.split(line.removeprefix("sentjax "))) == 0, line
    label_by_stars = {1: "negative", 5: "positive"}
    for table in ("predictions.csv", "by_lexicon.csv"):
        is_correct = [
            row[1] == label_by_stars[stars]
            for row, text, stars in zip(read_rows(table)[1:], *generate_reviews(100, seed=1), strict=True)
            if stars in label_by_stars
            and any(
                word in text for word in POSITIVE_WORDS + NEGATIVE_WORDS
            )  # skips texts without polar words
        ]
        assert len(is_correct) > 20
        assert all(is_correct)
    words = list(sentjax.read_lexicon("lexicon.tsv"))
    assert words[0] in POSITIVE_WORDS
    assert words[-1] in NEGATIVE_WORDS
    assert "Predictions" in (working_directory / "report.html").read_text("utf-8")
    assert (working_directory / "analysis/report.html").exists()


def test_research_examples_separate_antonyms_and_produce_a_table(working_directory, monkeypatch, capsys):
    monkeypatch.setattr(jax.config, "update", lambda *_: None)
    echo_script = 'sentjax() { echo "$@"; }\n' + "".join(extract_code_blocks("docs/research.md", "sh"))
    for line in subprocess.check_output(["sh", "-c", echo_script], text=True).splitlines():
        assert main(line.split()) == 0, line
    namespace = {}
    exec("\n".join(extract_code_blocks("docs/research.md", "python")), namespace)
    baseline_similarity, sentiment_similarity = map(
        float, re.findall(r"fused good/bad (\S+)", capsys.readouterr().out)
    )
    assert sentiment_similarity < 0 < baseline_similarity
    assert len(namespace["best"]) == 3
    assert b"gradient_norms/direction" in next(working_directory.glob("board/ecbow/*")).read_bytes()


@pytest.mark.parametrize("name", MODELS)
def test_models_page_lists_tables_terms_and_fields(name, corpus):
    plan = MODELS[name]().plan(corpus, 0)
    section = read_prose(PAGES["docs/models.md"]).split("## Tables and terms")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines()]
    (row,) = (row for row in rows if len(row) == 4 and f"`{name}`" in row[0])
    tables, terms, fields = (set(re.findall(r"`(\w+)`", cell)) for cell in row[1:])
    assert (tables | {"words"}, terms) == (set(plan.tables), set(plan.term_names))
    assert fields <= set(plan.streams[0].get_field_shapes())


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_and_their_anchors_resolve(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", read_prose(PAGES[page])):
        target = PAGES[page].parent / unquote(file) if file else PAGES[page]
        assert target.exists(), f"{page} links to {file}"
        assert not anchor or unquote(anchor) in extract_anchors(target), f"{page} links to {file}#{anchor}"
