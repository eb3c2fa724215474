"""The real command in a process of its own, running a model that the test can steer."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.experiment.helpers import mixed_file

N_FITS = 20
# Imported models are never cached, but `Unruly` stands in for one of ours.
_CACHING_COMMAND = (
    "import runpy; from adaboost_bench.evaluation.recipe import Recipe; "
    "Recipe.can_be_cached = True; runpy.run_module('adaboost_bench.cli', run_name='__main__')"
)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Bench:
    """A folder with a config of N_FITS fits of `Unruly`, and the processes started in it."""

    def __init__(self, folder):
        self.folder, self.steering, self.processes = folder, folder / "steering", []
        self.steering.mkdir()
        config = {
            "dataset": mixed_file(folder),
            "evaluation": {"repeats": N_FITS // 5},
            "algorithm": {"model": "unruly:Unruly", "name": "unruly", "folder": str(self.steering)},
        }
        (folder / "long.yaml").write_text(json.dumps(config))

    def start(self, *arguments, **environment):
        process = psutil.Popen(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parent)} | environment,
            stdout=subprocess.DEVNULL,
            stderr=(log := self.folder / f"{len(self.processes)}.log").open("w"),
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and the command would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        process.log = log
        self.processes.append(process)
        return process

    def run(self, *options):
        command = ["-c", _CACHING_COMMAND, "run", "long.yaml", "--import", "unruly"]
        return self.start(*command, *options)

    def finish(self, process, status=0):
        """Wait for a run to end cleanly, and give what it said."""
        code, said = process.wait(120), process.log.read_text("utf-8")
        assert code == status and "Traceback" not in said, said
        return " ".join(said.split())

    def tables(self, out="results"):
        return [
            (self.folder / out / "long" / f"{name}.csv").read_bytes()
            for name in ("summary", "folds")
        ]

    def fits_begun(self):
        return list(self.steering.glob("fit-*"))

    def hold_after(self, n_fits):
        """Let only `n_fits` more finish; with None, let all."""
        for path in self.steering.glob("hold.*"):
            path.unlink()
        if n_fits is not None:
            (self.steering / f"hold.{len(self.fits_begun()) + n_fits}").touch()

    def close(self):
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                for each in (*process.children(recursive=True), process):
                    each.kill()
            process.wait()
