"""What goes to standard error, and the exit statuses."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from adaboost_bench.report.render.escaping import visible

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def say(message: str) -> None:
    print("\n".join(map(visible, message.split("\n"))), file=sys.stderr)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Notice: {record.getMessage()}")


@contextmanager
def notices_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("adaboost_bench"), _Notices(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
