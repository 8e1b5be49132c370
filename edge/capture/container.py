"""Tells a cut-off video file from a whole one, which the decoder does not.

Comparing frame counts would not do: edit lists, variable rates and a longer audio track all make
a whole file yield fewer frames than its header suggests.
"""

from pathlib import Path
from typing import BinaryIO

_MATROSKA = bytes.fromhex("1a45dfa3")
_SEGMENT = bytes.fromhex("18538067")
_MP4_MEDIA = (b"mdat", b"moov", b"moof")
_AVI_UNKNOWN_LENGTH = 0xFFFFFFFF


def is_truncated(path: Path) -> bool:
    """Whether an MP4, Matroska or AVI file is shorter than it says. Others state no length."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(256)
        if head[4:8] == b"ftyp":
            return _mp4_length(file, size) > size
    if head.startswith(_MATROSKA):
        return _matroska_length(head) > size
    if head.startswith(b"RIFF"):
        length = int.from_bytes(head[4:8], "little")
        return length != _AVI_UNKNOWN_LENGTH and length + 8 > size
    return False


def _mp4_length(file: BinaryIO, size: int) -> int:
    """Where the last box of media ends. Phones append data of their own that is no box."""
    position = end = 0
    while position < size:
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[:4], "big")
        if length == 1:
            length = int.from_bytes(header[8:], "big")
        if length < 8:  # 0 means to the end of the file
            break
        position += length
        if header[4:8] in _MP4_MEDIA:
            end = position
    return end


def _matroska_length(head: bytes) -> int:
    after_id = head.partition(_SEGMENT)[2]
    if not after_id:
        return 0
    width = 9 - after_id[0].bit_length()
    unknown = (1 << 7 * width) - 1  # all ones, as a live recorder writes
    length = int.from_bytes(after_id[:width], "big") & unknown
    return 0 if length == unknown else len(head) - len(after_id) + width + length
