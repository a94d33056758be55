"""Seeded datasets for the benchmark protocols, with ties, duplicates, regions and boxes past the border.

Each `write_*` function takes the `write` fixture and returns the arguments that evaluate its files."""

import json
import random

from support.edge_cases import make_federated_case
from support.mask_cases import make_federated_mask_case

WIDTH, HEIGHT = 120, 90
CASE_COUNT = 4
HIERARCHY = {
    "LabelName": "/m/root",
    "Subcategory": [
        {
            "LabelName": "/m/animal",
            "Subcategory": [{"LabelName": "/m/pet", "Subcategory": [{"LabelName": "/m/cat"}]}],
            "Part": [{"LabelName": "/m/wheel"}],
        },
        {"LabelName": "/m/toy", "Subcategory": [{"LabelName": "/m/cat"}, {"LabelName": "/m/ball"}]},
        {"LabelName": "/m/wheel"},
    ],
}
OPEN_IMAGES_CLASSES = ["/m/animal", "/m/pet", "/m/cat", "/m/toy", "/m/ball", "/m/wheel"]


def format_rows(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def draw_box(rng, max_side=24):
    return [
        rng.randint(-4, WIDTH - 6),
        rng.randint(-4, HEIGHT - 6),
        *(rng.randint(4, max_side) for _ in "wh"),
    ]


def perturb_box(rng, box):
    """An exact copy, a copy whose IoU is exactly 0.5, a small part, or a nearby box."""
    x, y, w, h = box
    nearby = [round(value + rng.uniform(-1.5, 1.5), 1) for value in box]
    return rng.choice([box, [x, y, w, h / 2], [x + 1, y + 1, w / 4, h / 4], nearby, nearby, nearby])


def draw_predictions(rng, objects, classes):
    """(box, class) pairs: up to three for each such pair in `objects`, and some background."""
    near = [
        (perturb_box(rng, box), name) for box, name in objects for _ in range(rng.choice([0, 1, 1, 2, 3]))
    ]
    return near + [(draw_box(rng), rng.choice(classes)) for _ in range(rng.randint(0, 3))]


def write_visdrone_case(write, seed, image_count=8):
    """Odd seeds list the results in random order. The first image has more rows than the toolkit keeps."""
    rng = random.Random(seed)
    classes = [1, 1, 1, 4, 4, 10]
    for image in range(image_count):
        objects = [(draw_box(rng), rng.choice(classes)) for _ in range(rng.randint(1, 9))]
        regions = [[*draw_box(rng, 45), 0, 0, 0, 0] for _ in range(rng.randint(0, 4))]
        labels = [[*box, int(rng.random() > 0.1), name, 0, 1] for box, name in objects]
        write(f"annotations/{image:03}.txt", format_rows([*regions, *labels, [*draw_box(rng), 0, 11, 0, 0]]))
        predictions = [*draw_predictions(rng, objects, classes), (draw_box(rng), 1)]
        if image == 0:
            predictions += [(draw_box(rng), 4) for _ in range(800)]
        results = [[*box, rng.randint(1, 20) / 20, name, -1, -1] for box, name in predictions]
        rng.shuffle(results)
        if seed % 2 == 0:
            results.sort(key=lambda row: (row[5], -row[4]))
        write(f"results/{image:03}.txt", format_rows(results))
    return ["annotations", "results", "--protocol", "visdrone", "--image-size", f"{WIDTH}x{HEIGHT}"]


def make_crowdhuman_records(seed, image_count=60):
    rng = random.Random(seed)
    labels, results = [], []
    for image in rng.sample(range(image_count), image_count):
        boxes = [draw_box(rng, 40) for _ in range(rng.randint(1, 6))]
        boxes += boxes[: rng.randint(0, 1)]
        gtboxes = [
            {"tag": "mask" if rng.random() < 0.1 else "person", "fbox": box, "hbox": box}
            | {"extra": {"ignore": int(rng.random() < 0.1)}}
            for box in boxes
        ]
        predictions = draw_predictions(rng, [(box, None) for box in boxes], [None])
        dtboxes = [
            {"box": box, "score": rng.randint(1, 10) / 20 + 0.4 * (box in boxes)} for box, _ in predictions
        ]
        labels.append({"ID": f"{image:03},a", "gtboxes": gtboxes})
        results.append({"ID": f"{image:03},a", "width": WIDTH, "height": HEIGHT, "dtboxes": dtboxes})
    return labels, results


def write_odgt(write, name, records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def write_crowdhuman_case(write, seed):
    labels, results = make_crowdhuman_records(seed)
    paths = [write_odgt(write, "gt.odgt", labels), write_odgt(write, "results.odgt", results)]
    return [*paths, "--protocol", "crowdhuman"]


def normalize_corners(box):
    """XMin, XMax, YMin, YMax. The divisor is a power of 2, so that an IoU of 0.5 stays exact."""
    x, y, w, h = box
    return [(value + 8) / 256 for value in (x, x + w, y, y + h)]


def write_open_images_case(write, seed, image_count=25):
    """Scores are tied only between classes, since the reference's sort is not stable."""
    rng = random.Random(seed)
    boxes = [["ImageID", "LabelName", "XMin", "XMax", "YMin", "YMax", "IsGroupOf"]]
    labels = [["ImageID", "LabelName", "Confidence"]]
    results = [["ImageID", "LabelName", "Score", "XMin", "XMax", "YMin", "YMax"]]
    scores = {name: [*rng.sample(range(1, 1000), 999), 0] for name in OPEN_IMAGES_CLASSES}
    for image in (f"{index:03}f" for index in range(image_count)):
        objects = [(draw_box(rng, 40), rng.choice(OPEN_IMAGES_CLASSES)) for _ in range(rng.randint(0, 5))]
        objects += objects[:1]
        boxes += [[image, name, *normalize_corners(box), int(rng.random() < 0.3)] for box, name in objects]
        labels += [[image, name, rng.randint(0, 1)] for name in rng.sample(OPEN_IMAGES_CLASSES, 2)]
        confused = [(box, rng.choice(OPEN_IMAGES_CLASSES)) for box, _ in objects]
        predictions = draw_predictions(rng, objects + confused, OPEN_IMAGES_CLASSES)
        for box, name in [*predictions, ([5, 5, 0, 9], "/m/cat")]:
            results.append([image, name, scores[name].pop() / 1000, *normalize_corners(box)])
    return [
        write("boxes.csv", format_rows(boxes)),
        write("results.csv", format_rows(results)),
        *("--image-labels", write("labels.csv", format_rows(labels))),
        *("--hierarchy", write("hierarchy.json", HIERARCHY)),
    ]


def write_lvis_fixed_case(write, seed):
    """The most frequent class gets 10,000 more predictions, so the limit falls among tied scores. Most are
    on an image where the class is not evaluated. The last seed has masks, and boxes of another size."""
    rng = random.Random(seed)
    has_masks = seed == CASE_COUNT - 1
    ground_truth, results = (make_federated_mask_case if has_masks else make_federated_case)(seed)
    classes = [record["category_id"] for record in results]
    records = [record for record in results if record["category_id"] == max(classes, key=classes.count)]
    median = sorted(records, key=lambda record: record["score"])[len(records) // 2]
    image = next(image for image in ground_truth["images"] if image["id"] == median["image_id"])
    unverified = image | {"id": 10**6, "file_name": "unverified.jpg", "neg_category_ids": []}
    ground_truth["images"].append(unverified | {"not_exhaustive_category_ids": []})
    filler_count = 10000 - len(records) * 3 // 4
    results += [median | {"image_id": unverified["id"], "score": 1}] * filler_count
    results += [record | {"score": median["score"]} for record in records]
    rng.shuffle(results)
    if has_masks:
        results = [record | {"bbox": [0, 0, 200, 200]} for record in results]
    paths = [write("gt.json", ground_truth), write("results.json", results)]
    return [*paths, "--protocol", "lvis-fixed", "--iou-type", "segm" if has_masks else "bbox"]


CASE_WRITERS = {
    "lvis-fixed": write_lvis_fixed_case,
    "visdrone": write_visdrone_case,
    "crowdhuman": write_crowdhuman_case,
    "open-images": write_open_images_case,
}
