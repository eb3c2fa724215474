"""Races against programs in other processes: Weka, daal4py and mlpack. Each times itself."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from adaboost_bench import C45, AdaBoostM1, AdaBoostSAMME
from benchmarks.data import Problem, Unavailable, as_frame, problem
from benchmarks.race import Result, accuracy, in_turn

HERE = Path(__file__).parent


def _against(name: str, setting: str, ours: Any, data: Problem, command: list[Any]) -> Result:
    ours.fit(data.X, data.y)
    (our_time,) = in_turn(lambda: ours.fit(data.X, data.y))
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    peer_time, peer_accuracy = map(float, printed.split()[-2:])
    return Result(name, setting, our_time, peer_time, accuracy(ours, data), peer_accuracy)


def _write_arff(path: Path, X: np.ndarray, y: np.ndarray, sizes: tuple[int, ...]) -> None:
    kinds = ["{" + ",".join(map(str, range(size))) + "}" if size else "numeric" for size in sizes]
    attributes = (f"@attribute x{position} {kind}" for position, kind in enumerate(kinds))
    header = "\n".join(["@relation data", *attributes, "@data"])
    np.savetxt(path, np.column_stack([X, y]), "%.17g", ",", header=header, comments="")


def weka(quick: bool) -> Iterator[Result]:
    """C4.5 and 10 boosted C4.5 trees; peer: Weka's J48 and AdaBoostM1, warmed up."""
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    if not (jar.exists() and shutil.which("javac")):
        raise Unavailable("Weka or a JDK is missing: install Debian's weka, or set WEKA_JAR")
    for name in ("drybean", "bank", "uci/letter", "uci/pendigits")[: 1 if quick else None]:
        X, y, X_test, y_test, sizes = problem(name)
        data = Problem(as_frame(X, sizes), y, as_frame(X_test, sizes), y_test)
        with TemporaryDirectory() as folder:
            train, test = Path(folder, "train.arff"), Path(folder, "test.arff")
            _write_arff(train, X, y, (*sizes, y.max() + 1))
            _write_arff(test, X_test, y_test, (*sizes, y.max() + 1))
            command = ["java", "-cp", jar, HERE / "WekaTimer.java", train, test]
            yield _against(name, "one tree", C45(), data, [*command, "1"])
            yield _against(
                name, "10 rounds", AdaBoostM1("c45", n_estimators=10), data, [*command, "10"]
            )


def others(quick: bool) -> Iterator[Result]:
    """SAMME for 50 rounds; peers: the AdaBoost of daal4py and of mlpack, which has only stumps."""
    if not (python := os.environ.get("PEERS_PYTHON")):
        raise Unavailable("set PEERS_PYTHON to a Python with benchmarks/peers.txt installed")
    for name in ("drybean", "bank", "uci/pendigits")[: 1 if quick else None]:
        data = problem(name)
        with TemporaryDirectory() as folder:
            path = Path(folder, "data.npz")
            np.savez(path, **data._asdict())
            for library, depth in (("daal4py", 1), ("daal4py", 7), ("mlpack", 1)):
                command = [python, HERE / "other_peer.py", library, path, str(depth), "50"]
                ours = AdaBoostSAMME(max_depth=depth)
                yield _against(name, f"{library}, depth {depth}", ours, data, command)
