import hashlib
import io
import json
import shutil
import ssl
import subprocess
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import numpy as np
import pooch.core
import pytest

from knnlab.core.errors import InputError
from knnlab.data import generated, store
from knnlab.data.sources import download as fetching
from knnlab.data.sources import local, published, published_splits
from knnlab.data.sources.catalogue import SOURCES
from knnlab.workflow.steps import download, prepare

WINE = b"1,14.2,1.7\n2,12.3,0.9\n"


@pytest.fixture
def server():
    """Answers each request with the next of `replies`: bytes, a status, or 'cut' mid-file."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = httpd.replies.pop(0)
            httpd.asked.append(self.path)
            if isinstance(reply, dict):  # of headers, with which it is busy
                self.send_response(429)
                self.send_header(*next(iter(reply.items())))
                return self.end_headers()
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Length", len(reply) if isinstance(reply, bytes) else 1000)
            self.end_headers()
            return self.wfile.write(reply if isinstance(reply, bytes) else WINE)

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        httpd.asked = []
        httpd.url = f"http://127.0.0.1:{httpd.server_port}/wine.data"
        yield httpd
        httpd.shutdown()


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNNLAB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=lambda seconds: None))
    (tmp_path / "pinned").write_bytes(WINE)
    fingerprint = published.read("wine", tmp_path / "pinned").fingerprint()
    pinned = replace(
        SOURCES["wine"], sha256=hashlib.sha256(WINE).hexdigest(), fingerprint=fingerprint
    )
    monkeypatch.setitem(SOURCES, "wine", pinned)

    def run(*replies, **settings):
        server.replies, folder = list(replies), Path(mkdtemp(dir=tmp_path), "files")
        settings = {"kind": "table", "source": "wine", "url": server.url} | settings
        download.run(files=folder, dataset="wine", settings=settings)
        return b"".join(path.read_bytes() for path in sorted(folder.glob("*/*")))

    return run


def prepare_in(folder, **settings):
    paths = {name: folder / name for name in ("names", "record")}
    download.run(files=folder / "raw", dataset="x", settings=settings)
    prepare.run(
        downloads=folder / "raw", prepared=folder / "x.npz", **paths, dataset="x", settings=settings
    )
    return store.load(folder / "x.npz"), json.loads(paths["record"].read_text())


def test_a_download_is_retried_and_kept(fetch, tmp_path):
    assert fetch(503, "cut", WINE) == WINE
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["wine.data"]
    assert fetch() == WINE


def test_other_bytes_with_the_same_content_are_accepted(fetch):
    reordered = b"2,12.30,0.9\r\n1,14.2,1.7\r\n"
    assert fetch(reordered) == reordered


@pytest.mark.parametrize("reply", [404, "cut", b"<html>", WINE.replace(b"14.2", b"14.3")])
def test_a_failed_or_corrupted_download_leaves_nothing_and_says_what_to_do(
    fetch, server, tmp_path, reply
):
    with pytest.raises(InputError) as error:
        fetch(*[reply] * 3)
    assert all(part in str(error.value) for part in (server.url, "data/wine.data", "skip=[wine]"))
    assert not list((tmp_path / "data").iterdir())


def test_a_download_past_the_limit_is_refused_once(fetch, server):
    with pytest.raises(InputError, match="max_megabytes"):
        fetch(WINE * 100, max_megabytes=0.001)
    assert len(server.asked) == 1


def test_local_copies_come_first_and_a_bad_one_is_left_alone(fetch, tmp_path, monkeypatch):
    for folder in ("shared", "data"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("KNNLAB_DATA", str(tmp_path / "shared"))
    (tmp_path / "shared/wine.data").write_bytes(WINE)
    assert fetch() == WINE
    (tmp_path / "data/wine.data").write_text("1,2,3\n")
    with pytest.raises(InputError, match=r"data/wine\.data is refused"):
        fetch()
    assert (tmp_path / "data/wine.data").read_text() == "1,2,3\n"


def test_an_address_is_not_replaced_by_a_local_file_of_the_same_name(fetch, server, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/wine.data").write_bytes(b"another,file\n")
    assert fetch(WINE, source=None) == WINE
    assert fetch(source=None) == WINE
    same = hashlib.sha256(b"another,file\n").hexdigest()
    assert fetch(source=None, url=f"{server.url}?2", sha256=same) == b"another,file\n"


@pytest.mark.parametrize("page", [b"\n<!DOCTYPE html><p>Sign in</p>", b"<HTML>Busy</HTML>", b""])
def test_an_error_page_from_an_unpinned_address_is_not_kept(fetch, page):
    with pytest.raises(InputError, match=r"web page|empty"):
        fetch(*[page] * 3, source=None)
    assert fetch(WINE, source=None) == WINE


def test_an_unreadable_download_says_where_it_is_kept(fetch, server, tmp_path):
    server.replies = [b"Too many requests"]
    with pytest.raises(InputError, match=r"data/\w+/wine.data: remove that to download it again"):
        prepare_in(tmp_path, url=server.url)


def test_the_pinned_sha256_is_enough(fetch, tmp_path, monkeypatch):
    monkeypatch.setitem(SOURCES, "wine", replace(SOURCES["wine"], fingerprint="0" * 64))
    assert published.load("wine", "pinned").y.tolist() == ["1", "2"]
    (tmp_path / "pinned").write_bytes(WINE.rstrip())
    with pytest.raises(InputError, match="not that of the published wine"):
        published.load("wine", "pinned")


def test_coat_is_pinned_by_the_publishers_sha256():
    assert SOURCES["coat"].sha256.startswith("6073d0b515ed1f6e")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_refused_certificate_names_url_and_the_local_file(fetch, tmp_path):
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=127.0.0.1 -keyout key -out cert"
    subprocess.run(make.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as httpd:
        httpd.socket = context.wrap_socket(httpd.socket, server_side=True)
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        with pytest.raises(InputError, match=r"(?s)may have lapsed.*`url:`.*data/wine\.data"):
            fetch(url=f"https://127.0.0.1:{httpd.server_port}/wine.data")
        httpd.shutdown()


def test_a_published_split_is_pinned_by_its_pairs(fetch, server, tmp_path, monkeypatch):
    for part, pairs in ("train.txt", [[0, 5], [1, 6]]), ("test.txt", [[0, 6]]):
        pin = published_splits.pairs_fingerprint(np.array(pairs))
        monkeypatch.setitem(published_splits.PAIRS, f"gowalla/{part}", pin)
    mirror = {"source": "gowalla", "url": server.url.removesuffix("wine.data") + "mirror/"}
    server.replies = [b"1 6\n0 5 5\n", *[b"0 7\n"] * 3]
    with pytest.raises(InputError, match=r"not that of the published gowalla/test\.txt"):
        prepare_in(tmp_path / "1", **mirror)
    server.replies = [b"0 6\n"]
    data, record = prepare_in(tmp_path / "2", **mirror)
    assert (data.folds[0].train.toarray().tolist(), record["warnings"]) == ([[1, 0], [0, 1]], [])
    assert server.asked[0] == "/mirror/train.txt"
    (tmp_path / "data/gowalla/train.txt").write_text("0 5\n1 5\n")  # pinned by a reconstruction
    assert "other user–item pairs" in prepare_in(tmp_path / "3", **mirror)[1]["warnings"][0]


def test_the_ten_core_of_movielens_is_as_published(real_file, tmp_path):
    core = {"min_per_user": 10, "min_per_item": 10}
    data, _ = prepare_in(tmp_path, source="movielens", path=str(real_file("ml-1m.zip")), **core)
    assert (data.likes.shape, data.likes.nnz) == ((5949, 2810), 571_531)


def test_movielens_100k_has_times(real_file, tmp_path):
    data, _ = prepare_in(tmp_path, source="movielens_100k", path=str(real_file("ml-100k.zip")))
    assert (data.likes.shape, data.events.time.shape) == ((943, 1682), (100_000,))
    assert data.events.time[data.events.pairs() == 0] == 874965758  # user 1, Toy Story


@pytest.mark.parametrize(
    ("source", "file"), [("movielens", "ml-1m.zip"), ("movielens_100k", "ml-100k.zip")]
)
def test_movielens_comes_with_titles_and_genres(real_file, tmp_path, source, file):
    data, _ = prepare_in(tmp_path, source=source, path=str(real_file(file)))
    films = data.item_table.frame.set_index("title")
    assert len(films) == data.likes.shape[1] and data.item_table.is_tag.sum() == 18
    assert films.loc["Toy Story (1995)"].tolist() == ["1", "Animation|Children's|Comedy"]
    assert films.genres["Chinatown (1974)"] == "Film-Noir|Mystery|Thriller"


def test_movielens_without_its_films_is_refused_with_the_name_of_their_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "ml.zip", "w") as archive:
        archive.writestr("u.data", "1\t10\t4\t97\n")
    with pytest.raises(InputError, match=r"u\.item"):
        published.read("movielens_100k", tmp_path / "ml.zip")


@pytest.mark.parametrize(
    ("source", "shape", "classes", "missing"),
    [
        ("glass", (214, 9), 6, 0),
        ("ecoli", (336, 7), 8, 0),
        ("breast_cancer_wisconsin", (699, 9), 2, 16),
        ("sonar", (208, 60), 2, 0),
        ("sklearn_iris", (150, 4), 3, 0),
        ("sklearn_breast_cancer", (569, 30), 2, 0),
        ("sklearn_digits", (1797, 64), 10, 0),
    ],
)
def test_tables_come_without_their_ids(request, tmp_path, source, shape, classes, missing):
    name = SOURCES[source].url.rpartition("/")[2]
    path = str(request.getfixturevalue("real_file")(name)) if name else None
    data, _ = prepare_in(tmp_path, source=source, path=path)
    assert (data.X.shape, len(set(data.y)), np.isnan(data.X).sum()) == (shape, classes, missing)


def test_all_of_bbc_news(real_file, tmp_path):
    path = str(real_file("bbc-fulltext.zip"))
    data, _ = prepare_in(tmp_path, source="bbc", path=path, stop_words="sklearn")
    assert (data.X.shape[0], len(set(data.y))) == (2225, 5)


def test_movielens_depends_on_neither_row_order_nor_timestamps(tmp_path):
    prints = set()
    for rows in (
        "2::10::5::0\n2::9::1::0\n1::10::4::0\n",
        "1::10::4::97\n2::9::1::98\n2::10::5::99\n",
    ):
        with zipfile.ZipFile(tmp_path / "ml.zip", "w") as archive:
            archive.writestr("ml-1m/ratings.dat", rows)
            archive.writestr("ml-1m/movies.dat", "9::Misérables::Drama\n".encode("latin-1"))
        data = published.read("movielens", tmp_path / "ml.zip")
        prints.add(data.fingerprint())
    assert (len(prints), data.items, data.names) == (1, ["9", "10"], {"9": "Misérables"})
    assert data.events.time.tolist() == [97, 98, 99]


def test_yahoo_is_read_from_a_generated_archive_or_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNNLAB_DATA", raising=False)
    (tmp_path / "data/unpacked").mkdir(parents=True)
    assert local.find_yahoo() is None
    data = generated.ratings(30, 40, 10, tested=10)
    with tarfile.open("Webscope_R3.tgz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("./README.txt"), io.BytesIO())
        for part, entries in ("train", data.train), ("test", data.test):
            path = tmp_path / "data/unpacked" / local.YAHOO_FILES.format(part)
            path.write_text(
                "".join(f"{u + 1}\t{i + 1}\t{r:g}\n" for u, i, r in zip(*entries, strict=True))
            )
            archive.add(path, f"./{path.name}")
    from_folder = published.load("yahoo", local.find_yahoo())
    (tmp_path / "Webscope_R3.tgz").rename("data/Webscope_R3.tgz")
    assert local.find_yahoo().suffix == ".tgz"
    assert published.load("yahoo", local.find_yahoo()).fingerprint() == from_folder.fingerprint()
    assert from_folder.test.rating.tolist() == data.test.rating.tolist()


def test_a_download_waits_as_long_as_the_server_asks(fetch, server, monkeypatch):
    waited = []
    monkeypatch.setattr(fetching, "time", SimpleNamespace(sleep=waited.append))
    with pytest.raises(InputError, match="tried again in 60 minutes"):
        fetch({"Retry-After": "3600"}, WINE)
    assert (waited, len(server.asked)) == ([], 1)
    assert fetch({"Retry-After": "7"}, WINE) == WINE and waited == [7]


def test_a_git_lfs_pointer_is_never_kept(fetch, tmp_path):
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    with pytest.raises(InputError, match="Git LFS pointer"):
        fetch(pointer, pointer, pointer, source=None)
    assert [path for path in (tmp_path / "data").rglob("*") if path.is_file()] == []
