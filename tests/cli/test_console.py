import logging
import warnings

import pytest

from sentjax import Vectors
from sentjax.cli import main
from sentjax.cli.console import configure_console
from sentjax.cli.flag_parsing import rewrite_parameters_as_flags


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("raise `dim`, or pass `dim=3`", "raise --dim, or pass --dim=3"),
        ("pass `resume=True`, `resume=False` or `text='none'`", "pass --resume, --noresume or --text=none"),
        ("the words' `dim` isn't the file's `dim`", "the words' --dim isn't the file's --dim"),
        ("the label 'a `dim` film' is odd: see `text`", "the label 'a `dim` film' is odd: see --text"),
        ("""the label "it's `dim`" is odd""", """the label "it's `dim`" is odd"""),
        ("use `GloVe()`", "use --model=glove"),
        ("cannot read `mine`.csv", "cannot read `mine`.csv"),
    ],
)
def test_parameters_become_flags_and_quoted_text_is_unchanged(message, expected):
    assert rewrite_parameters_as_flags(message, ["dim", "model", "resume", "text"]) == expected


def test_only_the_sentjax_log_is_printed(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr("sys.warnoptions", [])
    with warnings.catch_warnings(record=True, action="always") as caught_warnings, configure_console(["dim"]):
        warnings.warn("third-party warning", stacklevel=1)
        logging.getLogger("other").warning("third-party warning")
        logging.getLogger("sentjax.training").info("see `dim`")
    assert (capsys.readouterr().err, caught_warnings) == ("see --dim\n", [])


def test_log_has_no_installation_paths_and_no_duplicate_lines(reviews_csv, tmp_path, capsys):
    assert main(["analyze", f"--data={reviews_csv}"]) == 0
    assert "site-packages" not in capsys.readouterr().err
    Vectors(["good", "bad"], [[1, 0], [0, 1]], polarities=[1, -1]).save(tmp_path / "run")
    assert main(["report", f"{tmp_path}/run", f"--data={reviews_csv}", f"--out={tmp_path}/page.html"]) == 0
    lines = capsys.readouterr().err.splitlines()
    assert len(set(lines)) == len(lines) > 0
