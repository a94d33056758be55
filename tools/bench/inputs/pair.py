"""A ground truth with its predictions: as files, and as parsed COCO JSON."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]
GROUND_TRUTH, PREDICTIONS = "gt.json", "pred.json"


@dataclass(frozen=True)
class Pair:
    name: str
    ground_truth: Path
    predictions: Path

    @property
    def paths(self) -> tuple[Path, Path]:
        return self.ground_truth, self.predictions

    @property
    def megabytes(self) -> float:
        return sum(path.stat().st_size for path in self.paths) / 1e6

    def __str__(self) -> str:
        return f"{self.name}, {self.megabytes:,.1f} MB"


@dataclass
class Documents:
    ground_truth: dict[str, Any]
    predictions: list[Record]

    @classmethod
    def read(cls, pair: Pair) -> "Documents":
        return cls(json.loads(pair.ground_truth.read_bytes()), json.loads(pair.predictions.read_bytes()))

    def write(self, directory: Path, indent: int | None = None) -> None:
        (directory / GROUND_TRUTH).write_text(json.dumps(self.ground_truth, indent=indent))
        (directory / PREDICTIONS).write_text(json.dumps(self.predictions, indent=indent))

    @property
    def images(self) -> list[Record]:
        return list(self.ground_truth["images"])

    @property
    def objects(self) -> list[Record]:
        return list(self.ground_truth["annotations"])

    @property
    def boxes(self) -> list[Record]:
        return self.objects + self.predictions

    def rank_ids(self, section: str) -> dict[Any, int]:
        """The index of each id of "images" or "categories", in ascending order."""
        return {
            key: rank
            for rank, key in enumerate(sorted(record["id"] for record in self.ground_truth[section]))
        }

    def group_by_image(self, records: list[Record]) -> dict[Any, list[Record]]:
        groups: dict[Any, list[Record]] = {image["id"]: [] for image in self.images}
        for record in records:
            groups[record["image_id"]].append(record)
        return groups


def get_image_size(image: Record) -> tuple[int, int]:
    return int(image.get("width", 640)), int(image.get("height", 480))
