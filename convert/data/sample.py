"""The committed sample: procedural renderings to calibrate on, check on and rehearse."""

import json
import zipfile
from pathlib import Path

import cv2
import numpy as np

from convert.data.photos import read_grey
from convert.data.rendered import Batch
from convert.data.still import Still, Subject
from edge.vision.box import Box
from edge.vision.scene import PLANES

SAMPLE = Path(__file__).with_name("sample.zip")
PARTS = {
    "calibration": {"far": 150, "close": 70, "active": 70},
    "agreement": {"far": 100, "close": 45, "active": 60},
}
QUALITY = 60


def write_sample(material: Path) -> None:
    """A still is one tall picture: its planes, then its past frames."""
    with zipfile.ZipFile(SAMPLE, "w") as files:
        for seed, (part, counts) in enumerate(PARTS.items(), 1):
            stills = [
                still
                for framing, count in counts.items()
                for still in Batch(material, framing, procedural=True, seed=seed).stills(count)
            ]
            index = []
            for number, still in enumerate(stills):
                stacked = np.vstack([*cv2.split(still.planes), *(grey for _, grey in still.past)])
                picture = cv2.imencode(".webp", stacked, (cv2.IMWRITE_WEBP_QUALITY, QUALITY))[1]
                files.writestr(zipfile.ZipInfo(f"{part}/{number}.webp"), picture.tobytes())
                people = [
                    [np.round(s.box, 1).tolist(), s.labels, round(s.speed, 2), bool(s.clear)]
                    for s in still.subjects
                ]
                index.append([people, [round(age, 3) for age, _ in still.past]])
            files.writestr(zipfile.ZipInfo(f"{part}.json"), json.dumps(index), zipfile.ZIP_DEFLATED)


def read_sample(part: str) -> list[Still]:
    stills, count = [], len(PLANES)
    with zipfile.ZipFile(SAMPLE) as files:
        for number, (people, ages) in enumerate(json.loads(files.read(f"{part}.json"))):
            pictures = np.vsplit(read_grey(files, f"{part}/{number}.webp"), count + len(ages))
            subjects = [Subject(Box(*box), *rest) for box, *rest in people]
            past = list(zip(ages, pictures[count:], strict=True))
            stills.append(Still(cv2.merge(pictures[:count]), subjects, past=past))
    return stills
