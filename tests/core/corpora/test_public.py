import gzip
import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from balm_core import BalmError
from balm_core.corpora import public
from balm_core.corpora.corpus import Reading
from balm_core.corpora.reader import read_pairs, read_texts
from tests import corpora
from tests.core.corpora.samples import CZECH, ENGLISH, GERMAN, PAIRS, pairs, read, rows

EUROPARL = "/europarl/europarl-v10.de-en.tsv.gz"


@pytest.fixture(autouse=True)
def publisher(monkeypatch):
    """A local server in place of every publisher. `files` maps a path to the bytes it sends."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = server.files.get(self.path, b"")
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content) + server.missing))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.missing = {}, 0
    thread = threading.Thread(target=server.serve_forever, args=[0.005])
    thread.start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in public.PUBLISHERS:
        monkeypatch.setitem(public.PUBLISHERS, name, f"http://127.0.0.1:{server.server_port}/{name}")
    yield server
    server.shutdown()
    server.server_close()
    thread.join()


def packed(pattern):
    return gzip.compress(rows(pattern).encode())


def cached(home):
    return [path.name for path in home.rglob("*") if path.is_file()]


def test_a_corpus_is_downloaded_once_with_progress(publisher):
    content = publisher.files[EUROPARL] = packed("{de}\t{en}\tep-00-01-17.txt\t{n}\t\tThe President {n}\tEN")
    assert not public.is_at_hand("europarl", Reading())
    events = []
    [corpus] = read_pairs(["Europarl"], ("de", "en"), progress=lambda *event: events.append(event))
    assert (corpus.name, corpus.credit.credit, pairs(corpus)) == ("europarl", "Koehn 2005", PAIRS)
    assert ("Downloading europarl-v10.de-en.tsv.gz", len(content), len(content)) in events
    publisher.files.clear()
    assert public.is_at_hand("europarl", Reading())
    assert read_texts(["europarl"], "en")[0].sides == (ENGLISH,)
    assert read("europarl", languages=("en", "de")).sides == (ENGLISH, GERMAN)


def test_tatoeba_comes_as_an_archive_for_any_pair(publisher):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in {
            "Tatoeba.cs-en.cs": "{cs}",
            "Tatoeba.cs-en.en": "{en}",
            "Tatoeba.cs-en.xml": "<x/>",
            "README": "Hi",
        }.items():
            archive.writestr(name, rows(text))
    publisher.files["/tatoeba/cs-en.txt.zip"] = content.getvalue()
    assert read("tatoeba", languages=("cs", "en")).sides == (CZECH, ENGLISH)


def test_multi30k_must_match_its_checksums(publisher, monkeypatch, home):
    files = {code: packed(f"{{{code}}}") for code in ("de", "en")}
    publisher.files = {f"/multi30k/task1/raw/val.{code}.gz": content for code, content in files.items()}
    with pytest.raises(BalmError, match="not the expected file"):
        read("multi30k:val")
    assert cached(home) == []
    for code, content in files.items():
        monkeypatch.setitem(public.MULTI30K, f"task1/val.{code}", hashlib.sha256(content).hexdigest())
    assert pairs(read("multi30k:val")) == PAIRS


@pytest.mark.parametrize(
    ("content", "missing", "message"),
    [(packed("{de}"), 9, "cut short"), (b"<html>", 0, "not the expected file"), (b"", 0, "Not Found")],
    ids=["cut", "page", "absent"],
)
def test_a_failed_download_leaves_nothing(publisher, home, content, missing, message):
    publisher.files[EUROPARL], publisher.missing = content, missing
    with pytest.raises(BalmError, match=message):
        read("europarl")
    assert cached(home) == []


def test_a_cancelled_download_leaves_nothing(publisher, home):
    def cancel(what, done, total):
        raise KeyboardInterrupt

    publisher.files[EUROPARL] = packed("{de}\t{en}")
    with pytest.raises(KeyboardInterrupt):
        read_pairs(["europarl"], ("de", "en"), progress=cancel)
    assert cached(home) == []


def test_being_offline_is_one_sentence(publisher):
    publisher.shutdown()
    publisher.server_close()
    with pytest.raises(BalmError, match=r"Cannot download .*--data-folder\.$"):
        read("europarl")


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("multi30k", {"multi30k/task1/train.de.gz": "{de}", "multi30k/task1/train.en.gz": "{en}"}),
        ("multi30k:val", {"data/task1/raw/val.de": "{de}", "data/task1/raw/val.en": "{en}"}),
        ("tatoeba:dev", {"tatoeba/dev.de-en.tsv.gz": "{de}\t{en}"}),
        ("tatoeba", {"Tatoeba.de-en.de": "{de}", "Tatoeba.de-en.en": "{en}"}),
        ("europarl", {"train.de-en.tsv": "{de}\t{en}"}),
        ("europarl", {"europarl-v10.de-en.tsv.gz": "{de}\t{en}\t{n}"}),
    ],
)
def test_a_data_folder_takes_the_place_of_downloading(write, tmp_path, name, files):
    for file, pattern in files.items():
        write(file, rows(pattern))
    assert pairs(read(name, data_folder=str(tmp_path), columns="2,1", encoding="cp1252")) == PAIRS
    assert read_texts([name], "de", Reading(data_folder=str(tmp_path)))[0].sides == (GERMAN,)


def test_one_corpus_is_not_taken_for_another(write, tmp_path):
    write("tatoeba/train.de-en.tsv", rows("{de}\t{en}"))
    with pytest.raises(BalmError, match="does not hold europarl"):
        read("europarl", data_folder=str(tmp_path / "tatoeba"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("multi30k:dev", "the names are"),
        ("tatoeba:dev", "--data-folder"),
        ("multi30k:captions", "not translated"),
    ],
)
def test_what_a_name_cannot_give_is_explained(name, message):
    with pytest.raises(BalmError, match=message):
        read(name)


def test_the_captions_leave_out_every_translated_sentence(write, tmp_path):
    for number, text in enumerate(GERMAN, 1):
        write(f"task2/train.{number}.de", text)
    for stem, text in zip(
        public.SPLITS.values(), [GERMAN[0].upper(), GERMAN[3], "Ja.", "Nein."], strict=True
    ):
        write(f"task1/{stem}.de", text)
    [corpus] = read_texts(["multi30k:captions"], "de", Reading(data_folder=str(tmp_path)))
    assert (corpus.sides, list(corpus.lines)) == (([GERMAN[1], GERMAN[2], GERMAN[4]],), [2, 3, 5])


@corpora.needed
def test_the_pinned_checksums_are_those_of_the_real_files():
    folder = corpora.ROOT / "data" / "multi30k"
    real = {
        name: hashlib.sha256((folder / f"{name}.gz").read_bytes()).hexdigest() for name in public.MULTI30K
    }
    assert real == public.MULTI30K
    assert len(read("multi30k:val", languages=("cs", "fr"), data_folder=str(folder))) == 1014
