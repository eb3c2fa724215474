"""Put results on disk without ever harming those that are there."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

from adaboost_bench.config.schema import Config
from adaboost_bench.errors import InputError
from adaboost_bench.files import write_together
from adaboost_bench.report.analysis.cases import missing_models
from adaboost_bench.report.document import and_list
from adaboost_bench.report.report import Report
from adaboost_bench.report.store.contents import SUMMARY_FILE, result_files
from adaboost_bench.report.store.provenance import (
    PROVENANCE_FILE,
    RUN_FILE,
    config_file,
    differences,
    full_config,
    portable_config,
    provenance,
    read_provenance,
    read_record,
)

logger = logging.getLogger(__name__)
_FORMAT_1_FILES = (
    *(SUMMARY_FILE, "folds.csv", "published.csv", "table.md", "table.tex", "report.html"),
    *(RUN_FILE, PROVENANCE_FILE),
)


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
        stored = read_provenance(folder)
        lost = set(missing_models(report.results)) - set(stored.get("missing_models", ()))
        if lost and (folder / SUMMARY_FILE).exists():
            _require_own(config, aside)
            _replace(aside, result_files(report, aside))
            logger.warning(
                f"This run lacks {and_list(sorted(lost))}, so {folder} is left as it was and the "
                f"partial results are in {aside}."
            )
            return aside
        _replace(folder, result_files(report, folder))
        if stored:
            _say_what_was_replaced(folder, stored, provenance(report.results))
        if read_record(aside / RUN_FILE).get("config", {}).get("name") == config.name:
            with suppress(OSError):  # The user has a file open there, or has added one.
                write_together(aside, {}, _our_files(aside))
                aside.rmdir()
    return folder


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Let one run at a time write under `out`."""
    with _writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / ".lock"):
            yield


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        culprit = f" ({Path(error.filename).name})" if error.filename else ""
        raise InputError(
            f"cannot write results to {out}: {error.strerror or error}{culprit}. Earlier results "
            "are whole. Free some space, close any program that has a result file open, or choose "
            "another --out. Finished folds will be reused."
        ) from None


def _probe(folder: Path) -> None:
    """Try a write in the folder, or where it would be made, and leave nothing behind."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    TemporaryFile(dir=nearest).close()


def _require_own(config: Config, folder: Path) -> None:
    """Refuse if another config, or another data file's run, wrote the folder."""
    earlier, current = read_record(folder / RUN_FILE), full_config(config)
    owner = None
    if earlier.get("folder") != str(folder.resolve()):
        # A fresh clone or a copied project does not say which file ran, only on what data.
        stored = _subjects(read_record(folder / PROVENANCE_FILE).get("config", {}))
        is_own = not stored or any(each in stored for each in _subjects(portable_config(config)))
    elif owner := earlier.get("config_file"):
        is_moved = not Path(owner).exists()
        is_own = owner == config_file(config) or is_moved or earlier.get("config") == current
    else:
        is_own = _subjects(earlier.get("config", {})) == _subjects(current)
    if not is_own:
        raise InputError(
            f"{folder} holds the results of {owner or 'a run on other data or another target'}, "
            "which has the same name. Give one another name, as with --set name=NAME, use another "
            "--out, or delete the folder."
        )


def _subjects(config: dict) -> list:
    """What identifies each data set of a recorded config."""
    keys = ("name", "path", "uci", "openml", "target")
    return [[spec.get(key) for key in keys] for spec in config.get("dataset", ())]


def _say_what_was_replaced(folder: Path, stored: dict, current: dict) -> None:
    changes = differences(stored, current, "config") + differences(stored, current, "data")
    if changes:
        more = f"; and {len(changes) - 3} more" if len(changes) > 3 else ""
        logger.warning(f"Replaced the earlier results in {folder}: {'; '.join(changes[:3])}{more}.")


def _our_files(folder: Path) -> set[str]:
    """What an earlier run wrote there, as opposed to what the user has added."""
    record = read_record(folder / PROVENANCE_FILE)
    # Format 1 listed only its figures.
    names = record.get("files") or [*_FORMAT_1_FILES, *record.get("figures", ())]
    return {path.name for path in folder.glob("*") if path.name in names}


def _replace(folder: Path, files: dict[str, bytes]) -> None:
    write_together(folder, files, stale=sorted(_our_files(folder) - set(files)))
