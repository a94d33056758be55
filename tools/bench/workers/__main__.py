"""Runs one task: python -m bench.workers MODULE.FUNCTION ARGUMENT..."""

import json
import sys
from importlib import import_module

from bench.workers import Stopwatch


def main(task: str, *arguments: str) -> None:
    module, function = task.split(".")
    stopwatch = Stopwatch()
    value = getattr(import_module(f"bench.workers.{module}"), function)(stopwatch, *arguments)
    print("\n" + json.dumps({"value": value, "seconds": stopwatch.seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
