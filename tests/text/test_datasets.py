"""Downloads come from a server on the loopback interface, and the samples are model-written."""

import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sentjax import InputError, read_corpus
from sentjax.text import datasets
from sentjax.text.datasets import Download, dataset_path, get_dataset_file
from sentjax.text.io.readers import read_texts
from sentjax.text.tagging import POS_CLASSES

SST_MEMBERS = datasets.DOWNLOADS["sst"][0].members
TREES = {name: f"(4 (3 fine) (2 {file[:-4]}))\n(0 (1 dull) (2 film))\n" for name, file in SST_MEMBERS.items()}


def build_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def build_tar(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def read_rows(name):
    (batch,) = read_texts(name)
    labels = [None] * len(batch.texts) if batch.labels is None else batch.labels.to_list()
    return list(zip(batch.texts.to_list(), labels, strict=True))


@pytest.fixture(autouse=True)
def disable_real_downloads(monkeypatch):
    monkeypatch.setattr(datasets, "DOWNLOADS", {})


@pytest.fixture
def write_local_file(tmp_path, monkeypatch):
    """Returns a function that writes a file under SENTJAX_DATA."""
    monkeypatch.setenv("SENTJAX_DATA", str(tmp_path / "local"))

    def write_file(path, content):
        (tmp_path / "local" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "local" / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write_file


@pytest.fixture
def server(write_local_file, tmp_path, monkeypatch):
    """An HTTP server. `add_download` serves bytes as a data set's download; `requests` logs the paths."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            self.send_response(200 if self.path in server.files else 404)
            self.end_headers()
            self.wfile.write(server.files.get(self.path, b""))

        def log_message(self, *_):
            pass

    def add_download(name, file, content, members=None):
        server.files[f"/{file}"] = content
        url, digest = f"http://127.0.0.1:{server.server_port}/{file}", hashlib.sha256(content).hexdigest()
        datasets.DOWNLOADS.setdefault(name, []).append(Download(url, digest, members or {}))

    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(datasets, "get_cache_directory", lambda _: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.add_download = {}, [], add_download
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("build_archive", [build_zip, build_tar])
def test_archive_is_downloaded_once_and_its_members_are_extracted(build_archive, server):
    server.add_download("sst", "trees.bin", build_archive(TREES | {"trees/README": "other"}), SST_MEMBERS)
    with ThreadPoolExecutor(3) as pool:
        (directory,) = set(pool.map(dataset_path, ["sst"] * 3))
    assert sorted(path.name for path in directory.iterdir()) == ["dev.txt", "test.txt", "train.txt"]
    assert [read_rows(name)[0][0] for name in ("sst", "sst:dev")] == [["fine", "train"], ["fine", "dev"]]
    assert server.requests == ["/trees.bin"]


@pytest.mark.parametrize(("served", "message"), [(b"altered", "checksum"), (None, "Cannot download")])
def test_failed_download_leaves_no_directory_and_can_be_retried(served, message, server, tmp_path):
    server.add_download("weibo2018", "train.txt", "1,1,很好,真的\n".encode())
    server.add_download("weibo2018", "test.txt", "2,0,很差\n".encode())
    valid_content = server.files.pop("/test.txt")
    server.files |= {"/test.txt": served} if served else {}
    with pytest.raises(InputError, match=f"{message}.*SENTJAX_DATA"):
        dataset_path("weibo2018")
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]
    server.files["/test.txt"] = valid_content
    assert read_rows("weibo2018") + read_rows("weibo2018:test") == [("很好,真的", "1"), ("很差", "0")]


@pytest.mark.parametrize("build_archive", [build_zip, build_tar])
@pytest.mark.parametrize("member", ["../outside.txt", "trees/../../outside.txt", "..\\outside.txt", None])
def test_archive_member_with_path_traversal_is_rejected(member, build_archive, server, tmp_path):
    server.add_download(
        "sst", "trees.bin", build_archive(TREES | {member or f"{tmp_path}/outside.txt": "x"}), SST_MEMBERS
    )
    with pytest.raises(InputError, match="a path outside"):
        dataset_path("sst")
    assert not list(tmp_path.rglob("*.txt"))


def test_lookup_order_is_file_then_local_directory_then_download(
    server, write_local_file, tmp_path, monkeypatch
):
    server.add_download("sst", "trees.zip", build_zip(TREES), SST_MEMBERS)
    write_local_file("sst/train.txt.gz", gzip.compress(b"(4 (3 local) (2 copy))\n"))
    assert read_rows("sst")[0][0] == ["local", "copy"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sst").write_text("a file of that name\n")
    assert read_rows("sst") == [("a file of that name", None)]
    assert not server.requests


def test_error_messages_state_cause_and_remedy(write_local_file):
    write_local_file("brown/brown.zip", "not an archive")
    write_local_file("imdb/README", "")
    for call, message in [
        (lambda: dataset_path("conll2003"), "obtain eng.train.*SENTJAX_DATA"),
        (lambda: dataset_path("sst2"), "No data set is named 'sst2'"),
        (lambda: get_dataset_file("brown", "cats.txt"), "lacks cats.txt"),
        (lambda: read_rows("imdb"), "lacks aclImdb_v1.tar.gz"),
        (lambda: read_rows("sst:valid"), "sst:train or sst:dev or sst:test"),
        (lambda: read_rows("brown"), "not a readable zip or tar archive"),
        (lambda: read_corpus("mr", text_column="review"), "mr has no columns"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_imdb_splits_are_read_separately(write_local_file):
    names = ["train/neg/0_2", "train/pos/0_9", "test/pos/1_8", "train/unsup/5_0", "train/urls_pos"]
    write_local_file("imdb/aclImdb_v1.tar.gz", build_tar({f"aclImdb/{name}.txt": name for name in names}))
    assert read_rows("imdb") == [(names[0], "neg"), (names[1], "pos")]
    assert read_rows("imdb:test") + read_rows("imdb:unsup") == [(names[2], "pos"), (names[3], None)]


def test_reuters_yields_article_bodies(write_local_file):
    sgml = "<TITLE>UP</TITLE><BODY>Acme &lt;AC> rose\nagain.\n Reuter\n&#3;</BODY><TITLE>NO BODY</TITLE>"
    write_local_file(
        "reuters21578/reuters21578.tar.gz", build_tar({"reut2-000.sgm": sgml, "README.txt": "<BODY>x</BODY>"})
    )
    assert read_rows("reuters21578") == [("Acme <AC> rose\nagain.", None)]


def test_brown_tags_are_preserved(write_local_file):
    sentence = "\n\tThey/ppss did/dod not/* add/vb 1/2/cd a/at Grand/jj-tl Tour/nn-tl ./.\n"
    write_local_file("brown/brown.zip", build_zip({"brown/ca01": sentence, "brown/cats.txt": "ca01 news"}))
    assert read_rows("brown")[0][0][4] == "1/2"
    tags = [POS_CLASSES[tag] for tag in read_corpus("brown").tags]
    assert (tags[:4], tags[-3:]) == (["PRP", "VB", "RB", "VB"], ["other", "JJ", "NN"])


def test_wikitext_markup_is_removed(write_local_file):
    write_local_file(
        "wikitext2/valid.txt", " \n = Kites = \n \n A well @-@ known <unk> flew 1 @,@ 200 m . \n"
    )
    write_local_file("wikitext2/test.txt", " = = Use = = \n It fell . \n")
    assert read_rows("wikitext2") == [("A well-known  flew 1,200 m .", None), ("It fell .", None)]


@pytest.mark.parametrize(
    ("name", "text_count"),
    {
        "sst": 8544,
        "sst:test": 2210,
        "mr": 10662,
        "reuters21578": 19043,
        "brown": 57340,
        "weibo2018": 10000,
        "waimai_10k": 11987,
    }.items(),
)
def test_real_corpora_have_expected_text_counts(name, text_count, data):
    assert sum(len(batch.texts) for batch in read_texts(name)) == text_count
