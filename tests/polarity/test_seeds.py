import logging

import numpy as np
import pytest
from support import create_small_model, generate_reviews

import sentjax
from sentjax import Corpus, InputError, Lexicon
from sentjax.polarity.counts import ClassCounts
from sentjax.polarity.seeds import MatchedSeeds, choose_seeds, match_seeds

ENGLISH = Corpus.from_texts(*generate_reviews(50))
CHINESE = Corpus.from_texts(["味道 很 好 good", "服务 太 差 bad"] * 5, [1, 0] * 5)
GERMAN = Corpus.from_texts(
    ["das ist ein sehr gutes Buch und super", "das ist nicht gut und ein fail, die Enttäuschung"] * 5,
    [1, 0] * 5,
)


def test_choose_seeds_accepts_names_paths_lists_mappings_and_none(tmp_path):
    (tmp_path / "mine.tsv").write_text("word\tscore\nzesty\t1\nsoggy\t-1\n")
    assert choose_seeds(None, ENGLISH) == sentjax.read_lexicon("vader")
    assert choose_seeds(None, CHINESE) == sentjax.read_lexicon("chinese")
    assert not any(choose_seeds(none, ENGLISH) for none in ("none", "None", ["none"], {}))
    assert choose_seeds(tmp_path / "mine.tsv", ENGLISH) == choose_seeds({"zesty": 1, "soggy": -1}, ENGLISH)
    assert {"zesty", "good"} < set(choose_seeds(["vader", tmp_path / "mine.tsv"], ENGLISH))


def test_seed_matching_ignores_case_width_and_script():
    seeds = Lexicon({"Good": 1, "干净": 0.5, "髒": -0.5, "film": 0.05, "dire": -1, "plot": 0})
    matched = match_seeds(seeds, ["ｇｏｏｄ", "乾淨", "脏", "film", "plot"])
    assert matched.scores.tolist() == [1, 0.5, -0.5, 0.05, 0]
    assert (matched.signs.tolist(), matched.absent) == ([1, 1, -1, 0, 0], {"dire": -1})


@pytest.mark.parametrize(("corpus", "name"), [(CHINESE, "vader"), (ENGLISH, "chinese"), (GERMAN, "vader")])
def test_lexicon_in_another_language_is_rejected_by_models_and_induction(corpus, name):
    for model in (
        create_small_model("joint", lexicon=name),
        create_small_model("pswv", lexicon=name, pos=False),
    ):
        with pytest.raises(InputError, match="`lexicon` is not in its language"):
            model.plan(corpus, 0)
    for method in "combined", "sopmi":
        with pytest.raises(InputError, match="`seeds` is not in its language"):
            sentjax.induce_lexicon(corpus, method=method, seeds=name)


def test_language_without_built_in_seeds_logs_that_and_accepts_user_seeds(caplog):
    with caplog.at_level(logging.INFO, "sentjax"):
        assert "seed_axis" not in create_small_model("joint").plan(GERMAN, 0).tables
    assert "no seeds are built in" in caplog.text
    assert (
        "seed_axis"
        in create_small_model("joint", lexicon={"super": 1, "gutes": 1, "Enttäuschung": -1})
        .plan(GERMAN, 0)
        .tables
    )


def test_a_run_logs_one_line_about_its_seeds(caplog):
    with caplog.at_level(logging.INFO, "sentjax"):
        create_small_model("joint", lexicon="vader").plan(ENGLISH, 0)
    (line,) = (line for line in caplog.messages if "positive" in line or "vader" in line)
    assert line.startswith("Seeds in the texts")


def test_overturning_a_seed_needs_significant_log_odds_proportional_to_its_score():
    # The first word represents the rest of the corpus.
    class_counts = ClassCounts(np.array([1e5, 400, 400, 4, 9000]), np.array([1e5, 100, 100, 0, 11000]))
    seeds = MatchedSeeds(np.array([0, -0.5, -1, -0.5, 0.5]), {})
    assert seeds.drop_overturned(class_counts).scores.tolist() == [0, 0, -1, -0.5, 0.5]
