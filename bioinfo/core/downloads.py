"""Finding the data sets that the project may not contain: in BIOINFO_DATA, or by download."""

import bz2
import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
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
BODY_ATTEMPTS = 3  # RETRY ends with the headers, so it misses a body that stalls or is cut off.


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
    """List the files of a data set.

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
        A key of `SOURCES`, or a name that `made_file` takes.

    Returns
    -------
    bool
        Whether it can be read without the network.
    """
    if name not in SOURCES:
        return made_file(name).is_file()
    return bool(_own_copy(name)) or not _missing_or_changed(_cache_folder(name), name)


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
    folder = _own_copy(name) or _cache_folder(name)
    if faulty := _missing_or_changed(folder, name):
        if _own_copy(name):
            raise DataError(
                f"{folder / faulty[0]} is missing or is not the file that the book used.",
                f"Restore it ({len(faulty)} in all), or unset BIOINFO_DATA and run `make data`.",
            )
        _fill(folder, name, faulty)
    return folder


def chosen_files(folder: Path, name: str) -> list[Path]:
    """List the files of a data set that is chosen by a pattern.

    Parameters
    ----------
    folder : Path
        The set's folder.
    name : str
        A key of `SOURCES`.

    Returns
    -------
    list of Path
        In the same order on every system.
    """
    return sorted(_top(folder, name).glob(str(SOURCES[name].pattern)), key=Path.as_posix)


def made_file(name: str) -> Path:
    """Find a file that the reader makes from a data set.

    Parameters
    ----------
    name : str
        The set and the file, as in "lfw/network.npy".

    Returns
    -------
    Path
        The file in BIOINFO_DATA if there is one, and otherwise its place in the cache.
    """
    data_set, _, path = name.partition("/")
    own_copy = _own_copy(data_set)
    return own_copy / path if own_copy and (own_copy / path).is_file() else _cache_folder(name)


def _own_copy(name: str) -> Path | None:
    """The set's folder within BIOINFO_DATA, if it has one."""
    setting = os.environ.get("BIOINFO_DATA")
    if not setting:
        return None
    root = Path(setting).expanduser()
    if not root.is_dir():
        raise DataError(f"BIOINFO_DATA is {setting!r}, which is no folder.", "Give its full path.")
    return root / name if (root / name).is_dir() else None


def _cache_folder(name: str) -> Path:
    return Path(user_cache_dir("biometric-information")) / name


def _top(folder: Path, name: str) -> Path:
    """Where a set's paths start. An archive's top folder may be within `folder`, or be `folder`."""
    return folder.parent if SOURCES[name].pattern and not (folder / name).is_dir() else folder


def _missing_or_changed(folder: Path, name: str) -> list[str]:
    """The entries of `checksums` that the files in `folder` do not match."""

    def on_disk(entry: str) -> Iterator[tuple[str, bytes]]:
        paths = chosen_files(folder, name) if SOURCES[name].pattern else [folder / entry]
        return ((p.relative_to(top).as_posix(), p.read_bytes()) for p in paths if p.is_file())

    digests, top = checksums(name), _top(folder, name)
    return [entry for entry in digests if _digest(entry, on_disk(entry)) != digests[entry]]


def _digest(entry: str, contents: Iterable[tuple[str, bytes]]) -> str:
    """A file's own digest, or for a pattern that of its files' listing as `sha256sum` prints it."""
    digests = {path: sha256(content).hexdigest() for path, content in contents}
    listing = "".join(f"{digests[path]}  {path}\n" for path in sorted(digests))
    return digests[entry] if list(digests) == [entry] else sha256(listing.encode()).hexdigest()


def _fill(folder: Path, name: str, entries: list[str]) -> None:
    """Download these entries of `checksums`, and write each only once it has been checked."""
    source, digests = SOURCES[name], checksums(name)
    way_out = (
        f"Run `make data SETS={name}` to try again. Or fetch the set in a browser, unpack it as a "
        f"folder {name!r}, and name that folder's parent in BIOINFO_DATA."
    )
    try:
        # An archive's own bytes may change from day to day, so only its files are checked.
        for entry, contents in zip(entries, _downloaded(source, name, entries)):
            if _digest(entry, contents.items()) != digests[entry]:
                raise ValueError(f"{entry} is not what the book used, as its SHA-256 differs")
            # A pattern's digest vouches for its paths too, so they are safe to write to.
            for path, content in contents.items():
                write_whole(folder / path, content)
    except KeyError as absent:
        raise DataError(f"{source.url} lacks the file {absent}.", way_out) from None
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error) as error:
        raise DataError(f"{source.url} is not a whole archive.", way_out) from error
    except (OSError, ValueError) as error:
        raise DataError(f"Could not get {name!r} from {source.url}: {error}.", way_out) from error


def _downloaded(source: Source, name: str, entries: list[str]) -> Iterator[dict[str, bytes]]:
    """For each entry in turn, what its files hold, by path."""
    if source.pattern:
        with tarfile.open(fileobj=io.BytesIO(download(source.url, name))) as tar:
            chosen = (member for member in tar if PurePosixPath(member.name).match(source.pattern))
            yield {m.name: file.read() for m in chosen if (file := tar.extractfile(m))}
    elif source.folder_in_archive:
        with zipfile.ZipFile(io.BytesIO(download(source.url, name))) as archive:
            # The top folder is named after the repository, which its owner may rename. No name in
            # the archive is used as a path.
            members = {member.partition("/")[2]: member for member in archive.namelist()}
            for path in entries:
                yield {path: archive.read(members[f"{source.folder_in_archive}/{path}"])}
    else:
        for path in entries:
            content = download(source.url + quote(path) + ".bz2" * source.is_bzipped, name)
            yield {path: bz2.decompress(content) if source.is_bzipped else content}


def download(url: str, label: str) -> bytes:
    """Read the whole of an address, under a bar named `label`. A failure raises OSError."""
    session = requests.Session()
    for scheme in "http://", "https://":
        session.mount(scheme, HTTPAdapter(max_retries=RETRY))
    for _ in range(BODY_ATTEMPTS):
        try:
            response = session.get(url, stream=True, timeout=(CONNECT_SECONDS, TIMEOUT_SECONDS))
        except requests.RequestException as error:
            # requests wraps the cause in urllib3's "Max retries exceeded", which says nothing.
            raise OSError(f"no answer ({getattr(error.args[0], 'reason', error)})") from error
        if response.status_code != HTTPStatus.OK:  # figshare can answer 202, with an empty body.
            raise OSError(
                f"the host sent no file, only HTTP {response.status_code} {response.reason}"
            )
        body, length = io.BytesIO(), response.raw.length_remaining
        # disable=None draws the bar only on a terminal, which keeps it out of stored notebooks.
        bar = tqdm.wrapattr(body, "write", length, desc=label, leave=False, disable=None)
        with session, bar as counted, suppress(requests.RequestException):
            for chunk in response.iter_content(CHUNK_BYTES):
                counted.write(chunk)
            return body.getvalue()
    raise OSError(f"the transfer broke off {BODY_ATTEMPTS} times")
