"""Put results on disk without ever harming those that are there."""

import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

from adaboost_bench.config.schema import Config
from adaboost_bench.errors import InputError
from adaboost_bench.report.analysis.cases import missing_models
from adaboost_bench.report.document import listing
from adaboost_bench.report.report import Report
from adaboost_bench.report.store.files import SUMMARY_FILE, USUAL_FILES, result_files
from adaboost_bench.report.store.provenance import (
    PROVENANCE_FILE,
    RUN_FILE,
    config_file,
    differences,
    full_config,
    provenance,
    read_record,
)

logger = logging.getLogger(__name__)
_RENAME = "Give one another name, as with --set name=NAME, or use another --out."


def require_room(configs: Iterable[Config], out: Path) -> None:
    """Refuse, before any fit, results that could not be written or would replace others."""
    taken: dict[str, Config] = {}
    for config in configs:
        # Some file systems take names that differ only in case for one.
        if (other := taken.setdefault(config.name.casefold(), config)) is not config:
            raise InputError(
                f"{other.source} and {config.source} are both named {config.name!r}, "
                "so one's results would replace the other's. Give one another `name`."
            )
        folder = out / config.name
        with _writing_to(out):
            _probe(out)
            _probe(folder)
            _require_own(config, folder)


def write_results(report: Report, out: Path) -> Path:
    """Write `out/<name>`, or `out/<name>.partial` if the former has a fuller table."""
    config = report.results.config
    folder, aside = out / config.name, out / f"{config.name}.partial"
    with locked(out):
        _require_own(config, folder)
        stored = read_record(folder / PROVENANCE_FILE)
        lost = set(missing_models(report.results)) - set(stored.get("missing_models", ()))
        if lost and (folder / SUMMARY_FILE).exists():
            _require_own(config, aside)
            _replace(aside, result_files(report, aside))
            logger.warning(
                f"This run lacks {listing(sorted(lost))}, so {folder} is left as it was and the "
                f"partial results are in {aside}."
            )
            return aside
        _replace(folder, result_files(report, folder))
        if stored:
            _say_what_was_replaced(folder, stored, provenance(report.results))
        if read_record(aside / RUN_FILE).get("config", {}).get("name") == config.name:
            _remove(aside, _our_files(aside))
    return folder


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Let one run at a time write under `out`."""
    with _writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / ".lock"):
            yield


def write_together(folder: Path, files: dict[str, bytes]) -> None:
    """Replace no file until all are safely on disk. The caller holds the lock."""
    staging = folder / ".unfinished"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        for name, content in files.items():
            with (staging / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for name in files:
            (staging / name).replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write results to {out}: {error.strerror or error}. Earlier results are "
            "whole. Mend that or choose another --out; finished folds will be reused."
        ) from None


def _probe(folder: Path) -> None:
    """Try a write in the folder, or where it would be made, and leave nothing behind."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    TemporaryFile(dir=nearest).close()


def _require_own(config: Config, folder: Path) -> None:
    """Refuse if another config, or another data file's run, wrote the folder."""
    earlier = read_record(folder / RUN_FILE)
    current = full_config(config)
    # With no run.json, or in a copied project, the owner is unknown: a notice will have to do.
    if earlier.get("folder") != str(folder.resolve()) or earlier.get("config") == current:
        return
    if owner := earlier.get("config_file"):
        if owner == config_file(config) or not Path(owner).exists():
            return
    elif _subject(earlier.get("config", {})) == _subject(current):
        return
    whose = owner or "a run on other data or another target"
    raise InputError(f"{folder} holds the results of {whose}, which has the same name. {_RENAME}")


def _subject(config: dict) -> list:
    keys = ("name", "path", "uci", "openml", "target")
    return [[spec.get(key) for key in keys] for spec in config.get("dataset", ())]


def _say_what_was_replaced(folder: Path, stored: dict, current: dict) -> None:
    changes = differences(stored, current, "config") + differences(stored, current, "data")
    if changes:
        more = f"; and {len(changes) - 3} more" if len(changes) > 3 else ""
        logger.warning(f"Replaced the earlier results in {folder}: {'; '.join(changes[:3])}{more}.")


def _our_files(folder: Path) -> set[str]:
    """What an earlier run wrote there, as opposed to what the user has added."""
    figures = read_record(folder / PROVENANCE_FILE).get("figures", ())
    return {path.name for path in folder.glob("*") if path.name in (*USUAL_FILES, *figures)}


def _replace(folder: Path, files: dict[str, bytes]) -> None:
    stale = _our_files(folder) - set(files)
    write_together(folder, files)
    _remove(folder, stale)


def _remove(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        (folder / name).unlink()
    with suppress(OSError):
        folder.rmdir()
