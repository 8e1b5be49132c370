"""Opens OpenCV's FFmpeg decoder in the same way for files and for streams."""

import os

import cv2

from edge.capture.frame import refuse_absurd_size


def open_decoder(url: str, name: object, options: str = "", timeout: float = 0) -> cv2.VideoCapture:
    """Check `isOpened()`. `options` are FFmpeg's, as `key;value|key;value`."""
    os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = options  # OpenCV has no other way in
    milliseconds = round(timeout * 1000)
    parameters = [
        *(cv2.CAP_PROP_N_THREADS, 1),  # each thread holds frames, which costs memory and delay
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, milliseconds),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, milliseconds),
    ]
    # Naming the backend keeps the others from trying, and from printing the URL when they fail.
    decoder = cv2.VideoCapture(url, cv2.CAP_FFMPEG, parameters)
    decoder.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    size = decoder.get(cv2.CAP_PROP_FRAME_WIDTH), decoder.get(cv2.CAP_PROP_FRAME_HEIGHT)
    refuse_absurd_size(name, *size)
    return decoder
