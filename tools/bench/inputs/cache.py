"""Generated files, kept between runs."""

import gc
import hashlib
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from bench.inputs.iou_types import WORKLOADS, write_shape_workload
from bench.inputs.pair import GROUND_TRUTH, PREDICTIONS, Documents, Pair
from bench.inputs.workload import SHAPES, write_workload

Writer = Callable[[Path, np.random.Generator], None]
Deriver = Callable[[Documents, Path, np.random.Generator], None]


@dataclass(frozen=True)
class Cache:
    root: Path
    seed: int

    def get_directory(self, name: str, write: Writer, source: Pair | None = None) -> Path:
        """The output of `write`, regenerated if the seed, the source files or this package change."""
        code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        file_stats = [(p, p.stat().st_size, p.stat().st_mtime_ns) for p in source.paths] if source else []
        key = hashlib.sha256(repr((self.seed, code, file_stats)).encode()).hexdigest()[:12]
        directory = self.root.resolve() / f"{name}-{key}"
        if not directory.exists():
            self.generate_directory(directory, write)
        return directory

    def generate_directory(self, directory: Path, write: Writer) -> None:
        print(f"Writing {directory}", file=sys.stderr)
        directory.parent.mkdir(parents=True, exist_ok=True)
        gc.disable()  # it would traverse millions of records repeatedly
        try:
            with tempfile.TemporaryDirectory(dir=directory.parent) as temp_directory:
                staging = Path(temp_directory, "staging")
                staging.mkdir()
                write(staging, np.random.default_rng(self.seed))
                staging.rename(directory)
        finally:
            gc.enable()

    def get_workload(self, name: str, image_divisor: int = 1) -> Pair:
        shape = SHAPES[name] if name in SHAPES else WORKLOADS[name].shape
        shape = replace(shape, images=shape.images // image_divisor)
        write = (
            partial(write_workload, shape)
            if name in SHAPES
            else partial(write_shape_workload, replace(WORKLOADS[name], shape=shape))
        )
        directory = self.get_directory(name if image_divisor == 1 else f"{name}-over-{image_divisor}", write)
        return Pair(name, directory / GROUND_TRUTH, directory / PREDICTIONS)

    def get_derived_directory(self, pair: Pair, derive: Deriver) -> Path:
        return self.get_directory(
            derive.__name__, lambda output, rng: derive(Documents.read(pair), output, rng), pair
        )

    def get_derived(self, pair: Pair, derive: Deriver) -> Pair:
        directory = self.get_derived_directory(pair, derive)
        return Pair(
            f"from {pair.name}",
            next(directory.glob(GROUND_TRUTH + "*")),
            next(directory.glob(PREDICTIONS + "*")),
        )
