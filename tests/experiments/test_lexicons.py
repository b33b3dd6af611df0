from pathlib import Path

from support import start_python, wait_for_exit

SCRIPT = Path(__file__).parents[2] / "experiments" / "lexicons.py"


def test_induced_signs_agree_with_a_general_lexicon(data):
    stdout, _ = wait_for_exit(
        start_python(SCRIPT, "--data=waimai_10k", "--texts=2000", "--references=hownet")
    )
    rows = {
        cells[1]: cells[2:] for line in stdout.splitlines() if (cells := line.replace(" ", "").split("|"))[1:]
    }
    precision, _, auc = map(float, rows["combined"][0].split("/"))
    assert min(precision, auc, float(rows["combined"][1])) > 75
    assert int(rows["-2"][1].rstrip("%")) > 20 + int(rows["3"][1].rstrip("%"))
    assert all(85 <= int(coverage.strip(" %")) <= 100 for coverage in stdout.split()[-6:-3:2])
