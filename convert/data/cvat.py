"""Labels as "CVAT for video 1.1" XML, out and back in."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from convert.data.labels import IGNORE, Levels, Mark, make_mark
from edge.errors import BadInput
from edge.person import UNKNOWN

CORNERS = ("xtl", "ytl", "xbr", "ybr")


def label_setup(levels: Levels) -> list[dict[str, object]]:
    """What to paste under Raw when making the CVAT task."""
    choice = {"mutable": True, "input_type": "select", "default_value": UNKNOWN}
    attributes = [
        {"name": name, **choice, "values": list(dict.fromkeys([UNKNOWN, *levels[name]]))}
        for name in levels
    ]
    return [
        {"name": "person", "type": "rectangle", "attributes": attributes},
        {"name": "ignore", "type": "rectangle", "attributes": []},
    ]


def write_cvat(path: Path, marks: Iterable[Mark], levels: Levels, frames: int) -> None:
    tracks = defaultdict(list)
    for mark in marks:
        tracks[mark.id].append(mark)
    root = ElementTree.Element("annotations")
    ElementTree.SubElement(root, "version").text = "1.1"
    for number, own in tracks.items():
        track = ElementTree.SubElement(root, "track", id=str(number), label="person")
        # CVAT carries a track on to the last frame, unless a box that is outside ends it.
        ending = [(own[-1], own[-1].frame + 1, 1)] if own[-1].frame + 1 < frames else []
        for mark, frame, outside in [(mark, mark.frame, 0) for mark in own] + ending:
            state = {"frame": frame, "keyframe": 1, "outside": outside, "occluded": 0}
            corners = {
                name: round(edge, 2) for name, edge in zip(CORNERS, mark.box.edges, strict=True)
            }
            box = ElementTree.SubElement(
                track, "box", {k: str(v) for k, v in (state | corners).items()}
            )
            for level in levels:
                ElementTree.SubElement(box, "attribute", name=level).text = mark.labels.get(
                    level, UNKNOWN
                )
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)


def _parse(path: Path) -> ElementTree.Element:
    """The tree, with each element's line among its attributes."""
    builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: builder.start(
        tag, attributes | {"line": str(parser.CurrentLineNumber)}
    )
    parser.EndElementHandler, parser.CharacterDataHandler = builder.end, builder.data
    try:
        parser.Parse(path.read_bytes(), True)
    except expat.ExpatError as error:
        raise BadInput(f"{path}, line {error.lineno}: {expat.ErrorString(error.code)}") from error
    return builder.close()


def read_cvat(path: Path, levels: Levels) -> list[Mark]:
    root, marks = _parse(path), []
    stray = root if root.tag != "annotations" else root.find("image")
    if stray is not None:
        raise BadInput(f'{path}, line {stray.get("line")}: export it as "CVAT for video 1.1"')
    for number, track in enumerate(root.findall("track")):
        kind = track.get("label", "").lower()
        if kind not in ("person", "ignore"):
            where = f"{path}, line {track.get('line')}"
            raise BadInput(f"{where}: the track's label is {kind!r}, not person or ignore")
        for box in track.findall("box"):
            if box.get("outside") == "1":
                continue
            where = f"{path}, line {box.get('line')}"
            try:
                left, top, right, bottom = (float(box.get(name, "")) for name in CORNERS)
            except ValueError as error:
                raise BadInput(
                    f"{where}: the box needs numbers for {', '.join(CORNERS)}"
                ) from error
            numbers = {"x": left, "y": top, "w": right - left, "h": bottom - top}
            numbers["id"] = number if kind == "person" else IGNORE
            cells = {a.get("name", "").lower(): (a.text or "").strip().lower() for a in box}
            cells |= {"frame": box.get("frame", "")} | {k: str(v) for k, v in numbers.items()}
            marks.append(make_mark(cells, levels, where))
    return marks
