"""Converting COCO labels into a new directory."""

import subprocess
import tempfile
from pathlib import Path

from bench.workers import Stopwatch


def run_boxeval(stopwatch: Stopwatch, executable: str, source: str, target: str) -> None:
    with tempfile.TemporaryDirectory() as directory, stopwatch:
        command = [executable, "convert", source, f"{directory}/out", "--to", target]
        subprocess.run(command, check=True, capture_output=True)


def run_globox(stopwatch: Stopwatch, source: str, target: str) -> None:
    from globox import AnnotationSet

    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "out")
        with stopwatch:
            annotations = AnnotationSet.from_coco(source)
            if target == "yolo":
                indices = {label: index for index, label in enumerate(sorted(annotations._labels()))}
                annotations.save_yolo_v5(output, label_to_id=indices)
            elif target == "voc":
                annotations.save_pascal_voc(output)
            elif target == "csv":
                annotations.save_openimage(output.with_suffix(".csv"))
            else:
                annotations.save_coco(output.with_suffix(".json"), auto_ids=True)
