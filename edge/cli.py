"""The command line. Imports are late, so that each command loads only what it needs."""

import argparse
import logging
import os
import signal
import sys
import warnings
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from threading import Event
from typing import NoReturn

from edge.address import hide_logins
from edge.errors import BadInput, Failure
from edge.logs import log_to_stderr, one_line

# Libraries read these as they load. More threads only cost memory on frames this small, and the
# decoders' own messages can hold a camera's password.
LIBRARY_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    config, broker, source, pipeline = (_Parser(add_help=False) for _ in range(4))
    config.add_argument("--config", type=Path, metavar="FILE", help="a TOML file of settings")
    broker.add_argument("--broker", metavar="URL", help="mqtt[s]://HOST[:PORT]")
    source.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a video file, an rtsp:// or http:// URL, /dev/videoN, csi:N or gst:PIPELINE",
    )
    source.add_argument("--camera", metavar="NAME", help="its name in topics (default: the host's)")
    pipeline.add_argument("--levels", metavar="A,B", help="the levels to label")
    pipeline.add_argument("--models", metavar="DIR", help="a folder of your own models")

    parser = _Parser(
        prog="actionedge", description="Tells what each person in view of a camera is doing."
    )
    parser.add_argument("--version", action="version", version=version("actionedge"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *groups: _Parser) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, parents=[config, *groups]
        )

    run = command("run", "publish the events of a video or a camera", source, broker, pipeline)
    run.add_argument("--frames", type=Path, metavar="FILE", help="write each frame's people")
    run.add_argument("--video-out", type=Path, metavar="FILE", help="write an annotated video")
    run.add_argument("--preview", action="store_const", const=True, help="serve a live web page")

    selftest = command("selftest", "time the pipeline on this box", pipeline)
    video = selftest.add_mutually_exclusive_group()
    video.add_argument("--video", dest="source", metavar="SOURCE", help="in place of the demo clip")
    video.add_argument("--site", action="store_true", help="use the source in the settings")
    selftest.add_argument("--seconds", type=_seconds, help="keep on this long, to warm the box up")

    check = command(
        "check", "try the settings, models, camera and broker", source, broker, pipeline
    )
    check.add_argument(
        "--test-alert", action="store_true", help="publish an alert marked as a test"
    )

    watch = command("watch", "show every box on a broker, and their events", broker)
    for reporting in (selftest, watch):
        reporting.add_argument("--json", action="store_true", help="print JSON")
    return parser


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= 3600:
            return float(text)
    raise argparse.ArgumentTypeError("expected a number above 0 and up to 3600")


def _dispatch(arguments: argparse.Namespace, stop: Event) -> None:
    from edge.config import load_settings

    given = vars(arguments)
    flags = {key: given.get(key) for key in ("source", "camera", "levels", "models")}
    flags |= {"mqtt": {"url": given.get("broker")}, "preview": {"enabled": given.get("preview")}}
    settings = load_settings(arguments.config, flags)
    typed = given.get("source") or "", given.get("broker") or ""
    if any(hide_logins(url) != url for url in typed if not url.startswith("gst:")):
        logging.warning("a login on the command line shows in the process list: use the settings")
    match arguments.command:
        case "run":
            from edge.commands.run import run

            run(settings, stop, arguments.frames, arguments.video_out)
        case "selftest":
            from edge.capture.sources import DEMO_CLIP
            from edge.commands.selftest import selftest

            if not (arguments.source or arguments.site):
                settings.source = str(DEMO_CLIP)
            selftest(settings, stop, arguments.seconds, arguments.json)
        case "check":
            from edge.commands.check import check

            check(settings, stop, arguments.test_alert)
        case "watch":
            from edge.commands.watch import watch

            watch(settings, stop, arguments.json)


def execute(argv: list[str], stop: Event | None = None) -> int:
    """Runs one command and returns its exit code."""
    try:
        _dispatch(_parser().parse_args(argv), stop or Event())
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        return 0
    except (Failure, OSError) as error:
        print(one_line(error), file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        hint = "set PYTHONDEVMODE=1 for a traceback"
        print(one_line(f"internal error: {error!r} ({hint})"), file=sys.stderr)
        return 1
    return 0


def main() -> NoReturn:
    os.environ.update(LIBRARY_ENVIRONMENT)
    if not sys.warnoptions:  # libraries' notices are for developers
        warnings.simplefilter("ignore")
    log_to_stderr()
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    # A thread may be stuck in a dead camera's decoder, where Python's own exit would abort it.
    os._exit(execute(sys.argv[1:], stop))
