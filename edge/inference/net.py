"""One full-int8 net, with the window that it reads."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from edge.errors import BadInput, Failure
from edge.inference.features import reader_for
from edge.inference.interpreter import NAME, load
from edge.inference.manifest import Model
from edge.vision.box import Box
from edge.vision.scene import Scene

SIGN = np.uint8(128)
"""The input's zero point is -128, so flipping this bit quantises a uint8 pixel."""
ROUNDING = 3
"""CPUs round int8 arithmetic differently, by this many steps at most."""


class Net:
    def __init__(self, model: Model, content: bytes, outputs: int) -> None:
        self._model, self.reader = model, reader_for(model.view)
        try:
            self._interpreter = load(content)
        except (ValueError, RuntimeError) as error:
            reason = str(error).partition("\n")[0]
            raise BadInput(f"{NAME} cannot load the model {model.file}: {reason}") from error
        inlet = self._interpreter.get_input_details()[0]
        outlet = self._interpreter.get_output_details()[0]
        found = [(end["dtype"], *end["shape"]) for end in (inlet, outlet)]
        wanted = [(np.int8, 1, *self.reader.shape), (np.int8, 1, outputs)]
        if found != wanted or not np.allclose(inlet["quantization"], (1 / 255, -128)):
            raise BadInput(f"the model {model.file} has other inputs or outputs than its manifest")
        self._input = self._interpreter.tensor(inlet["index"])
        self._output = self._interpreter.tensor(outlet["index"])
        self._scale, self._zero = outlet["quantization"]

    @classmethod
    def load(cls, model: Model, folder: Path, outputs: int) -> "Net":
        return cls(model, model.read(folder), outputs)

    def quantised(self, window: np.ndarray) -> list[int]:
        np.bitwise_xor(window, SIGN, out=self._input()[0].view(np.uint8))
        self._interpreter.invoke()
        return self._output()[0].tolist()

    def run(self, window: np.ndarray) -> list[float]:
        return [(value - self._zero) * self._scale for value in self.quantised(window)]

    def read(
        self, scene: Scene, box: Box, speed: float = 0.0, taken: Iterable[Box] = ()
    ) -> list[float]:
        return self.run(self.reader.read(scene, box, speed, taken))

    def answer_to_pattern(self) -> list[int]:
        pattern = np.arange(math.prod(self.reader.shape)) ** 2 // 7 % 256
        return self.quantised(pattern.astype(np.uint8).reshape(self.reader.shape))

    def check(self) -> None:
        answer, known = self.answer_to_pattern(), self._model.known_output
        if len(answer) != len(known) or np.abs(np.subtract(answer, known)).max() > ROUNDING:
            raise Failure(f"the model {self._model.file} gives {answer} on this CPU, not {known}")
