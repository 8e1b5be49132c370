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

SAMPLE = Path(__file__).with_name("sample.zip")
PARTS = {"calibration": (150, 130), "agreement": (100, 80)}
"""Far and close stills in each."""
QUALITY = 80


def write_sample(material: Path) -> None:
    with zipfile.ZipFile(SAMPLE, "w") as files:
        for seed, (part, counts) in enumerate(PARTS.items(), 1):
            far, close = (
                Batch(material, close, procedural=True, seed=seed) for close in (False, True)
            )
            stills = far.stills(counts[0]) + close.stills(counts[1])
            for number, still in enumerate(stills):
                stacked = np.vstack(cv2.split(still.planes))
                picture = cv2.imencode(".jpg", stacked, (cv2.IMWRITE_JPEG_QUALITY, QUALITY))[1]
                files.writestr(zipfile.ZipInfo(f"{part}/{number}.jpg"), picture.tobytes())
            people = [
                [
                    [np.round(s.box, 1).tolist(), s.labels, round(s.speed, 2), bool(s.clear)]
                    for s in still.subjects
                ]
                for still in stills
            ]
            files.writestr(
                zipfile.ZipInfo(f"{part}.json"), json.dumps(people), zipfile.ZIP_DEFLATED
            )


def read_sample(part: str) -> list[Still]:
    with zipfile.ZipFile(SAMPLE) as files:
        return [
            Still(
                cv2.merge(np.vsplit(read_grey(files, f"{part}/{number}.jpg"), 3)),
                [Subject(Box(*box), *rest) for box, *rest in people],
            )
            for number, people in enumerate(json.loads(files.read(f"{part}.json")))
        ]
