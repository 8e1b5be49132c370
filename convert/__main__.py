"""`python -m convert`. Imports are late, since TensorFlow takes seconds to load."""

import argparse
import importlib
import os
import sys
from pathlib import Path

from edge.errors import BadInput, Failure
from edge.logs import one_line

ROOT = Path(__file__).parent.parent


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("expected a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    models, data, add = (argparse.ArgumentParser(add_help=False) for _ in range(3))
    models.add_argument("--models", type=Path, default=ROOT / "models", metavar="DIR")
    data.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", metavar="DIR")
    add.add_argument(
        "--add",
        action="append",
        default=[],
        metavar="LEVEL=LABEL,LABEL",
        help="new labels, or a new level",
    )
    parser = argparse.ArgumentParser("python -m convert", description="Trains and quantises.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, *groups: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=list(groups))

    train = command("train", "train float checkpoints from the data folder", models, data)
    train.add_argument("names", nargs="*", metavar="MODEL", help="hog, verifier or a level")
    train.add_argument("--steps", type=_positive, help="for each net, in place of its usual number")
    train.add_argument("--stanford", type=Path, metavar="DIR", help="more photos for GestureNet")
    train.add_argument("--further", action="store_true", help="start from the nets' checkpoints")
    command("export", "turn the checkpoints into int8 models", models)
    evaluate = command("evaluate", "score the int8 models", models, data)
    evaluate.add_argument("--out", type=Path, default=Path("out/evaluation"), metavar="DIR")
    study = command("study", "repeat an experiment behind the designs", models, data)
    study.add_argument("name", choices=("inputs", "activity", "empty"))
    study.add_argument("--out", type=Path, default=Path("out/studies"), metavar="DIR")
    command("assets", "render the demo clip and the calibration sample anew", data)
    label = command("label", "pre-fill the labels of your own video", models, add)
    label.add_argument("video", type=Path)
    label.add_argument("--cvat", action="store_true", help="write CVAT's XML, not CSV")
    label.add_argument(
        "--every", type=_positive, default=5, metavar="N", help="label each Nth frame"
    )
    tune = command("tune", "fine-tune on a folder of labelled videos", models, add)
    tune.add_argument("site", type=Path)
    tune.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the new models")
    tune.add_argument("--steps", type=_positive, default=400, help="for each net")
    return parser


def _dispatch(arguments: argparse.Namespace) -> None:
    from convert.site.additions import extended
    from edge.inference.manifest import Manifest

    given = vars(arguments)
    if "data" in given and not (arguments.data / "material").is_dir():
        raise BadInput(f"{arguments.data} is no data folder: it has no material/")
    folder = given.get("models", ROOT / "models")
    manifest = extended(Manifest.load(folder), given.get("add", []))
    match arguments.command:
        case "train":
            known = ["hog", "verifier", *manifest.labels]
            if strangers := [name for name in arguments.names if name not in known]:
                raise BadInput(f"there is no model {strangers[0]!r}; there are {', '.join(known)}")
            # Half as fast again on AVX2. It announces itself, so the short commands go without.
            os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
            from convert.data.corpus import Corpus
            from convert.training.train import train

            corpus = Corpus(arguments.data, manifest.labels, arguments.stanford)
            for name in arguments.names or known:
                train(name, corpus, folder, arguments.steps, arguments.further)
        case "export":
            from convert.training.export import export

            export(folder)
        case "evaluate":
            from convert.evaluation.report import evaluate

            evaluate(arguments.data, folder, arguments.out)
        case "study":
            module = importlib.import_module(f"convert.studies.{arguments.name}")
            module.study(arguments.data, folder, arguments.out)
        case "assets":
            from convert.data.sample import write_sample
            from convert.render.demo import render_demo

            write_sample(arguments.data / "material")
            render_demo(arguments.data / "material", ROOT / "edge/demo.mp4")
        case "label":
            from convert.site.prefill import prefill

            prefill(arguments.video, folder, manifest.labels, arguments.cvat, arguments.every)
        case "tune":
            from convert.site.tune import tune

            tune(arguments.site, folder, manifest, arguments.out, arguments.steps)


def main(argv: list[str]) -> int:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # rendering has a process for each core
    try:
        _dispatch(_parser().parse_args(argv))
    except (Failure, OSError) as error:
        print(one_line(error), file=sys.stderr)
        return getattr(error, "exit_code", 1)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
