"""What the commands on the box and on the laptop share."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from edge.errors import Failure
from edge.logs import one_line


@contextmanager
def plain_output() -> Iterator[None]:
    """Progress goes to standard output, and an error is one line with its exit code."""
    logging.basicConfig(level=logging.INFO, format="%(message)s", stream=sys.stdout)
    logging.raiseExceptions = False  # an SSH session may drop, and the work must go on
    try:
        yield
    except (Failure, OSError, KeyboardInterrupt) as error:
        print(one_line(str(error) or "stopped"), file=sys.stderr)
        sys.exit(getattr(error, "exit_code", 1))
