"""Write files so that they are either whole or as they were."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from adaboost_bench.errors import InputError


def require_not_input(output: Path, inputs: Iterable[str | os.PathLike[str] | None]) -> None:
    """Refuse to write over a file that the same command reads, by whatever name."""
    for source in filter(None, inputs):
        with suppress(OSError):  # One of the two does not exist.
            if output.samefile(source):
                raise InputError(f"{output} is one of the inputs. Write to another file.")


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a draft that takes the place of `path` only if the block ends well.

    durable : wait until the bytes are on the disk, so that a power cut cannot leave half a file.
    """
    draft = path.parent / f".{uuid4().hex}.draft"
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device. Name a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            if durable:
                _flush_to_disk(file)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_together(folder: Path, files: Mapping[str, bytes], stale: Iterable[str] = ()) -> None:
    """Write all of `files` and delete all of `stale`, or else leave the folder as it was.

    The caller keeps other writers out of the folder.
    """
    changed = {name: data for name, data in files.items() if not _holds(folder / name, data)}
    names, staging = [*changed, *stale], folder / ".unfinished"
    new, old = staging / "new", staging / "old"
    shutil.rmtree(staging, ignore_errors=True)
    begun = []
    try:
        new.mkdir(parents=True)
        old.mkdir()
        for name, data in changed.items():
            with (new / name).open("xb") as file:
                file.write(data)
                _flush_to_disk(file)
        for name in names:
            with suppress(FileNotFoundError):
                shutil.copy2(folder / name, old / name)
        for name in names:
            begun.append(name)
            _move_in(new / name, folder / name)
    except BaseException:  # Ctrl-C too
        for name in begun:
            # The file that refused to be replaced refuses again, and is still the old one.
            with suppress(OSError):
                _move_in(old / name, folder / name)
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


def _move_in(source: Path, path: Path) -> None:
    """Put `source` in the place of `path`. If there is no source, delete `path`."""
    if source.exists():
        source.replace(path)
    else:
        path.unlink(missing_ok=True)


def _flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
