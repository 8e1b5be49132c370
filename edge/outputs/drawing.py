"""Draws people and their labels on a frame."""

import math

import cv2
import numpy as np

from edge.capture.masks import outline
from edge.events.reporter import Report
from edge.person import UNKNOWN, Person
from edge.settings import Settings

Colour = tuple[int, int, int]
Rectangle = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""

_PALETTE: list[Colour] = [  # BGR, all light enough to carry dark text
    (250, 200, 70), (80, 205, 255), (140, 230, 110), (190, 140, 255),
    (255, 165, 185), (100, 155, 255), (210, 235, 95), (95, 235, 205),
]  # fmt: skip
_DARK, _LIGHT, _ALARM = (32, 26, 22), (250, 248, 246), (70, 70, 255)
_FONT, _SCALE = cv2.FONT_HERSHEY_DUPLEX, 0.45
_LINE, _PAD = 18, 6


def canvas_size(image: np.ndarray, long_side: int = 960) -> tuple[int, int]:
    """One size for any source, at which text is legible. Encoders want even sides."""
    height, width = image.shape[:2]
    half = long_side / max(width, height) / 2
    return 2 * max(round(width * half), 8), 2 * max(round(height * half), 8)


def annotate(
    image: np.ndarray, report: Report, settings: Settings, size: tuple[int, int]
) -> np.ndarray:
    shrinking = size[0] < image.shape[1]
    canvas = cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    _draw_site(canvas, report, settings)
    boxes = [_pixels(person, size) for person in report.view.people]
    for person, box in zip(report.view.people, boxes, strict=True):
        cv2.rectangle(canvas, box[:2], box[2:], _colour(person), 2)
    taken = [_draw_caption(canvas, report), *boxes]
    for person, box in zip(report.view.people, boxes, strict=True):
        taken.append(_draw_card(canvas, person, box, taken))
    return canvas


def as_jpeg(image: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()


def _colour(person: Person) -> Colour:
    return _PALETTE[(person.id - 1) % len(_PALETTE)]


def _pixels(person: Person, size: tuple[int, int]) -> Rectangle:
    (x, y, w, h), (width, height) = person.box, size
    return round(x * width), round(y * height), round((x + w) * width), round((y + h) * height)


def _draw_site(canvas: np.ndarray, report: Report, settings: Settings) -> None:
    """Zones and lines, in red while they have an alert. An arrow shows a line's direction."""
    rules = [settings.rules[a.rule] for a in report.state.alerts if a.rule in settings.rules]
    for name, zone in settings.zones.items():
        colour = _ALARM if any(rule.zone == name for rule in rules) else _LIGHT
        corners = outline(zone.polygon, canvas)
        tinted = cv2.fillPoly(canvas.copy(), [corners], colour)
        cv2.addWeighted(canvas, 0.85, tinted, 0.15, 0, dst=canvas)
        _draw_outline(canvas, name, corners, colour)
    for name, line in settings.lines.items():
        colour = _ALARM if any(rule.line == name for rule in rules) else _LIGHT
        start, end = ends = outline(line.points, canvas)
        _draw_outline(canvas, name, ends, colour)
        middle, (dx, dy) = (start + end) // 2, 24 * (end - start) / max(math.dist(start, end), 1)
        for side, sign in (("right", 1), ("left", -1)):
            if line.direction in (side, "both"):
                tip = round(middle[0] - sign * dy), round(middle[1] + sign * dx)
                cv2.arrowedLine(canvas, middle, tip, colour, 1, cv2.LINE_AA, tipLength=0.3)


def _draw_outline(canvas: np.ndarray, name: str, corners: np.ndarray, colour: Colour) -> None:
    cv2.polylines(canvas, [corners], True, colour, 1, cv2.LINE_AA)
    left, top = min(corners.tolist(), key=sum)
    _write(canvas, name, left, top, colour)


def _draw_card(
    canvas: np.ndarray, person: Person, box: Rectangle, taken: list[Rectangle]
) -> Rectangle:
    """The id on a coloured tab, and beside it a line for each label that is known."""
    labels = [label for label in person.labels.values() if label != UNKNOWN]
    tab = _text_width(str(person.id))
    width = tab + max(map(_text_width, labels), default=0)
    height = _LINE * max(len(labels), 1) + 2
    card = left, top, right, bottom = _place(canvas, width, height, box, taken)
    _shade(canvas, (left + tab, top, right, bottom))
    canvas[top:bottom, left : left + tab] = _colour(person)
    _write(canvas, str(person.id), left, top, _DARK)
    for row, label in enumerate(labels):
        _write(canvas, label, left + tab, top + row * _LINE, _LIGHT)
    return card


def _place(
    canvas: np.ndarray, width: int, height: int, box: Rectangle, taken: list[Rectangle]
) -> Rectangle:
    """Above, below or beside the box: the first of those that hides little."""

    def inside(x: int, y: int) -> Rectangle:
        x, y = max(min(x, canvas.shape[1] - width), 0), max(min(y, canvas.shape[0] - height), 0)
        return x, y, x + width, y + height

    def quarters_hidden(card: Rectangle) -> int:
        return 4 * sum(_overlap(card, other) for other in taken) // (width * height)

    left, top, right, bottom = box
    spots = (left, top - height - 4), (left, bottom + 5), (right + 5, top), (left - width - 4, top)
    return min((inside(*spot) for spot in spots), key=quarters_hidden)


def _overlap(a: Rectangle, b: Rectangle) -> int:
    across, down = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return max(across, 0) * max(down, 0)


def _draw_caption(canvas: np.ndarray, report: Report) -> Rectangle:
    state = report.state
    count = f"{state.people} {'person' if state.people == 1 else 'people'}"
    seen = count if state.camera_state == "ok" else state.camera_state
    text = f"{state.camera}   {report.view.frame.t:.1f} s   {seen}"
    area = 10, 10, 10 + _text_width(text), 16 + _LINE
    _shade(canvas, area)
    _write(canvas, text, 10, 12, _LIGHT)
    return area


def _shade(canvas: np.ndarray, area: Rectangle) -> None:
    left, top, right, bottom = area
    patch = canvas[top:bottom, left:right]
    patch[:] = patch // 4 + np.array(_DARK, np.uint8) * 3 // 4


def _text_width(text: str) -> int:
    return cv2.getTextSize(text, _FONT, _SCALE, 1)[0][0] + 2 * _PAD


def _write(canvas: np.ndarray, text: str, left: int, top: int, colour: Colour) -> None:
    cv2.putText(canvas, text, (left + _PAD, top + _LINE - 4), _FONT, _SCALE, colour, 1, cv2.LINE_AA)
