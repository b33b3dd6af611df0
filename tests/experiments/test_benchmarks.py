"""The benchmark scripts run and print the documented output. Timings are not asserted."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from support import start_python, wait_for_exit

import sentjax
from sentjax.cli import COMMANDS

EXPERIMENTS_DIRECTORY = Path(__file__).parents[2] / "experiments"


def run_script(script, *flags):
    return wait_for_exit(start_python(EXPERIMENTS_DIRECTORY / script, *flags))[0]


def test_benchmark_compares_sentjax_with_gensim(data, gensim_python):
    stdout = run_script(
        "benchmark.py", "--data=sst", "--held_out=sst:dev", "--work=ecbow", "--seeds=1", "--dim=10"
    )
    probe_accuracies = dict(re.findall(r"ecbow +(\w+) .*seconds.*megabytes.*probe +([\d.]+).*scws", stdout))
    assert float(probe_accuracies["sentjax"]) > float(probe_accuracies["gensim"]) > 45


def test_scaling_reports_both_sizes_and_the_large_vocabulary(reviews_csv):
    stdout = run_script("scaling.py", f"--data={reviews_csv}", "--times=2", "--words=500", "--model=cbow")
    assert len(re.findall(r"^\| cbow.* \d+ \|$", stdout, re.MULTILINE)) == 3


def test_quality_compares_each_model_with_sentiment_off(reviews_csv, data):
    stdout = run_script("quality.py", f"--data={reviews_csv}", "--seeds=1")
    assert re.findall(r"^(\w+) +probe [\d.]+ -> [\d.]+", stdout, re.MULTILINE) == ["pswv", "ecbow", "beswe"]


def test_joint_ablation_reports_each_variant_and_fasttext(data, tmp_path):
    corpus = sentjax.read_corpus("sst")
    noise = np.random.default_rng(0).normal(size=(len(corpus.words), 10))
    sentjax.Vectors(corpus.words, noise).export(tmp_path / "peer.txt")
    flags = "--data=sst", "--held_out=sst:dev", "--seeds=1", "--epochs=3", f"--fasttext={tmp_path}/peer.txt"
    matches = re.findall(r"^(.+?) +ws353 .* probe ([\d.]+)", run_script("joint.py", *flags), re.MULTILINE)
    probe_accuracies = {name: float(probe) for name, probe in matches}
    assert len(probe_accuracies) == 10
    assert probe_accuracies["no lexicon"] > probe_accuracies["neither"] + 3
    assert probe_accuracies["fastText, afterwards"] > probe_accuracies["fastText"] + 10


def test_accelerator_check_runs_translated_to_python_312_without_polars(corpus, tmp_path):
    corpus.save(tmp_path)
    script = f"""
import runpy, sys
sys.path.insert(0, {str(EXPERIMENTS_DIRECTORY)!r})
from harness.python312 import TranslatingFinder
class BlockingFinder:
    def find_spec(name, *_):
        if name in ("polars", "chardet", "rjieba", "opencc", "HanTa"):
            raise ModuleNotFoundError(name)
sys.meta_path[:0] = TranslatingFinder, BlockingFinder
sys.argv[1:] = ["--data={tmp_path}", "--models=ecbow"]
runpy.run_path({str(EXPERIMENTS_DIRECTORY / "accelerator.py")!r}, run_name="__main__")
"""
    assert "against" in wait_for_exit(start_python("-c", script))[0]


def test_throughput_bound_is_lower_for_joint_than_for_cbow(reviews_csv):
    stdout = run_script("bounds.py", f"--data={reviews_csv}", "--models=cbow,joint")
    cbow_bound, joint_bound = (
        int(x.replace(",", "")) for x in re.findall(r"([\d,]+) \|$", stdout, re.MULTILINE)
    )
    assert cbow_bound > joint_bound > 0


@pytest.mark.skipif(
    len(getattr(os, "sched_getaffinity", lambda _: [])(0)) < 2, reason="needs 2 cores, on Linux"
)
def test_engines_reports_two_host_speedup(reviews_csv):
    stdout = run_script(
        "engines.py", f"--data={reviews_csv}", "--models=cbow", "--against=host", "--items=1000"
    )
    assert re.search(r"cbow: two hosts .* ratio \d", stdout)


def test_summary_table_omits_rows_with_unconfigured_peers(reviews_csv, gensim_python):
    stdout = run_script("benchmark.py", f"--small={reviews_csv}", "--rows=train-small,glove")
    assert re.findall(r"^\| `(\w+)` .* gensim .* [\d.]+ \|$", stdout, re.MULTILINE) == ["train"]
    assert "glove" not in stdout.lower()


def test_commands_times_each_subcommand_and_its_python_call(reviews_csv):
    stdout = run_script("commands.py", f"--data={reviews_csv}")
    timed_commands = re.findall(r"^\| `(\w+)` \| [\d.]+ / [\d.]+ \|$", stdout, re.MULTILINE)
    assert set(timed_commands) == set(COMMANDS) - {"demo", "tag"}
