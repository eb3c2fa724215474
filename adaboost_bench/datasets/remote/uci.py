"""Fetch from UCI through its client, with the time-out and true messages that it lacks."""

import socket
from http.client import HTTPException
from typing import Any

import pandas as pd
import pyarrow as pa

from adaboost_bench.datasets.remote import download
from adaboost_bench.datasets.remote.download import DownloadError
from adaboost_bench.datasets.table import number_text
from adaboost_bench.errors import InputError


def fetch_from_uci(number: int) -> tuple[pa.Table, dict[str, list[str]]]:
    """Give every column, and the names of those that are a "target" or "unused"."""
    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(download.TIMEOUT_SECONDS)
    try:
        reply = _ask(number)
    except (OSError, HTTPException, EOFError) as error:
        raise DownloadError.from_error(error) from error
    finally:
        socket.setdefaulttimeout(usual)
    frame, variables = reply.data.original, reply.variables.set_index("name")
    for name, column in frame.items():
        if pd.api.types.is_object_dtype(column):
            frame[name] = column.astype("string")
        elif column.dtype.kind in "if" and variables.get("type", {}).get(name) == "Categorical":
            frame[name] = pd.Categorical(column, ordered=True).rename_categories(number_text)
    return pa.Table.from_pandas(frame, preserve_index=False), {
        "target": variables.index[variables.role == "Target"].tolist(),
        "unused": variables.index[variables.role.isin(["ID", "Other"])].tolist(),
    }


def _ask(number: int) -> Any:
    import requests
    from ucimlrepo import fetch

    try:
        return fetch.fetch_ucirepo(id=number)
    except fetch.DatasetNotFoundError as error:
        # The client raises this for many causes, and only one is a wrong id.
        if isinstance(error.__context__, OSError):
            raise error.__context__ from None
        message = str(error)
    if "not available for import" in message:
        raise InputError(
            f"UCI lists data set {number}, but it cannot be imported. Download it from "
            "UCI's site and give the local file as `path`."
        )
    if "Error reading data" in message:
        raise DownloadError("the file was empty")
    # The client hides the reply's status, and itself says "not found" if the reply has no message.
    if "not found" not in message.lower() or message == "Dataset not found in repository":
        reply = requests.get(fetch.API_BASE_URL, {"id": number}, timeout=download.TIMEOUT_SECONDS)
        if (status := reply.json()["status"]) == 200:
            raise DownloadError("the server failed for a moment")
        if status != 404:
            raise DownloadError.from_status(status)
    raise InputError(f"UCI has no data set with the id {number}.")
