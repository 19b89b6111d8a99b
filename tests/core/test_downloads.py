"""Downloads, from a host on loopback that can be told to misbehave."""

import bz2
import hashlib
import io
import socket
import sys
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest

from bioinfo.core import downloads
from bioinfo.datasets.__main__ import main

FILES = {"one.txt": b"1" * 100, "sub/a+b.txt": b"2" * 100}
MEMBERS = {f"toy-abc/data/{path}": content for path, content in FILES.items()}
ATTEMPTS = downloads.RETRY.total + 1
SHORT_TIMEOUT_SECONDS = 0.3

either_set = pytest.mark.parametrize("name", ["loose", "packed"])


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def files_in(folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files`, after spending one of `server.faults` on each request."""

    def do_GET(self):
        host = self.server
        host.requests.append(self.path)
        body = host.files.get(unquote(self.path[1:]))
        fault = host.faults.pop(0) if host.faults else None
        if fault == "silence":
            host.closing.wait()
        elif isinstance(fault, int) or body is None:
            self.begin(fault or 404, 0)
        else:
            self.begin(200, len(body))
            self.wfile.write(body[: len(body) // 2] if fault else body)
            if fault == "stall":
                host.closing.wait()

    def begin(self, status, length):
        self.send_response(status)
        self.send_header("Content-Length", length)
        if status == 429:
            self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def host(tmp_path, monkeypatch):
    """The same files as the sets "loose" and "packed", with an empty cache. No pause is taken."""
    host = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    host.files = {**FILES, "toy.zip": zipped(MEMBERS)}
    host.requests, host.faults, host.pauses = [], [], []
    host.retry_after, host.closing = 7, threading.Event()
    threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()

    url = f"http://127.0.0.1:{host.server_port}/"
    sources = {"loose": downloads.Source(url), "packed": downloads.Source(url + "toy.zip", "data")}
    digests = {path: hashlib.sha256(content).hexdigest() for path, content in FILES.items()}
    monkeypatch.setattr(downloads, "SOURCES", sources)
    monkeypatch.setattr(downloads, "checksums", lambda name: digests)
    monkeypatch.setattr(downloads, "user_cache_dir", lambda name: tmp_path / "cache")
    monkeypatch.setattr(time, "sleep", host.pauses.append)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("BIOINFO_DATA", raising=False)
    yield host
    host.closing.set()
    host.shutdown()
    host.server_close()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", SHORT_TIMEOUT_SECONDS)


# The cache


@pytest.mark.parametrize(("name", "requests"), [("loose", 2), ("packed", 1)])
def test_downloads_once(host, name, requests):
    assert not downloads.is_present(name)
    assert not host.requests
    for _ in range(2):
        assert files_in(downloads.fetch(name)) == FILES
    assert len(host.requests) == requests
    assert downloads.is_present(name)


@pytest.mark.parametrize(("name", "requests"), [("loose", 2), ("packed", 1)])
def test_a_damaged_cache_is_mended(host, name, requests):
    (downloads.fetch(name) / "one.txt").write_bytes(b"?")
    host.requests.clear()
    assert not downloads.is_present(name)
    assert files_in(downloads.fetch(name)) == FILES
    assert len(host.requests) == requests


@either_set
def test_a_wrong_checksum_is_refused(host, name, tmp_path):
    host.files |= {"one.txt": b"?", "toy.zip": zipped({**MEMBERS, "toy-abc/data/one.txt": b"?"})}
    with pytest.raises(ValueError, match=r"one\.txt.*SHA-256.*BIOINFO_DATA"):
        downloads.fetch(name)
    assert files_in(tmp_path) == {}


def test_a_full_disk_leaves_no_part_of_a_file(host, tmp_path, monkeypatch):
    def write_half(path, content):
        path.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(OSError, match="No space"):
        downloads.fetch("packed")
    assert files_in(tmp_path) == {}


def test_packed_files_are_checked_and_kept_unpacked(host):
    downloads.SOURCES["loose"] = downloads.Source(downloads.SOURCES["loose"].url, is_bzipped=True)
    host.files = {"one.txt.bz2": b"<html>"}
    with pytest.raises(OSError, match="make data"):
        downloads.fetch("loose")
    host.files = {f"{path}.bz2": bz2.compress(content) for path, content in FILES.items()}
    assert files_in(downloads.fetch("loose")) == FILES


# Archives


def test_only_the_listed_members_are_taken(host, tmp_path):
    others = ["toy-abc/data/extra.txt", "toy-abc/old/data/one.txt", "toy-abc/data/../../out.txt"]
    host.files["toy.zip"] = zipped(MEMBERS | dict.fromkeys(others, b"?"))
    downloads.fetch("packed")
    assert set(files_in(tmp_path)) == {f"cache/packed/{path}" for path in FILES}


def test_the_top_folder_may_have_any_name(host):
    host.files["toy.zip"] = zipped({f"renamed/data/{path}": FILES[path] for path in FILES})
    assert files_in(downloads.fetch("packed")) == FILES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<html>Sign in</html>", "not a whole archive"),
        (zipped(MEMBERS)[:-30], "not a whole archive"),
        (zipped({}), r"one\.txt is missing"),
    ],
    ids=["a page", "short", "empty"],
)
def test_a_bad_archive_says_what_to_do(host, content, message):
    host.files["toy.zip"] = content
    with pytest.raises(OSError, match=f"{message}.*BIOINFO_DATA"):
        downloads.fetch("packed")


# A host that misbehaves


@pytest.mark.parametrize(("asked", "pause"), [(7, 7), (3600, downloads.RETRY.retry_after_max)])
def test_the_pause_is_what_the_host_asks_for(host, asked, pause):
    host.faults, host.retry_after = [429, 429], asked
    assert files_in(downloads.fetch("packed")) == FILES
    assert host.pauses == [pause, pause]


def test_pauses_grow_if_the_host_names_none(host):
    host.faults = [503] * 4
    downloads.fetch("packed")
    assert host.pauses == [2, 4, 8]


@either_set
@pytest.mark.parametrize("fault", [429, 502, "silence"])
def test_a_passing_fault_is_survived(host, impatient, name, fault):
    host.faults = [fault]
    assert files_in(downloads.fetch(name)) == FILES


@pytest.mark.parametrize(
    ("fault", "message", "requests"),
    [
        (202, "the host sent no file, only HTTP 202", 1),
        (404, ".*HTTP 404 Not Found", 1),
        (429, ".*HTTP 429 Too Many Requests", ATTEMPTS),
        ("silence", "no answer.*timed out", ATTEMPTS),
        ("stall", ".*only part of one.*timed out", 1),
        ("cut", ".*only part of one", 1),
    ],
)
def test_a_lasting_fault_is_named(host, impatient, tmp_path, fault, message, requests):
    host.faults = [fault] * 100
    with pytest.raises(OSError, match=rf"/: {message}.*make data.*browser.*BIOINFO_DATA"):
        downloads.fetch("loose")
    assert len(host.requests) == requests
    assert files_in(tmp_path) == {}


def test_with_no_network_a_notebook_stops_at_once_with_two_lines(host):
    with socket.socket() as deaf:  # It holds a port, and refuses every call.
        deaf.bind(("127.0.0.1", 0))
        downloads.SOURCES["loose"] = downloads.Source(f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        try:
            downloads.fetch("loose")
        except OSError as error:
            what, way_out = error._render_traceback_()
    assert "no answer" in what
    assert "make data" in way_out
    assert not host.pauses


# The reader's own copy


def test_the_readers_folder_comes_first_and_is_never_changed(host, tmp_path, monkeypatch):
    own = tmp_path / "own/loose"
    (own / "sub").mkdir(parents=True)
    for path, content in FILES.items():
        (own / path).write_bytes(content)
    monkeypatch.setenv("BIOINFO_DATA", str(own.parent))
    assert downloads.fetch("loose") == own
    (own / "one.txt").write_bytes(b"?")
    with pytest.raises(ValueError, match=r"one\.txt"):
        downloads.fetch("loose")
    assert (own / "one.txt").read_bytes() == b"?"
    assert not host.requests


def test_a_mistyped_folder_is_an_error(host, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOINFO_DATA", str(tmp_path / "nowhere"))
    with pytest.raises(ValueError, match="no folder"):
        downloads.fetch("loose")


# The command


@pytest.mark.parametrize(("chosen", "names"), [([], ["loose", "packed"]), (["packed"], ["packed"])])
def test_the_command_fetches_the_chosen_sets(host, tmp_path, capsys, chosen, names):
    assert main(chosen) == 0
    lines = "".join(f"{name}: {tmp_path / 'cache' / name}\n" for name in names)
    assert capsys.readouterr() == (lines, "")
    assert list(filter(downloads.is_present, downloads.SOURCES)) == names


def test_an_unknown_set_is_refused_before_any_download(host, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["loose", "yale"])
    assert "no data set 'yale'. Choose from loose, packed." in capsys.readouterr().err
    assert not host.requests


def test_a_set_that_fails_does_not_stop_the_others(host, capsys):
    host.faults = [403]
    assert main([]) == 1
    assert "HTTP 403" in capsys.readouterr().err
    assert downloads.is_present("packed")


def test_a_terminal_shows_one_bar_on_one_line(host, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    downloads.fetch("loose")
    shown = capsys.readouterr().err
    assert "loose:" in shown
    assert "/100" in shown
    assert "\n" not in shown
