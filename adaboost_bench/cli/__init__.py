"""The command line: arguments in, exit status out."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence

from adaboost_bench.cli.commands import app
from adaboost_bench.cli.messages import (
    BAD_INPUT,
    INTERRUPTED,
    discard,
    notices_on_stderr,
    say,
)
from adaboost_bench.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    # The libraries make half a million lasting objects. Searching them for garbage, again and
    # again and once more on exit, would add a second to a run.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    # A pipe on Windows would otherwise refuse the first name that its code page lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with notices_on_stderr():
            try:
                app(arguments, prog_name="adaboost-bench")
            finally:
                sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)  # in case it is what failed
        say(f"Error: {error}")
        return BAD_INPUT
    except InputError as error:
        say(f"Error: {error}")
        return BAD_INPUT
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            say("Interrupted. Earlier files are unchanged, and a rerun reuses any finished folds.")
        return int(stop.code or 0)
    return 0
