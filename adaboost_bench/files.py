"""Writing a file so that it is either whole or as it was."""

import os
from collections.abc import Iterable, Iterator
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
                raise InputError(f"{output}: is one of the inputs. Write to another file")


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a draft that takes the place of `path` only if the block ends well.

    durable : wait until the bytes are on the disk, so that a power cut cannot leave half a file.
    """
    draft = path.parent / f".{uuid4().hex}.draft"
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device. Name a file")
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
