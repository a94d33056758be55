"""The lower bound on any evaluator's time: reading its input."""

import os
from pathlib import Path

from bench.workers import Stopwatch


def read_files(stopwatch: Stopwatch, *paths: str) -> None:
    """Reads the files, and those under the directories, on one core into one reused buffer."""
    files = [str(file) for path in map(Path, paths) for file in (path, *path.rglob("*")) if file.is_file()]
    buffers = [bytearray(256 * 1024)]
    with stopwatch:
        for file in files:
            descriptor = os.open(file, os.O_RDONLY)
            while os.readv(descriptor, buffers):
                pass
            os.close(descriptor)
