"""Whichever of the two TFLite interpreters is installed."""

import os
from pathlib import Path

try:
    from ai_edge_litert.interpreter import Interpreter

    NAME = "ai-edge-litert"
except ImportError:
    from tflite_runtime.interpreter import Interpreter  # type: ignore[no-redef]

    NAME = "tflite-runtime"

STDERR = 2


def load(content: bytes) -> Interpreter:
    """Ready to run, on one thread. Its C++ announces itself on standard error, with no switch."""
    stderr = os.dup(STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), STDERR)
        interpreter = Interpreter(model_content=content, num_threads=1)
        interpreter.allocate_tensors()
        return interpreter
    finally:
        os.dup2(stderr, STDERR)
        os.close(stderr)
