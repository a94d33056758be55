"""Seeded datasets that exercise the boundary conditions of the protocols."""

import random

# Areas of exactly 32^2 and 96^2, and sides whose ratios are IoU thresholds.
BOX_SIZES = [(32, 32), (16, 64), (96, 96), (48, 192), (20, 20), (40, 60), (100, 100), (120, 200), (10, 10)]


def make_random_box(rng, on_grid):
    if on_grid:
        return [rng.randrange(0, 100, 10), rng.randrange(0, 100, 10), *rng.choice(BOX_SIZES)]
    digits = rng.choice([1, 2, 17])
    return [
        round(value, digits)
        for value in (*(rng.uniform(0, 150) for _ in "xy"), *(rng.uniform(2, 160) for _ in "wh"))
    ]


def make_nearby_box(rng, box):
    x, y, w, h = box
    kind = rng.randrange(5)
    if kind == 0:
        return list(box)
    if kind == 1:  # an IoU equal to a threshold, within double precision
        return [x, y, w * rng.randrange(9, 21) / 20, h]
    if kind == 2:  # halfway to a neighbor on the grid, so that two IoUs tie
        return [x + rng.choice([-5, 5]), y, w, h]
    if kind == 3:  # inside, as in a crowd
        return [x + w / 4, y + h / 4, w / 2, h / 2]
    return [
        x + rng.gauss(0, w / 10),
        y + rng.gauss(0, h / 10),
        w * rng.uniform(0.8, 1.2),
        h * rng.uniform(0.8, 1.2),
    ]


def make_case(seed, *, images=4, classes=3, objects=6, crowds=True, string_ids=None):
    """A COCO dataset and its results. `images`, `classes` and `objects` (per image) are upper bounds."""
    rng = random.Random(seed)
    image_ids = rng.sample(range(120), rng.randint(1, images))
    if rng.random() < 0.25 if string_ids is None else string_ids:
        image_ids = [rng.choice(["", "a", "B"]) + str(image) for image in image_ids]
    class_ids = rng.sample(range(2 * classes), rng.randint(1, classes))
    on_grid, score_levels = rng.random() < 0.6, rng.choice([2, 10, 10**6])
    annotations, results = [], []

    def add_object(image, category, box, crowd):
        area = box[2] * box[3] if rng.random() < 0.7 else rng.choice([1024, 9216, 500.5, 20000])
        annotations.append(
            {"image_id": image, "category_id": category, "bbox": box, "area": area, "iscrowd": int(crowd)}
        )

    def add_result(image, category, box):
        score = rng.randint(0, score_levels) / score_levels
        results.append({"image_id": image, "category_id": category, "bbox": box, "score": score})

    for image in image_ids:
        for _ in range(rng.randint(image == image_ids[0], objects)):
            category, box = rng.choice(class_ids), make_random_box(rng, on_grid)
            add_object(image, category, box, crowds and annotations != [] and rng.random() < 0.15)
            if rng.random() < 0.3:
                add_object(image, category, [box[0] + rng.choice([0, 10]), *box[1:]], False)
            for _ in range(rng.choice([0, 1, 1, 2, 4])):
                add_result(
                    image,
                    category if rng.random() < 0.9 else rng.choice(class_ids),
                    make_nearby_box(rng, box),
                )
        exceeds_max_dets = rng.random() < 0.03
        for _ in range(110 if exceeds_max_dets else rng.randint(image == image_ids[0], 4)):
            add_result(
                image,
                class_ids[0] if exceeds_max_dets else rng.choice(class_ids),
                make_random_box(rng, on_grid),
            )
    rng.shuffle(annotations)
    rng.shuffle(results)
    ground_truth = {
        "images": [{"id": image, "width": 400, "height": 400} for image in image_ids],
        "categories": [{"id": category, "name": f"class {category}"} for category in class_ids],
        "annotations": [record | {"id": number} for number, record in enumerate(annotations, 1)],
    }
    return ground_truth, results


def make_untied_case(seed):
    """Crowded images with no two scores or IoUs equal, for tools that leave ties to an unstable sort.
    Class 3 is never predicted, and class 4 has no objects."""
    rng = random.Random(seed)
    annotations, results = [], []

    def jitter_box(box, spread):
        x, y, w, h = box
        return [
            x + w * rng.uniform(-spread, spread),
            y + h * rng.uniform(-spread, spread),
            w * rng.uniform(0.9, 1.1),
            h,
        ]

    for image in range(25):
        for _ in range(rng.randrange(7)):
            category, box = rng.randrange(4), make_random_box(rng, on_grid=False)
            for member in [jitter_box(box, 0.15) for _ in range(rng.choice([1, 1, 3]))]:
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": image,
                        "category_id": category,
                        "bbox": member,
                        "area": member[2] * member[3],
                        "iscrowd": 0,
                    }
                )
                for _ in range(rng.choice([0, 1, 2, 4])):
                    predicted_class = (
                        category if category < 3 and rng.random() < 0.9 else rng.choice([0, 1, 2, 4])
                    )
                    spread = rng.uniform(0.01, 0.45)
                    results.append(
                        {
                            "image_id": image,
                            "category_id": predicted_class,
                            "bbox": jitter_box(member, spread),
                            "score": rng.uniform(0.6, 1) * (1 - 2.2 * spread),
                        }
                    )
    ground_truth = {
        "images": [{"id": image, "width": 400, "height": 400} for image in range(25)],
        "categories": [{"id": category, "name": f"class {category}"} for category in range(5)],
        "annotations": annotations,
    }
    return ground_truth, results


def make_federated_case(seed):
    """An LVIS dataset and its results. One image has over 300 predictions, and some boxes have no area."""
    ground_truth, results = make_case(seed, images=12, classes=9, objects=8, string_ids=False)
    rng = random.Random(seed)
    classes = [category["id"] for category in ground_truth["categories"]]
    for category in ground_truth["categories"]:
        category["frequency"] = rng.choice("rcf")
    for record in ground_truth["annotations"][1:]:
        record["ignore"] = int(rng.random() < 0.1)
        record["area"] *= rng.random() > 0.05
    for image in ground_truth["images"]:
        present = sorted(
            {
                entry["category_id"]
                for entry in ground_truth["annotations"]
                if entry["image_id"] == image["id"]
            }
        )
        image["neg_category_ids"] = [
            entry for entry in classes if entry not in present and rng.random() < 0.5
        ]
        image["not_exhaustive_category_ids"] = [entry for entry in present if rng.random() < 0.3]
    for _ in range(300):
        box = make_random_box(rng, on_grid=False)
        box[2] *= rng.random() > 0.03
        results.append(results[0] | {"category_id": rng.choice(classes), "bbox": box, "score": rng.random()})
    return ground_truth, results
