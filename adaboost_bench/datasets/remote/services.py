"""Fetch from UCI and OpenML, with the time-out, cache and true messages that their clients lack."""

import json
import socket
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from adaboost_bench.datasets.limits import require_memory
from adaboost_bench.datasets.remote import download
from adaboost_bench.datasets.remote.download import DownloadError, download_folder, fill_cache
from adaboost_bench.errors import InputError

_ROLES_KEY = b"adaboost_bench.roles"
# The names of the columns that are a "target", and of those that are "unused".
Roles = dict[str, list[str]]


def fetch(service: str, number: int) -> tuple[Path, Roles]:
    """Give the data set as a cached Parquet file, and what the service says of its columns."""
    title, client = _SERVICES[service]
    path = download_folder() / f"{service}-{number}.parquet"
    try:
        if _stored_roles(path) is None:
            save = partial(_save, partial(client, number))
            fill_cache(path, save, lambda path: _stored_roles(path) is not None)
    except DownloadError as error:
        raise InputError(
            f"The download of data set {number} from {title} failed: {error}. Try again later, "
            "or get the file another way and give it as `path`."
        ) from error
    return path, _stored_roles(path) or {}


def _stored_roles(path: Path) -> Roles | None:
    try:
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            return json.loads(file.read(use_threads=False).schema.metadata[_ROLES_KEY])
    except (OSError, KeyError, TypeError, ValueError):
        return None


def _save(client: Callable[[], tuple[pd.DataFrame, Roles]], path: Path) -> None:
    with _bounded_transfer():
        frame, roles = client()
    mixed = [name for name, dtype in frame.dtypes.items() if pd.api.types.is_object_dtype(dtype)]
    table = pa.Table.from_pandas(frame.astype(dict.fromkeys(mixed, "string")), preserve_index=False)
    table = table.replace_schema_metadata({_ROLES_KEY: json.dumps(roles)})
    parquet.write_table(table, path, write_page_checksum=True)


@contextmanager
def _bounded_transfer() -> Iterator[None]:
    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(download.TIMEOUT_SECONDS)
    try:
        yield
    except InputError:
        raise
    except (OSError, HTTPException, EOFError, LookupError, TypeError, ValueError, Warning) as error:
        raise DownloadError(_reason(error)) from error
    finally:
        socket.setdefaulttimeout(usual)


def _reason(error: BaseException) -> str:
    reason = "the reply was not the data"
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, HTTPError):
            return f"the server answered {cause.code}"
        if isinstance(cause, TimeoutError):
            return f"no answer in {download.TIMEOUT_SECONDS:g} seconds"
        if isinstance(cause, OSError | HTTPException):
            reason = "the connection could not be made or was cut"
        cause = cause.__context__
    return reason


def _from_uci(number: int) -> tuple[pd.DataFrame, Roles]:
    from ucimlrepo.fetch import DatasetNotFoundError, fetch_ucirepo

    try:
        reply = fetch_ucirepo(id=number)
    except DatasetNotFoundError as error:
        # The client raises this for three causes, and only one is a wrong id.
        if isinstance(error.__context__, OSError):
            raise DownloadError(_reason(error.__context__)) from error
        if "not available for import" in str(error):
            raise InputError(
                f"UCI lists data set {number}, but it cannot be imported. Download it from "
                "UCI's site and give the local file as `path`."
            ) from error
        if "Error reading data" in str(error):
            raise DownloadError("the file was empty") from error
        raise InputError(f"UCI has no data set with the id {number}.") from error
    names, roles = reply.variables["name"], reply.variables["role"]
    return reply.data.original, {
        "target": names[roles == "Target"].tolist(),
        "unused": names[roles.isin(["ID", "Other"])].tolist(),
    }


def _from_openml(number: int) -> tuple[pd.DataFrame, Roles]:
    from sklearn.datasets import fetch_openml
    from sklearn.datasets._openml import OpenMLError, _get_data_features

    try:
        with TemporaryDirectory() as scratch, warnings.catch_warnings():
            # The client warns before each of its own retries, which would multiply ours.
            warnings.filterwarnings("error", "A network error occurred|Invalid cache")
            # The default parser fails on {FALSE,TRUE}, and a sparse file's omitted targets come
            # back as uninitialised memory unless they are fetched as features.
            reply = fetch_openml(
                data_id=number, target_column=None, parser="liac-arff", data_home=scratch
            )
            columns = _get_data_features(number, scratch)
    except OpenMLError as error:
        raise InputError(f"OpenML has no data set with the id {number}.") from error
    frame = reply.frame
    if frame is None:  # sparse, which the client gives only as arrays
        require_memory(16 * reply.data.shape[0] * reply.data.shape[1], f"OpenML's set {number}")
        frame = pd.DataFrame(reply.data.toarray(), columns=reply.feature_names)
        for name, values in reply.categories.items():
            frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), values)
    targets = [column["name"] for column in columns if column["is_target"] == "true"]
    return frame, {"target": targets, "unused": []}


_SERVICES = {"uci": ("UCI", _from_uci), "openml": ("OpenML", _from_openml)}
