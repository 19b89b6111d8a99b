"""Finding the data sets that the project may not contain: in BIOINFO_DATA, or by download."""

import bz2
import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable
from hashlib import sha256
from http import HTTPStatus
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

import requests
from platformdirs import user_cache_dir
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3.util import Retry

from bioinfo.core._disk import write_whole
from bioinfo.core._messages import DataError

TIMEOUT_SECONDS = 60  # Of silence, not in all. GitHub builds an archive when it is asked for one.
CONNECT_SECONDS = 10  # A firewall may drop a call without refusing it.
CHUNK_BYTES = 2**16  # Small enough that the bar moves on a slow line.
RETRY = Retry(
    total=4,
    connect=0,  # With no network at all, waiting does not help.
    other=0,  # Nor does it with a proxy that refuses, or a bad certificate.
    backoff_factor=1,  # Pauses of 0, 2, 4 and 8 seconds, unless the host sends Retry-After.
    retry_after_max=300,  # A longer pause would look like a hang.
    status_forcelist=[429, 500, 502, 503, 504],  # Too many requests, and faults that may pass.
    raise_on_status=False,  # Hand back the last answer, so that the error can give its status.
)

Contents = Iterable[tuple[str, bytes]]  # Each file's path in its set, and what it holds.


class Source(NamedTuple):
    """Where a data set is downloaded from.

    Attributes
    ----------
    url : str
        The address of a folder of files, or of an archive that has one top folder.
    folder_in_archive : str or None
        For a zip archive, the set's folder within the top one.
    pattern : str or None
        For a tar archive, the paths to keep. They are checked together by one digest, since a
        list of them would name people.
    is_bzipped : bool
        For a folder of files, whether the host has each one packed, with ".bz2" after its name.
    """

    url: str
    folder_in_archive: str | None = None
    pattern: str | None = None
    is_bzipped: bool = False


# Each GitHub address names a commit, so that its files cannot change. GitHub limits the rate of
# requests, so a set of many files comes as one archive.
SOURCES = {
    "aberdeen": Source(
        "https://github.com/Sun-jn1/superResolution/archive/"
        "90a0ecf2cef044ced330798ab2b6a392517e909b.zip",
        folder_in_archive="data",
    ),
    "yale_b": Source(
        "https://github.com/Uranium2/recognition/archive/"
        "55008b5f2ab707eb7ae4464daa727d30b858d488.zip",
        folder_in_archive="CroppedYale",
    ),
    "muct_facenet": Source(
        "https://raw.githubusercontent.com/zengsn/muct-cropped/"
        "ba26cacc7268ffba1efea84c86e7a86e9ce0dd6c/FaceNet-20170512-110547/"
    ),
    "keystroke": Source("https://www.cs.cmu.edu/~keystroke/"),
    # The address that scikit-learn pins for the original photographs.
    "lfw": Source("https://ndownloader.figshare.com/files/5976018", pattern="lfw/*/*_000[1-4].jpg"),
    # Davis King trained these weights, on other people than LFW's, and put them in the public domain.
    "dlib": Source(
        "https://github.com/davisking/dlib-models/raw/41b158a24d569c8f12151a407fd1cee99fcf3d8b/",
        is_bzipped=True,
    ),
}


def checksums(name: str) -> dict[str, str]:
    """Give the checksums of a data set.

    Parameters
    ----------
    name : str
        A key of `SOURCES`.

    Returns
    -------
    dict
        The SHA-256 of each file, by its path in the set's folder. A set that is chosen by a
        pattern has one entry, for all of its files.
    """
    listing = (files("bioinfo.data") / "outside.sha256").read_text()
    return {path: digest for digest, path in re.findall(rf"(?m)^(\w+) +{name}/(.+)$", listing)}


def is_present(name: str) -> bool:
    """Say whether a data set is on this computer.

    Parameters
    ----------
    name : str
        A key of `SOURCES`, or a file that is made from a set, as `locate` takes it.

    Returns
    -------
    bool
        Whether it can be read without the network.
    """
    place = locate(name)
    if name in SOURCES and place == _in_cache(name):
        return not _missing_or_changed(name, _on_disk(place, name))
    return place.exists()


def fetch(name: str) -> Path:
    """Find a data set in BIOINFO_DATA, or else download it, and check every file.

    Parameters
    ----------
    name : str
        A key of `SOURCES`.

    Returns
    -------
    Path
        The set's folder.

    Raises
    ------
    DataError
        If a download fails, or a file is not the one that the book used. It is both an OSError and
        a ValueError. A copy in BIOINFO_DATA is never changed.
    """
    folder = locate(name)
    if faulty := _missing_or_changed(name, _on_disk(folder, name)):
        if folder != _in_cache(name):
            raise DataError(
                f"{folder / faulty[0]} is missing or is not the file that the book used.",
                f"Restore it ({len(faulty)} in all), or unset BIOINFO_DATA and run `make data`.",
            )
        _fill(folder, name)
    return folder


def files_of(folder: Path, name: str) -> dict[str, Path]:
    """List the files of a data set.

    Parameters
    ----------
    folder : Path
        The set's folder. A tar archive's top folder may be within it, or be this folder itself.
    name : str
        A key of `SOURCES`.

    Returns
    -------
    dict
        Where each file is, by its path in the set, in the same order on every system.
    """
    if pattern := SOURCES[name].pattern:
        folder = folder if (folder / name).is_dir() else folder.parent
        paths = [path.relative_to(folder).as_posix() for path in folder.glob(pattern)]
    else:
        paths = list(checksums(name))
    return {path: folder / path for path in sorted(paths)}


def locate(name: str) -> Path:
    """Say where a data set belongs, or a file that the reader makes from one.

    Parameters
    ----------
    name : str
        The set, as in "lfw", or the set and the file, as in "lfw/network.npy".

    Returns
    -------
    Path
        Its place in BIOINFO_DATA if it is there, and otherwise its place in the cache.
    """
    if setting := os.environ.get("BIOINFO_DATA"):
        root = Path(setting).expanduser()
        if not root.is_dir():
            raise DataError(f"BIOINFO_DATA, {setting!r}, is no folder.", "Give its full path.")
        if (root / name).exists():
            return root / name
    return _in_cache(name)


def _in_cache(name: str) -> Path:
    return Path(user_cache_dir("biometric-information"), name)


def _on_disk(folder: Path, name: str) -> Contents:
    return ((path, at.read_bytes()) for path, at in files_of(folder, name).items() if at.is_file())


def _missing_or_changed(name: str, contents: Contents) -> list[str]:
    """The entries of `checksums` that these files do not match."""
    found = {path: sha256(content).hexdigest() for path, content in contents}
    if pattern := SOURCES[name].pattern:  # Its digest is of the listing that `sha256sum` prints.
        listing = "".join(f"{found[path]}  {path}\n" for path in sorted(found))
        found = {pattern: sha256(listing.encode()).hexdigest()}
    return [entry for entry, digest in checksums(name).items() if found.get(entry) != digest]


def _fill(folder: Path, name: str) -> None:
    """Download a set, and write its files only once they have all been checked."""
    source = SOURCES[name]
    way_out = (
        f"Run `make data SETS={name}` to try again. Or fetch the set in a browser, unpack it as a "
        f"folder {name!r}, and name that folder's parent in BIOINFO_DATA."
    )
    try:
        contents = list(_downloaded(source, name))
        # An archive's own bytes may change from day to day, so only its files are checked.
        if faulty := _missing_or_changed(name, contents):
            raise ValueError(f"{faulty[0]} is missing, or its SHA-256 differs from the book's")
        for path, content in contents:  # The check vouches for the paths too, so they are safe.
            write_whole(folder / path, content)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error) as error:
        raise DataError(f"{source.url} is not a whole archive.", way_out) from error
    except (OSError, ValueError) as error:
        raise DataError(f"Could not get {name!r} from {source.url}: {error}.", way_out) from error


def _downloaded(source: Source, name: str) -> Contents:
    """The files of a set that its host has."""
    if source.pattern:
        with tarfile.open(fileobj=io.BytesIO(download(source.url, name))) as tar:
            chosen = (member for member in tar if PurePosixPath(member.name).match(source.pattern))
            yield from ((m.name, file.read()) for m in chosen if (file := tar.extractfile(m)))
    elif source.folder_in_archive:
        wanted = {f"{source.folder_in_archive}/{path}": path for path in checksums(name)}
        with zipfile.ZipFile(io.BytesIO(download(source.url, name))) as archive:
            for member in archive.namelist():
                # The top folder is named after the repository, which its owner may rename.
                if path := wanted.get(member.partition("/")[2]):
                    yield path, archive.read(member)
    else:
        for path in checksums(name):
            content = download(source.url + quote(path) + ".bz2" * source.is_bzipped, name)
            yield path, bz2.decompress(content) if source.is_bzipped else content


def download(url: str, label: str) -> bytes:
    """Read the whole of an address, under a bar named `label`. A failure raises OSError."""
    session, body = requests.Session(), io.BytesIO()
    for scheme in "http://", "https://":
        session.mount(scheme, HTTPAdapter(max_retries=RETRY))
    try:
        answer = session.get(url, stream=True, timeout=(CONNECT_SECONDS, TIMEOUT_SECONDS))
        if answer.status_code != HTTPStatus.OK:  # figshare can answer 202, with an empty body.
            raise OSError(f"the host sent no file, only HTTP {answer.status_code} {answer.reason}")
        size = answer.raw.length_remaining
        # disable=None draws the bar only on a terminal, which keeps it out of stored notebooks.
        bar = tqdm.wrapattr(body, "write", size, desc=label, leave=False, disable=None)
        with session, bar as counted:
            for chunk in answer.iter_content(CHUNK_BYTES):
                counted.write(chunk)
    except requests.RequestException as error:
        # requests wraps the cause in urllib3's "Max retries exceeded", which says nothing.
        cause = getattr(error.args[0], "reason", error)
        raise OSError(f"no answer, or only part of one ({cause})") from error
    return body.getvalue()
