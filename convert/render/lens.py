"""What a real camera does to a picture: shake, blur, exposure, noise and compression."""

import cv2
import numpy as np

from convert.render.scenery import noise


class Lens:
    def __init__(
        self, shape: tuple[int, int], rng: np.random.Generator, good: bool = False
    ) -> None:
        self._rng, self._shape = rng, shape
        self._blur = rng.uniform(0.2, 0.6) if rng.random() < 0.85 or good else rng.uniform(0.6, 1.2)
        self._shake = rng.uniform(0.1, 1.2) if rng.random() < 0.08 else 0
        self._grain = rng.exponential(1.3) * rng.standard_normal(
            (shape[0] + 16, shape[1] + 16), np.float32
        )
        self._quality = int(rng.integers(45, 96)) if rng.random() < 0.6 else 0
        contrast = rng.uniform(0.85, 1.25) if rng.random() < 0.8 or good else rng.uniform(0.4, 0.85)
        gamma = rng.uniform(0.7, 1.0) if good else rng.uniform(0.75, 1.35)
        curve = np.linspace(0, 1, 256) ** gamma * contrast
        lift = rng.uniform(0, max(1 - contrast, 0.08)) * 0.8
        self._curve = ((curve + lift) * 255).clip(0, 255).astype(np.uint8)

    def relit(self, image: np.ndarray) -> np.ndarray:
        """The same view under another light."""
        rng = self._rng
        patches = noise(self._shape, self._shape[0] * rng.uniform(0.2, 1), rng)
        return image * (rng.normal(1, 0.08) + patches * rng.exponential(0.05))

    def film(self, image: np.ndarray, zoom: float = 1.0) -> np.ndarray:
        rows, columns = self._shape
        if self._shake or zoom != 1:
            shift = cv2.getRotationMatrix2D((columns / 2, rows / 2), 0, zoom)
            shift[:, 2] = shift[:, 2] + self._rng.normal(0, self._shake, 2)
            image = cv2.warpAffine(image, shift, (columns, rows), borderMode=cv2.BORDER_REFLECT)
        y, x = self._rng.integers(16, size=2)
        image = (
            cv2.GaussianBlur(image, (5, 5), self._blur) + self._grain[y : y + rows, x : x + columns]
        )
        frame = cv2.LUT(image.clip(0, 255).astype(np.uint8), self._curve)
        if not self._quality:
            return frame
        packed = cv2.imencode(".jpg", frame, (cv2.IMWRITE_JPEG_QUALITY, self._quality))[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
