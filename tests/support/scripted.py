"""`actionedge` with the scripted pipeline.

Each event is noted in the file $PRODUCED. The wall clock is off by the seconds that the symbolic
link $CLOCK_OFFSET points to.
"""

import os
import time
import warnings

from edge import cli

os.environ.update(cli.LIBRARY_ENVIRONMENT)
warnings.simplefilter("ignore")  # as `cli.main` would, had it loaded the pipeline itself

import edge.pipeline
from edge.events.reporter import Reporter
from tests.support.scene import ScriptedPipeline


def noting_events(report, path):
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def noted(*arguments, **options):
        result = report(*arguments, **options)
        for event in result.events:
            os.write(descriptor, f"{time.monotonic()} {event.to_json()}\n".encode())
        return result

    return noted


if __name__ == "__main__":
    edge.pipeline.Pipeline = ScriptedPipeline
    if "PRODUCED" in os.environ:
        Reporter.report = noting_events(Reporter.report, os.environ["PRODUCED"])
    if link := os.environ.get("CLOCK_OFFSET"):
        time.time = lambda: time.time_ns() / 1e9 + float(os.readlink(link))  # noqa: PTH115
    cli.main()
