"""COCO JSON with one record on each line."""

import json
from collections.abc import Sequence

Box = tuple[float, float, float, float]  # left, top, width, height
Record = dict[str, object]


def format_json_array(records: Sequence[object]) -> str:
    return "[\n" + ",\n".join(json.dumps(record, separators=(",", ":")) for record in records) + "\n]"


def format_coco(
    description: str, categories: Sequence[object], images: Sequence[object], annotations: Sequence[object]
) -> str:
    return (
        f'{{"info":{{"description":"{description}"}},\n'
        f'"categories":{format_json_array(categories)},\n'
        f'"images":{format_json_array(images)},\n'
        f'"annotations":{format_json_array(annotations)}}}\n'
    )
