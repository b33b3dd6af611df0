"""The notebooks run from top to bottom, on a CPU and at a small size."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support import NEGATIVE_WORDS, POSITIVE_WORDS

import sentjax

NOTEBOOKS_DIRECTORY = Path(__file__).parent.parent / "colab"


def find_tagged_cell(notebook, tag):
    (cell,) = (cell for cell in notebook.cells if tag in cell.metadata.get("tags", []))
    return cell


def run_notebook(name, directory, **settings):
    """Executes a notebook with `settings` overriding its parameters cell, and returns its text output."""
    notebook = nbformat.read(NOTEBOOKS_DIRECTORY / f"{name}.ipynb", as_version=4)
    find_tagged_cell(notebook, "parameters").source += "".join(
        f"\n{key} = {value!r}" for key, value in settings.items()
    )
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": directory}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)


@pytest.fixture(autouse=True)
def isolated_cpu_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("JAX_PLATFORMS", "cpu")
    for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "jupyter"))


def test_notebooks_have_no_outputs_and_identical_install_cells():
    notebooks = [nbformat.read(path, as_version=4) for path in NOTEBOOKS_DIRECTORY.glob("*.ipynb")]
    for notebook in notebooks:
        nbformat.validate(notebook)
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert len({find_tagged_cell(notebook, "install").source for notebook in notebooks}) == 1


def test_quick_start_finds_sentiment_words(reviews_csv, tmp_path):
    output = run_notebook("quick_start", tmp_path, DATA=str(reviews_csv), DIM=10)
    assert output.partition("\npositive: ")[2].split()[0] in POSITIVE_WORDS
    assert output.partition("\nnegative: ")[2].split()[0] in NEGATIVE_WORDS
    assert next(iter(sentjax.read_lexicon(tmp_path / "lexicon.tsv"))) in POSITIVE_WORDS
    assert "Joint" in (tmp_path / "report.html").read_text("utf-8")
    assert sentjax.load(tmp_path / "vectors").words == sentjax.load(tmp_path / "vectors.txt").words


def test_gradient_checks_pass(tmp_path):
    output = run_notebook("gradient_checks", tmp_path, DIM=4, WINDOW=1, REVIEWS=10)
    assert ") passed" in output
    assert all(f"{name}, words" in output for name in ("PSWV", "ECBOW", "BESWE"))


def test_new_model_runs_on_the_fused_engine(tmp_path):
    assert "on the engine fused" in run_notebook("new_model", tmp_path, DIM=8, EPOCHS=2, REVIEWS=50)


def test_accelerator_notebook_resumes_on_second_run(tmp_path):
    settings = {"REVIEWS": 20, "DIM": 10, "EPOCHS": 2, "CHECKPOINT_SECONDS": 0}
    assert "Resuming" not in run_notebook("accelerators", tmp_path, **settings)
    expected_fingerprint = sentjax.load(tmp_path / "run" / "vectors").fingerprint
    assert "Resuming" in run_notebook("accelerators", tmp_path, **settings)
    assert sentjax.load(tmp_path / "run" / "vectors").fingerprint == expected_fingerprint
