import os
import pickle
import zipfile

import cv2
import numpy as np
import pytest

from convert.data.photos import PASTS
from convert.data.stanford import stanford_photos
from convert.data.still import CALM
from edge.errors import BadInput

BOX = "<a><xmin>120</xmin><ymin>60</ymin><xmax>260</xmax><ymax>330</ymax></a>"


def add_photo(folder, name, seed, size=(400, 360), shoulders=(225, 165)):
    """Someone whose one bright hand is at the head, while the other arm hangs."""
    blotches = np.random.default_rng(seed).integers(0, 120, (9, 10), np.uint8)
    photo = cv2.circle(cv2.resize(blotches, (400, 360)), (160, 105), 9, (255,), cv2.FILLED)
    joints = np.full((17, 2), (190, 100), np.float32)
    joints[5:7, 0] = shoulders
    joints[7:11] = (240, 200), (160, 186), (240, 260), (160, 126)
    for part in ("JPEGImages", "Pose_anno", "XMLAnnotations"):
        (folder / part).mkdir(exist_ok=True)
    cv2.imwrite(folder / f"JPEGImages/{name}.jpg", cv2.resize(photo, size))
    (folder / f"Pose_anno/{name}.pkl").write_bytes(pickle.dumps(joints, 4))
    (folder / f"XMLAnnotations/{name}.xml").write_text(BOX)


def read(folder):
    with zipfile.ZipFile(folder / "gestures.zip", "w") as files:
        rows = "check/a.jpg,Stanford: smoking_001.jpg", "train/a.jpg,Stanford: phoning_001.jpg"
        files.writestr("index.csv", "\n".join(["file,source", *rows]))
    return list(stanford_photos(folder, folder, np.random.default_rng(0)))


def test_a_photo_kept_for_checking_is_left_out_under_any_name(tmp_path):
    add_photo(tmp_path, "smoking_001", seed=1)
    add_photo(tmp_path, "drinking_007", seed=1, size=(300, 270))
    add_photo(tmp_path, "phoning_001", seed=2)
    add_photo(tmp_path, "reading_001", seed=3)
    labels = [still.subjects[0].labels["gesture"] for still in read(tmp_path)]
    assert labels == ["phoning"] * PASTS + [CALM]


def test_the_joints_follow_the_photo_through_every_framing(tmp_path):
    for number in range(4):
        add_photo(tmp_path, f"phoning_00{number}", seed=number)
    stills = read(tmp_path)
    assert len(stills) == 4 * PASTS
    for still in stills:
        bright = np.argwhere(still.planes[..., 0] > 200).mean(axis=0)[::-1]
        assert still.subjects[0].landmarks["lead hand"] == pytest.approx(bright, abs=1.5)
        assert not still.subjects[0].rendered


def test_a_back_is_repeated_and_teaches_no_hands(tmp_path):
    add_photo(tmp_path, "fishing_001", seed=0, shoulders=(165, 225))
    assert [still.subjects[0].landmarks for still in read(tmp_path)] == [{}] * PASTS


def test_a_pose_file_cannot_run_code(tmp_path):
    class Hostile:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    add_photo(tmp_path, "phoning_001", seed=0)
    (tmp_path / "Pose_anno/phoning_001.pkl").write_bytes(pickle.dumps(Hostile()))
    with pytest.raises(BadInput, match="arrays only"):
        read(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(BadInput, match="no photos in JPEGImages"):
        read(tmp_path)
