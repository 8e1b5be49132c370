"""What `make bundle`, `image`, `push` and `pins` run."""

import argparse
import os
from pathlib import Path

from deploy.box.command_line import plain_output
from deploy.targets import ROOT, TARGETS
from edge.cli import LIBRARY_ENVIRONMENT


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m deploy", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("pins", help="pin the newest dependencies for every target")
    bundle = commands.add_parser("bundle", help="build an offline installer")
    bundle.add_argument("--target", required=True, type=str.lower, choices=TARGETS)
    image = commands.add_parser("image", help="build an SD card image")
    image.add_argument("--base", type=_path, required=True, help="Raspberry Pi OS, .img or .img.xz")
    image.add_argument("--out", type=_path, help="by default in dist/, named after the settings")
    push = commands.add_parser("push", help="change a box over SSH")
    push.add_argument("--box", required=True, help="USER@HOST, or ssh://USER@HOST:PORT")
    push.add_argument("--bundle", type=_path)
    for command in (image, push):
        command.add_argument("--config", type=_path, required=command is image, help="site.toml")
        command.add_argument("--models", type=_path, help="a folder of the site's own models")
    return parser.parse_args()


with plain_output():
    os.environ.update(LIBRARY_ENVIRONMENT)
    arguments, dist = _arguments(), ROOT / "dist"
    match arguments.command:
        case "pins":
            for target in TARGETS.values():
                target.pins.write_text(target.resolve())
        case "bundle":
            from deploy.bundle import build_bundle

            path = build_bundle(TARGETS[arguments.target], dist)
            print(f"{path} ({path.stat().st_size / 1e6:.1f} MB)")
        case "image":
            from deploy.image import build_image

            out = arguments.out or dist / f"actionedge-{arguments.config.stem}.img"
            print(build_image(arguments.base, arguments.config, arguments.models, out))
        case "push":
            from deploy.push import push

            push(arguments.box, arguments.bundle, arguments.config, arguments.models)
