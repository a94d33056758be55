"""Tasks that run in a process of their own and time themselves.

A task imports what it needs, then does the timed work inside `with stopwatch:`. Its objects outlive that
block, so freeing them is not timed.
"""

import time


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0
        self.started = 0.0

    def __enter__(self) -> None:
        self.started = time.perf_counter()

    def __exit__(self, *exception: object) -> None:
        self.seconds += time.perf_counter() - self.started
