from xml.etree import ElementTree

from sentjax import Vectors
from sentjax.evaluation import Score, compare
from sentjax.training.loop import Result

VECTORS = Vectors(["<b>", "a&b", "so"], [[1], [2], [3]], polarities=[2, -1, 0], metadata={"model": "<Mine>"})


def parse_html_rows(displayable):
    tables = ElementTree.fromstring(f"<div>{displayable._repr_html_()}</div>")
    return {row[0].text: [cell.text for cell in row[1:]] for row in tables.iter("tr")}


def test_vectors_html_lists_polar_words_escaped():
    table = parse_html_rows(VECTORS)
    assert (table["model"], table["most positive"], table["most negative"]) == (["<Mine>"], ["<b>"], ["a&b"])
    assert "most positive" not in parse_html_rows(VECTORS.replace(polarities=None))


def test_result_html_lists_losses():
    table = parse_html_rows(Result(VECTORS, {"context": [8, 2, 1], "flat": [0.5]}, {}, "xla"))
    assert (table["context"], table["flat"], table["words"]) == (
        ["8", "1", "█▂▁"],
        ["0.5", "0.5", "▁"],
        ["3"],
    )


def test_score_table_html_compares_on_shared_words():
    vector_sets = {"<a>": VECTORS, "b": Vectors(["so", "x"], [[1], [1]])}
    table = compare(
        vector_sets, {"size": lambda vectors: {"of_it": Score(0.5, 0.4, 0.6, len(vectors), 3, 2)}}
    )
    assert parse_html_rows(table) == {
        "x 100 (95% interval)": ["<a>", "b", "used/total", "left out"],
        "size of it": ["50.0 (40.0 to 60.0)", "50.0 (40.0 to 60.0)", "1/3", "2"],
    }
    assert table["size of it"]["b"]._repr_html_().endswith("on 1/3; 2 left out as trained on")
