"""When a track is believed, and when it is given up."""

from edge.vision.scene import Scene
from edge.vision.track import RESTING_SPEED, Track

EVIDENCE_NEEDED, OVERWHELMING = 5.0, 14.0
"""With the second, someone on the move is believed at once: a runner is soon gone."""
STIRS_NEEDED = 3
"""Someone who has not gone anywhere must be seen to move so many times."""
TRIAL_SECONDS = 3.0
MISSED_SECONDS, HIDDEN_SECONDS = 1.1, 1.7
"""How long a track outlives its last sighting in the open, and behind somebody."""
OLD_SECONDS, CLEAR = 2.5, 6.0
"""That patience is earned in full by so long a life, and by such scores."""
LIFELESS_SECONDS, STILL_SECONDS = 20.0, 900.0
"""With no pixel moving for so long it is a thing: sooner if it never went anywhere."""
OUTSIDE, LEAVING = 0.22, 0.75
"""With less than this share of its box in the frame a track has left: sooner if it is missed."""


def proven(track: Track) -> bool:
    if track.travelled or track.stirs >= STIRS_NEEDED:
        return track.evidence >= EVIDENCE_NEEDED
    return track.evidence >= OVERWHELMING and track.stirs > 0 and track.filter.speed > RESTING_SPEED


def gone(track: Track, scene: Scene, t: float) -> bool:
    box, missed = track.box, track.missed
    x, y, width, height = box
    if not (width < 2 * x < 2 * scene.width - width and height < 2 * y < 2 * scene.height - height):
        inside = box.clipped(scene.width, scene.height).area / box.area
        if inside < (LEAVING if missed else OUTSIDE):
            return True
    if t - track.stirred_at > (STILL_SECONDS if track.travelled else LIFELESS_SECONDS):
        return True
    if not track.id:
        return track.evidence < 0 or t - track.born_at > TRIAL_SECONDS
    if not missed and not track.exposure:
        return False
    patience = max(min((track.seen_at - track.born_at) / OLD_SECONDS, track.score / CLEAR, 1), 0.2)
    lost = missed and t - track.seen_at > HIDDEN_SECONDS * patience
    return lost or track.exposure > MISSED_SECONDS * patience
