"""The command line. Imports are late, so that each command loads only what it needs."""

import argparse
import os
import signal
import sys
from pathlib import Path
from threading import Event
from typing import NoReturn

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
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *groups: _Parser) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, parents=[config, *groups]
        )

    run = command("run", "publish the events of a video or a camera", source, broker, pipeline)
    run.add_argument("--frames", type=Path, metavar="FILE", help="write each frame's people")
    run.add_argument("--video-out", type=Path, metavar="FILE", help="write an annotated video")
    return parser


def _dispatch(arguments: argparse.Namespace, stop: Event) -> None:
    from edge.config import load_settings

    given = vars(arguments)
    flags = {key: given.get(key) for key in ("source", "camera", "levels", "models")}
    settings = load_settings(arguments.config, flags | {"mqtt": {"url": given.get("broker")}})
    match arguments.command:
        case "run":
            from edge.commands.run import run

            run(settings, stop, arguments.frames, arguments.video_out)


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
    log_to_stderr()
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    # A thread may be stuck in a dead camera's decoder, where Python's own exit would abort it.
    os._exit(execute(sys.argv[1:], stop))
