"""The corpus, and therefore the vectors, must not depend on the file format or the locale."""

import gzip
import json
import math
import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import start_python, wait_for_exit

import sentjax
from sentjax import Corpus, read_corpus

FRAGMENTS = [
    "fine",
    "didn’t",
    "café",
    "很好",
    "NA",
    "null",
    "1",
    "=1+1",
    " ",
    " ",
    *',;|\t"\n\x85\xa0\u2028\u3000',
]
TEXTS = st.lists(
    st.lists(st.sampled_from(FRAGMENTS), max_size=8).map(lambda fragments: "so " + "".join(fragments)),
    min_size=2,
)


def make_labels(texts):
    return [("pos", "neg", "")[index % 3] for index in range(len(texts))]


def make_csv_writer(separator, **options):
    return lambda table, path: table.write_csv(path, separator=separator, **options)


def write_fasttext(table, path):
    lines = (f"__label__{label} " * bool(label) + text.replace("\n", " ") for text, label in table.rows())
    path.write_bytes("\n".join(lines).encode())


WRITERS = {
    "a.csv": make_csv_writer(","),
    "excel.csv": make_csv_writer(";", include_bom=True, line_terminator="\r\n"),
    "quoted.txt": make_csv_writer("|", quote_style="always"),
    # A quoted cell with a tab on each of its lines is indistinguishable from rows with unmatched quotes.
    "a.tsv": lambda table, path: make_csv_writer("\t")(
        table.select(pl.all().str.replace_all("\t", " ")), path
    ),
    "a.jsonl": lambda table, path: table.write_ndjson(path),
    "a.json": lambda table, path: path.write_text(json.dumps(table.to_dicts(), indent=1)),
    "a.parquet": lambda table, path: table.write_parquet(path),
    "fasttext.txt": write_fasttext,
}


@pytest.mark.parametrize("name", WRITERS)
@given(texts=TEXTS, is_gzipped=st.booleans(), form=st.sampled_from(["NFC", "NFD"]))
def test_table_formats_round_trip(tmp_path_factory, name, texts, is_gzipped, form):
    path, labels = tmp_path_factory.getbasetemp() / name, make_labels(texts)
    saved = [unicodedata.normalize(form, text) for text in texts]
    WRITERS[name](pl.DataFrame({"Review": saved, "LABEL": labels}), path)
    if is_gzipped:
        path.write_bytes(gzip.compress(path.read_bytes()))
    assert read_corpus(path).fingerprint == Corpus.from_texts(texts, labels).fingerprint


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@given(
    st.lists(st.lists(st.sampled_from(["a", "#", "(", ")", "1/2", "8\xa01", "好"]), min_size=1), min_size=1)
)
def test_treebank_formats_round_trip(tmp_path_factory, compress, texts):
    escapes = str.maketrans({"(": "-LRB-", ")": "-RRB-", "/": "\\/"})
    trees = "".join(f"(S {' '.join(f'(NN {word.translate(escapes)})' for word in text)})\n" for text in texts)
    format_row = "{}\t{}\t_\tNOUN\t_\t_\t0\tdep\t_\t_\n".format
    conllu = "".join("".join(format_row(*word) for word in enumerate(text, 1)) + "\n" for text in texts)
    expected = Corpus.from_texts(texts, tokenizer="whitespace").fingerprint
    for content in (trees, conllu):
        (path := tmp_path_factory.getbasetemp() / "treebank").write_bytes(compress(content.encode()))
        assert read_corpus(path, tokenizer="whitespace").fingerprint == expected


@given(texts=TEXTS)
def test_prepared_corpus_round_trips(tmp_path_factory, texts):
    corpus, directory = (
        Corpus.from_texts(texts, make_labels(texts)),
        tmp_path_factory.getbasetemp() / "prepared",
    )
    corpus.save(directory, overwrite=True, tags=False)
    loaded = read_corpus(directory)
    assert (loaded.fingerprint, loaded.options) == (corpus.fingerprint, corpus.options)


def test_windows_encoded_chinese_loads_in_c_locale(tmp_path):
    texts = ["这家餐厅的味道很好　送餐 也很快", "等了两个小时，  饭菜都凉了"]
    table = f"评论,评价等级\r\n{texts[0]},好评\r\n{texts[1]},差评\r\n"
    (tmp_path / "评论.csv").write_bytes(table.encode("gb18030"))
    (tmp_path / "向量.txt").write_bytes("很好 1 0\r\n不错 1 1\r\n".encode("utf-8-sig"))
    for command in (
        ["prepare", f"--data={tmp_path}/评论.csv", f"--out={tmp_path}/out", "--notags"],
        ["neighbors", tmp_path / "向量.txt", "很好"],
    ):
        stdout, _ = wait_for_exit(start_python("-m", "sentjax", *command, LANG="C", LC_ALL="C"))
    assert stdout.split() == ["很好", "0.707", "不错"]
    corpus = read_corpus(tmp_path / "out")
    assert corpus.fingerprint == Corpus.from_texts(texts, ["好评", "差评"]).fingerprint
    assert all(word.strip() for word in corpus.words)


ECBOW_SETTINGS = {"dim": 4, "window": 2, "epochs": 4, "min_count": 1, "subsample": 0, "optimizer": "adagrad"}


def test_neutral_and_unlabelled_texts_train_only_the_context_loss():
    def train_vectors(last_label):
        corpus = Corpus.from_texts(
            ["so good", "so bad", "a plain film", "no rating here"], [5, 1, 3, last_label]
        )
        return [
            sentjax.train(sentjax.ECBOW(**ECBOW_SETTINGS, learning_rate=rate), corpus, threads=1).vectors
            for rate in (1e-12, 0.2)
        ]

    (untrained, unlabelled), (_, neutral) = train_vectors(None), train_vectors(3)
    assert unlabelled.fingerprint == neutral.fingerprint
    assert all(np.abs(neutral[word] - untrained[word]).max() > 0.01 for word in ("plain", "rating"))


def test_epoch_loss_is_a_mean_in_long_runs():
    """With a negligible `learning_rate` each text's loss stays log(2). A sum would grow or saturate."""
    corpus = Corpus.from_texts(["so good", "so bad"] * 50, [5, 1] * 50)
    model = sentjax.ECBOW(**ECBOW_SETTINGS | {"epochs": 300}, learning_rate=1e-12)
    history = sentjax.train(model, corpus, threads=1).history
    assert history["sentiment"] == pytest.approx([math.log(2)] * 300, rel=0.05)
