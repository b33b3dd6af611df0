"""Times `sentjax predict` against fastText's bigram classifier, as subprocesses from CSV to CSV.

python experiments/predict_speed.py --train=train.csv --data=new.csv

Both files have the column `text`, and the first also `label`. fastText is given lower-cased words and
punctuation, or jieba's words for Chinese, and writes each text with its class and probability.
"""

import csv
import re
import sys
import tempfile
from pathlib import Path

_find_tokens = re.compile(r"\w+(?:'\w+)?|[^\w\s]").findall


def read_rows(path: str) -> list[dict[str, str]]:
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tokenize_for_fasttext(text: str, language: str) -> str:
    if language != "zh":
        return " ".join(_find_tokens(text.lower()))
    import rjieba

    return " ".join(" ".join(rjieba.cut(text)).split())


def predict_with_fasttext(model_path: str, input_path: str, output_path: str, language: str) -> None:
    import fasttext

    texts = [row["text"] for row in read_rows(input_path)]
    labels, probabilities = fasttext.load_model(model_path).predict(
        [tokenize_for_fasttext(text, language) for text in texts]
    )
    with open(output_path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            (t, x[0], p[0]) for t, x, p in zip(texts, labels, probabilities, strict=True)
        )


def compare_with_fasttext() -> None:
    import fasttext
    from absl import flags
    from harness.processes import build_python_command, measure_commands

    import sentjax

    train_flag = flags.DEFINE_string("train", None, "Labelled texts.", required=True)
    data_flag = flags.DEFINE_string("data", None, "The texts to predict.", required=True)
    repeats_flag = flags.DEFINE_integer("repeats", 3, "The number of runs; the fastest is reported.")
    flags.FLAGS(sys.argv)
    corpus = sentjax.read_corpus(train_flag.value)
    language = corpus.language.code
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        lines = (
            f"__label__{row['label']} {tokenize_for_fasttext(row['text'], language)}\n"
            for row in read_rows(str(train_flag.value))
        )
        (directory / "peer.txt").write_text("".join(lines), "utf-8")
        fasttext.train_supervised(str(directory / "peer.txt"), wordNgrams=2, verbose=0).save_model(
            str(directory / "peer")
        )
        sentjax.train(sentjax.Joint(epochs=1), corpus).vectors.save(directory / "run")
        sentjax.induce_lexicon(corpus).save(directory / "lexicon.tsv")
        io_flags = f"--data={data_flag.value}", f"--out={directory}/out.csv", "--overwrite"
        sources = {
            "run": directory / "run",
            "induced lexicon": directory / "lexicon.tsv",
            "built-in": corpus.language.lexicon_name,
        }
        commands = {
            "fastText": build_python_command(
                __file__, "peer", directory / "peer", data_flag.value, directory / "peer.csv", language
            )
        }
        commands |= {
            title: build_python_command("-m", "sentjax", "predict", source, *io_flags)
            for title, source in sources.items()
        }
        runs = [
            [measure_commands([command]) for command in commands.values()] for _ in range(repeats_flag.value)
        ]
    usages = list(map(min, zip(*runs, strict=True)))
    print("| by | seconds | against fastText | MB |\n| --- | ---: | ---: | ---: |")
    for title, usage in zip(commands, usages, strict=True):
        ratio = usages[0].seconds / usage.seconds
        print(f"| {title} | {usage.seconds:.2f} | {ratio:.1f}x | {usage.megabytes:.0f} |")


if __name__ == "__main__":
    predict_with_fasttext(*sys.argv[2:]) if sys.argv[1:2] == ["peer"] else compare_with_fasttext()
