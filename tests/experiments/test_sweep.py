"""Tests the cell cache and the report, using a toy experiment."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXPERIMENTS_DIRECTORY = Path(__file__).parents[2] / "experiments"

TOY_SCRIPT = """
import sys
from functools import partial
from pathlib import Path
from absl import flags
from common import Table, run_experiment, sweep
from sentjax.evaluation import Score

OFFSET = flags.DEFINE_integer("offset", None, "A setting of every cell.")
STOP = flags.DEFINE_string("stop", None, "The cell to stop in.")

def compute_cell(row, seed, offset):
    if STOP.value == f"{row}{seed}":
        sys.exit("stopped")
    value = (offset + seed + 10 * (row == "b")) / 100
    return {"accuracy": Score(value, value - 0.02, value + 0.02, 90 + seed, 100), "blank": Score()}

def build_tables(seed):
    cells = {(row, ""): partial(compute_cell, row=row, seed=seed, offset=OFFSET.value) for row in "ab"}
    return [Table("Toy", cells)]

sweep.FLAGS_DIRECTORY = Path()
run_experiment("toy", build_tables)
"""


@pytest.fixture
def run_toy(tmp_path):
    (tmp_path / "toy.py").write_text(TOY_SCRIPT)
    (tmp_path / "toy.flags").write_text("--offset=50\n")

    def run_script(*flags):
        command = [sys.executable, "toy.py", "--out=out", *flags]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(EXPERIMENTS_DIRECTORY), *sys.path])}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    return run_script


def test_interrupted_sweep_reports_complete_seeds_and_resumes(run_toy, tmp_path):
    assert "stopped" in run_toy("--stop=b2").stderr
    report = (tmp_path / "out/toy.md").read_text("utf-8")
    assert (
        "| a | 50.5 ± 0.7 |\n| b | 60.5 ± 0.7 |\n| *interval* | ± 2.0 |\n| *items* | 90–91 of 100 |" in report
    )
    assert "of 2 seeds" in report

    # Seed 2 is cached for row a, but must be excluded until row b has it too.
    assert run_toy("--report_only").stdout.strip() == report.strip()

    resumed = run_toy()
    assert [line.split(" (")[0] for line in resumed.stderr.splitlines() if "Toy" in line] == [
        "seed 2, Toy: b"
    ]
    assert "| a | 51.0 ± 1.0 |" in resumed.stdout
    records = json.loads((tmp_path / "out/toy.json").read_bytes(), parse_constant=pytest.fail)
    assert records[-1]["settings"] == {"call": "compute_cell", "row": "b", "seed": 2, "offset": 50}

    cache_miss = run_toy("--report_only", "--offset=20")
    assert cache_miss.returncode == 1
    assert "no complete table with these settings" in cache_miss.stderr
