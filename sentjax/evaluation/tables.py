"""Tables that compare several sets of vectors on several benchmarks."""

from collections.abc import Callable, Mapping

from sentjax.evaluation.coverage import restrict_to_shared_words
from sentjax.evaluation.scores import Score
from sentjax.utils.errors import InputError
from sentjax.utils.formatting import format_text_table
from sentjax.utils.html import build_html_table
from sentjax.vectors import Vectors, as_vectors

BenchmarkFunction = Callable[[Vectors], Score | dict[str, Score]]


class ScoreTable(dict[str, dict[str, Score]]):
    """`table[test_title][vectors_name]` is a `Score`. It renders as text, or as HTML in a notebook."""

    def __str__(self) -> str:
        return "\n".join(format_text_table(self._format_rows()))

    def _repr_html_(self) -> str:
        header, *rows = self._format_rows()
        return build_html_table(header, rows)

    @property
    def names(self) -> list[str]:
        return list(next(iter(self.values()), ()))

    def _format_rows(self) -> list[list[str]]:
        rows = [["x 100 (95% interval)", *self.names, "used/total", "left out", "repeats"]]
        for title, scores in self.items():
            first_score = scores[self.names[0]]  # all sets have one vocabulary, so the same coverage
            formatted_values = [score.formatted_value for score in scores.values()]
            coverage = (
                f"{first_score.used:,}/{first_score.total:,}",
                f"{first_score.left_out:,}",
                f"{first_score.repeats:,}",
            )
            rows.append([title, *formatted_values, *coverage])
        return rows if any(row[-1] != "0" for row in rows[1:]) else [row[:-1] for row in rows]


def compare(vector_sets: Mapping[str, Vectors], tests: Mapping[str, BenchmarkFunction]) -> ScoreTable:
    """Score several sets of vectors on their shared words, excluding items that any was trained on.

    Args:
      vector_sets: the vectors, by name.
      tests: functions of vectors, such as `similarity`, by title. A function that returns a dict of scores
        produces one row per score.
    """
    if not (isinstance(vector_sets, Mapping) and isinstance(tests, Mapping)):
        raise InputError(
            '`vector_sets` and `tests` must be dicts by name: compare({"run": v}, {"ws353": similarity})'
        )
    restricted_sets = restrict_to_shared_words(list(map(as_vectors, vector_sets.values())))
    return run_benchmarks(dict(zip(vector_sets, restricted_sets, strict=True)), tests)


def run_benchmarks(vector_sets: Mapping[str, Vectors], tests: Mapping[str, BenchmarkFunction]) -> ScoreTable:
    """Like `compare`, for `vector_sets` that `restrict_to_shared_words` has already restricted."""
    table = ScoreTable()
    for title, test in tests.items():
        for name, vectors in vector_sets.items():
            result = test(vectors)
            for metric, score in ({"": result} if isinstance(result, Score) else result).items():
                table.setdefault(f"{title} {metric.replace('_', ' ')}".strip(), {})[name] = score
    return table
