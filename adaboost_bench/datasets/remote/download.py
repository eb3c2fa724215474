"""Find a named file in the data folder or the cache, or else download it; always checked."""

import hashlib
import logging
import os
import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from adaboost_bench.datasets.limits import require_file_size
from adaboost_bench.datasets.readers.archives import extract
from adaboost_bench.datasets.remote.catalog import RemoteFile
from adaboost_bench.errors import InputError

if TYPE_CHECKING:
    from rich.progress import Progress

TIMEOUT_SECONDS = 15.0
ATTEMPTS = 3
PAUSE_SECONDS = 0.5

logger = logging.getLogger(__name__)


class DownloadError(Exception):
    """A transfer failed in a way that another attempt may mend. The message is the reason."""


def cache_folder() -> Path:
    """Where downloads and finished folds are kept. It may not exist yet."""
    from platformdirs import user_cache_path

    moved = os.environ.get("ADABOOST_BENCH_CACHE")
    return Path(moved).expanduser() if moved else user_cache_path("adaboost-bench", appauthor=False)


def download_folder() -> Path:
    return cache_folder() / "downloads"


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def locate(remote: RemoteFile) -> Path:
    """Return a copy of the file that has the right SHA-256."""
    cached = download_folder() / remote.name
    folder = os.environ.get("ADABOOST_BENCH_DATA")
    copies = sorted(Path(folder).expanduser().rglob(remote.name)) if folder else []

    def is_intact(path: Path) -> bool:
        return os.access(path, os.R_OK) and path.is_file() and sha256_of(path) == remote.sha256

    for path in (*copies, cached):
        if is_intact(path):
            return path
        if os.access(path, os.F_OK):
            logger.warning("%s is not used: its SHA-256 checksum is not the published one.", path)
    try:
        fill_cache(cached, partial(_download, remote), is_intact)
    except DownloadError as error:
        inside = f" (unpack {', then '.join(remote.members)})" if remote.members else ""
        raise InputError(
            f"No copy of {remote.name} with the right SHA-256 checksum is here, and the download "
            f"failed: {error}.\nGet it from {remote.url}{inside}\nand put it in {cached.parent} "
            "or in the folder that ADABOOST_BENCH_DATA names."
        ) from error
    return cached


def fill_cache(path: Path, write: Callable[[Path], None], is_ready: Callable[[Path], bool]) -> None:
    """Have `write` make the file, with retries, so that it appears whole or not at all.

    Of several processes that want the file at once, one fetches it and the others wait.
    """
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".lock"), TemporaryDirectory(dir=path.parent) as scratch:
            if not is_ready(path):
                draft = Path(scratch, path.name)
                _with_retries(partial(write, draft))
                draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot save {path.name} in {path.parent}: {error.strerror}. "
            "Set ADABOOST_BENCH_CACHE to a folder that can take it."
        ) from error


def _with_retries(transfer: Callable[[], None]) -> None:
    for attempt in range(1, ATTEMPTS):
        try:
            return transfer()
        except DownloadError:
            time.sleep(PAUSE_SECONDS * attempt)
    return transfer()


def _download(remote: RemoteFile, destination: Path) -> None:
    received = destination.with_name("archive") if remote.members else destination
    _transfer(remote, received)
    if remote.members:
        try:
            extract(received, remote.members, destination)
        except (BadZipFile, KeyError, EOFError, zlib.error) as error:
            raise DownloadError("what arrived is not the expected archive") from error
    if sha256_of(destination) != remote.sha256:
        raise DownloadError("what arrived has another checksum")


def _transfer(remote: RemoteFile, destination: Path) -> None:
    import pooch
    import requests
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    columns = (f"Downloading {remote.name}", BarColumn(), DownloadColumn())
    try:
        with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
            bar = _Bar(progress, remote.name)
            fetch = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=TIMEOUT_SECONDS)
            fetch(remote.url, str(destination), None)
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", "an error")
        raise DownloadError(f"the server answered {status}") from error
    except requests.Timeout as error:
        raise DownloadError(f"no answer in {TIMEOUT_SECONDS:g} seconds") from error
    except requests.RequestException as error:
        raise DownloadError("the connection could not be made or was cut") from error


class _Bar:
    """The progress bar that pooch expects, drawn by rich. It also holds the size limit."""

    def __init__(self, progress: "Progress", name: str) -> None:
        self.progress, self.name = progress, name
        self.task = progress.add_task(name, total=None)
        self.total = self.received = 0

    def update(self, n_bytes: int) -> None:
        self.received += n_bytes
        require_file_size(max(self.total, self.received), f"The download of {self.name}")
        done = min(self.received, self.total or self.received)
        self.progress.update(self.task, completed=done, total=self.total or None)

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.progress.refresh()
