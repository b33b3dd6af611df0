from sentjax import read_corpus
from sentjax.report.examples import find_examples


def test_examples_omit_email_addresses_and_long_numbers(tmp_path):
    texts = [
        "An awful stay: write to ann.lee@example.com",
        "Awful, so call ５５５-０１２-３４５６ or 4111 1111 1111 1111",
    ]
    path = tmp_path / "texts.txt"
    path.write_text("\n".join(texts), "utf-8")
    examples = find_examples(["awful"], path, read_corpus(path))["awful"]
    quoted = {" ".join("".join(example[:3]).split()) for example in examples}
    assert quoted == {"An awful stay: write to", "Awful, so call or"}


def test_only_a_window_of_a_long_text_is_processed(tmp_path, monkeypatch):
    processed = []
    monkeypatch.setattr(
        "sentjax.report.examples.redact_for_display", lambda text: processed.append(text) or text
    )
    path = tmp_path / "texts.txt"
    path.write_text("one short text\n" + "café au lait " * 5000 + "was Awful " + "and cold " * 5000, "utf-8")
    (example,) = find_examples(["awful"], path, read_corpus(path))["awful"]
    assert (example.before[-9:], example.word, example.after[:9]) == ("lait was ", "Awful", " and cold")
    assert max(map(len, processed)) <= 2000
