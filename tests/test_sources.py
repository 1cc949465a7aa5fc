import hashlib
import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from lab import Lab

from knnlab.data import download, generated, local, published
from knnlab.data.catalogue import SOURCES
from knnlab.errors import InputError
from knnlab.steps import download as download_step

WINE = b"1,14.2,1.7\n2,12.3,0.9\n"


@pytest.fixture
def server():
    """Answers each request with the next of `replies`: bytes, a status, or 'cut' mid-file."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = httpd.replies.pop(0)
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Length", len(reply) if isinstance(reply, bytes) else 1000)
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else WINE)

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        httpd.url = f"http://127.0.0.1:{httpd.server_port}/wine.data"
        yield httpd
        httpd.shutdown()


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNNLAB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSE_SECONDS", 0)
    (tmp_path / "pinned").write_bytes(WINE)
    fingerprint = published.read("wine", tmp_path / "pinned").fingerprint()
    pinned = replace(
        SOURCES["wine"], sha256=hashlib.sha256(WINE).hexdigest(), fingerprint=fingerprint
    )
    monkeypatch.setitem(SOURCES, "wine", pinned)

    def run(*replies, max_megabytes=1):
        server.replies, output = list(replies), tmp_path / "wine.data"
        download_step.run([], [output], "wine", server.url, "wine", "data", None, max_megabytes)
        return output.read_bytes()

    return run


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


def test_a_download_past_the_limit_is_refused_once(fetch):
    with pytest.raises(InputError, match="max_megabytes"):
        fetch(WINE * 100, max_megabytes=0.001)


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


def test_a_corrupted_download_fails_the_run_but_not_the_other_jobs(server, tmp_path):
    lab, server.replies = Lab.copied(tmp_path / "lab"), [WINE] * 3
    config = f"datasets: {{wine: {{url: '{server.url}'}}, other: {{source: generated_ratings}}}}"
    (lab.folder / "mirror.yaml").write_text(config + "\nonly: [pop, svm]\ndemo: {only: [pop, svm]}")
    wine, other = "results/work/data/wine/table.npz", "results/work/data/other/preferences.npz"
    output = lab.run(f"snakemake {wine} {other} --cores 1 --configfile mirror.yaml", succeeds=False)
    assert f"wine could not be downloaded from {server.url}" in output
    assert "Traceback" not in output
    assert [(lab.folder / name).exists() for name in (wine, "data/wine.data", other)] == [
        False,
        False,
        True,
    ]
