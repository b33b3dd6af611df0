from pathlib import Path

import pytest
from support import start_python, wait_for_exit

SCRIPT = Path(__file__).parents[2] / "experiments" / "dynamic_lexicon.py"


def test_labeller_detects_held_out_words_in_real_reviews(data):
    pytest.importorskip("spacy")
    pytest.importorskip("zh_core_web_sm")
    flags = "--data=waimai_10k", f"--seeds={data / 'ntusd'}", "--texts=3000", "--steps=80", "--runs=1"
    stdout, _ = wait_for_exit(start_python(SCRIPT, *flags, "--noablate"))
    rows = [line.split("|")[1:-1] for line in stdout.splitlines()[2:4]]
    assert [row[0].strip() for row in rows] == ["all four features", "logistic regression on the vector"]
    assert all(float(polarity) > 70 and float(detection) > 60 for _, polarity, detection, *_ in rows)
