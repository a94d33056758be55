"""The examples of masks, keypoints and rotated boxes, which share one scene generator and one detector."""

import cmath
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from generator.coco_text import Box, Record, format_coco, format_json_array
from generator.sampling import RandomSource, sigmoid

Points = list[complex]  # x is the real part, y the imaginary part

SHAPE_WIDTH, SHAPE_HEIGHT = 480, 320
SHAPE_DETECTOR_SKILLS = {"predictions.json": 1.0, "predictions_new.json": 1.5}


@dataclass(frozen=True)
class ShapeObject:
    name: str
    center: complex
    radius: float
    angle: float  # in radians, clockwise
    difficulty: float
    seed: str  # of the details that its predictions share with it, such as its pose


@dataclass(frozen=True)
class ShapeExample:
    description: str
    image_count: int
    mean_object_count: float
    classes: Mapping[str, tuple[float, float]]  # median radius in pixels, and difficulty
    annotate: Callable[[RandomSource, ShapeObject], Record]
    predict: Callable[[RandomSource, ShapeObject, float], Record]  # the float is the error, from 0 to 1
    category_fields: Record


def sample_offset(rng: RandomSource, deviation: float) -> complex:
    return complex(rng.normal(0, deviation), rng.normal(0, deviation))


def compute_bounds(points: Points) -> Box:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return round(min(xs), 1), round(min(ys), 1), round(max(xs) - min(xs), 1), round(max(ys) - min(ys), 1)


def make_circle(radii: Sequence[float]) -> Points:
    return [cmath.rect(radius, math.tau * i / len(radii)) for i, radius in enumerate(radii)]


# The outline of each part within the unit circle, then its holes.
PART_RINGS = {
    "gear": [make_circle([1, 1, 0.76, 0.76] * 9), make_circle([0.25] * 12)],
    "washer": [make_circle([1] * 24), make_circle([0.48] * 16)],
    "nut": [make_circle([1] * 6), make_circle([0.42] * 16)],
    "bolt": [
        [
            -0.9 - 0.42j,
            -0.5 - 0.42j,
            -0.5 - 0.2j,
            0.97 - 0.2j,
            0.97 + 0.2j,
            -0.5 + 0.2j,
            -0.5 + 0.42j,
            -0.9 + 0.42j,
        ]
    ],
    "bracket": [[-0.7 - 0.7j, -0.25 - 0.7j, -0.25 + 0.25j, 0.7 + 0.25j, 0.7 + 0.7j, -0.7 + 0.7j]],
}


def transform_part(part: ShapeObject) -> list[Points]:
    scale = cmath.rect(part.radius, part.angle)
    return [[part.center + scale * point for point in ring] for ring in PART_RINGS[part.name]]


def rasterize_rings(rings: list[Points]) -> list[int]:
    """Column-major run lengths, by the even-odd rule at pixel centers."""
    edges = [(a, b) for ring in rings for a, b in zip(ring, ring[1:] + ring[:1], strict=True)]
    changes: set[int] = set()
    for a, b in edges:
        low, high = sorted((a.real, b.real))
        for x in range(max(math.ceil(low - 0.5), 0), min(math.ceil(high - 0.5), SHAPE_WIDTH)):
            y = a.imag + (b.imag - a.imag) * (x + 0.5 - a.real) / (b.real - a.real)
            changes ^= {x * SHAPE_HEIGHT + min(max(round(y), 0), SHAPE_HEIGHT - 1)}
    return [
        end - start for start, end in itertools.pairwise([0, *sorted(changes), SHAPE_WIDTH * SHAPE_HEIGHT])
    ]


def encode_rle(runs: list[int]) -> Record:
    """COCO's compressed RLE: signed differences, 5 bits to a character."""
    characters = []
    for index, run in enumerate(runs):
        value = run - runs[index - 2] if index > 2 else run
        while not -16 <= value < 16:
            characters.append(chr(80 + (value & 31)))
            value >>= 5
        characters.append(chr(48 + (value & 31)))
    return {"size": [SHAPE_HEIGHT, SHAPE_WIDTH], "counts": "".join(characters)}


def annotate_part(_: RandomSource, part: ShapeObject) -> Record:
    rings = transform_part(part)
    runs = rasterize_rings(rings)
    polygon = [round(value, 1) for point in rings[0] for value in (point.real, point.imag)]
    segmentation = encode_rle(runs) if len(rings) > 1 else [polygon]  # a polygon cannot have holes
    return {"bbox": compute_bounds(rings[0]), "area": sum(runs[1::2]), "segmentation": segmentation}


def predict_part(rng: RandomSource, part: ShapeObject, error: float) -> Record:
    shift = sample_offset(rng, 0.13 * error * part.radius)
    rings = [
        [point + shift + sample_offset(rng, 0.5 * error * part.radius / len(ring) ** 0.7) for point in ring]
        for ring in transform_part(part)
    ]
    if rng.bernoulli(0.4 * error):
        del rings[1:]
    return {"bbox": compute_bounds(rings[0]), "segmentation": encode_rle(rasterize_rings(rings))}


# COCO's keypoints after the nose, with their relative localization errors. Each has a left and a right.
JOINT_ERRORS = {
    "eye": 0.3,
    "ear": 0.4,
    "shoulder": 0.7,
    "elbow": 0.9,
    "wrist": 1.2,
    "hip": 1,
    "knee": 1,
    "ankle": 1.3,
}
KEYPOINT_NAMES = ["nose", *(f"{side}_{joint}" for joint in JOINT_ERRORS for side in ("left", "right"))]
SKELETON = [[1, 2], [1, 3], [2, 3], [6, 7], [12, 13]] + [
    [start + side, end + side]
    for start, end in ((2, 4), (4, 6), (6, 8), (8, 10), (6, 12), (12, 14), (14, 16))
    for side in (0, 1)
]


def make_pose(person: ShapeObject) -> Points:
    rng = RandomSource(person.seed)
    sides = []
    for sign in (1, -1):
        shoulder, hip = 0.2 * sign - 0.58j, 0.12 * sign + 0.05j
        elbow = shoulder + cmath.rect(0.32, math.pi / 2 - sign * rng.uniform(0.1, 1.5))
        wrist = elbow + cmath.rect(0.28, math.pi / 2 - sign * rng.uniform(-0.6, 2.6))
        knee = hip + cmath.rect(0.45, math.pi / 2 - sign * rng.uniform(-0.1, 0.55))
        ankle = knee + cmath.rect(0.43, math.pi / 2 - sign * rng.uniform(-0.35, 0.3))
        sides.append([0.045 * sign - 0.87j, 0.1 * sign - 0.83j, shoulder, elbow, wrist, hip, knee, ankle])
    scale = cmath.rect(person.radius, 0.15 * math.sin(person.angle))
    return [person.center + scale * point for point in (-0.81j, *itertools.chain(*zip(*sides, strict=True)))]


def compute_person_box(points: Points, radius: float) -> Box:
    return compute_bounds([point + sign * 0.08 * radius * (1 + 1j) for point in points for sign in (1, -1)])


def annotate_person(rng: RandomSource, person: ShapeObject) -> Record:
    points = make_pose(person)
    box = compute_person_box(points, person.radius)
    visibilities = [rng.weighted_choice({0: 0.07, 1: 0.08, 2: 0.85}) for _ in points]
    triples = [
        (round(point.real), round(point.imag), visibility) if visibility else (0, 0, 0)
        for point, visibility in zip(points, visibilities, strict=True)
    ]
    return {
        "bbox": box,
        "area": round(0.7 * person.radius**2),
        "num_keypoints": sum(map(bool, visibilities)),
        "keypoints": list(itertools.chain(*triples)),
    }


def predict_person(rng: RandomSource, person: ShapeObject, error: float) -> Record:
    points = make_pose(person)
    points[0] += sample_offset(rng, 0.05 * error * person.radius)
    for left, joint_error in zip(range(1, len(points), 2), JOINT_ERRORS.values(), strict=True):
        for index in (left, left + 1):
            outlier_factor = 4 if rng.bernoulli(0.12 * joint_error * error) else 1
            points[index] += sample_offset(rng, 0.17 * outlier_factor * joint_error * error * person.radius)
        if rng.bernoulli(0.15 * joint_error * error):
            points[left], points[left + 1] = points[left + 1], points[left]
    keypoints = [value for point in points for value in (round(point.real, 1), round(point.imag, 1), 1)]
    return {"bbox": compute_person_box(points, person.radius), "keypoints": keypoints}


VEHICLE_ASPECTS = {"car": 0.45, "truck": 0.3, "ship": 0.24, "plane": 0.85}


def make_rotated_box(vehicle: ShapeObject) -> list[float]:
    length = 2 * vehicle.radius / math.hypot(1, VEHICLE_ASPECTS[vehicle.name])
    return [vehicle.center.real, vehicle.center.imag, length, length * VEHICLE_ASPECTS[vehicle.name]]


def annotate_vehicle(_: RandomSource, vehicle: ShapeObject) -> Record:
    x, y, width, height = (round(value, 1) for value in make_rotated_box(vehicle))
    return {"obb": [x, y, width, height, round(vehicle.angle, 3)], "area": round(width * height, 2)}


def predict_vehicle(rng: RandomSource, vehicle: ShapeObject, error: float) -> Record:
    box = make_rotated_box(vehicle)
    values = [round(max(rng.normal(value, 0.27 * error * box[3]), 1), 1) for value in box]
    return {"obb": [*values, round(rng.normal(vehicle.angle, 0.25 * error), 3)]}


SHAPE_EXAMPLES = {
    "masks": ShapeExample(
        "Synthetic machine parts",
        40,
        3.6,
        {"gear": (46, -0.3), "washer": (22, 0), "nut": (20, 0), "bolt": (36, 0.3), "bracket": (42, 0.1)},
        annotate_part,
        predict_part,
        {},
    ),
    "keypoints": ShapeExample(
        "Synthetic people",
        50,
        1.8,
        {"person": (85, 0)},
        annotate_person,
        predict_person,
        {"keypoints": KEYPOINT_NAMES, "skeleton": SKELETON},
    ),
    "rotated": ShapeExample(
        "Synthetic aerial scenes",
        40,
        7,
        {"car": (15, 0.4), "truck": (27, 0.2), "ship": (48, 0), "plane": (42, -0.7)},
        annotate_vehicle,
        predict_vehicle,
        {},
    ),
}


def sample_shape_object(rng: RandomSource, example: ShapeExample) -> ShapeObject:
    name = rng.weighted_choice(dict.fromkeys(example.classes, 1))
    median_radius, difficulty = example.classes[name]
    log_scale = rng.uniform(-0.45, 0.45)
    radius = median_radius * math.exp(log_scale)
    center = complex(
        *(rng.uniform(1.1 * radius, size - 1.1 * radius) for size in (SHAPE_WIDTH, SHAPE_HEIGHT))
    )
    difficulty = rng.normal(difficulty - log_scale, 0.75)
    return ShapeObject(name, center, radius, rng.uniform(-1.5, 1.5), difficulty, str(rng.random_fraction()))


def make_shape_frame(rng: RandomSource, example: ShapeExample) -> list[ShapeObject]:
    objects: list[ShapeObject] = []
    count = 1 + rng.sample_count(example.mean_object_count)
    for candidate in (sample_shape_object(rng, example) for _ in range(2 * count)):
        if all(
            abs(candidate.center - other.center) > 0.8 * (candidate.radius + other.radius)
            for other in objects
        ):
            objects.append(candidate)
    return objects[:count]


def detect_shapes(
    rng: RandomSource, example: ShapeExample, skill: float, objects: list[ShapeObject]
) -> Iterator[tuple[str, Record, float]]:
    for shape in objects:
        quality = rng.normal(skill - shape.difficulty, 0.4)
        if not rng.bernoulli(sigmoid(1.5 * quality + 2)):
            continue
        score = 0.97 * sigmoid(rng.normal(1.25 * quality - 0.3, 0.6))
        is_confused = rng.bernoulli(0.2 * sigmoid(-quality))
        name = rng.weighted_choice(dict.fromkeys(example.classes, 1)) if is_confused else shape.name
        yield name, example.predict(rng, shape, 0.1 + 0.8 * sigmoid(-1.1 * quality)), score
        if rng.bernoulli(0.1):  # a duplicate
            yield name, example.predict(rng, shape, 1), score * rng.random_fraction()
    for _ in range(rng.sample_count(0.25 * example.mean_object_count)):  # false positives
        shape = sample_shape_object(rng, example)
        yield shape.name, example.predict(rng, shape, 1), 0.9 * sigmoid(rng.normal(-skill - 0.5, 1.4))


def generate_shape_example(seed: str, example: ShapeExample) -> Iterator[tuple[str, str]]:
    rng = RandomSource(seed)
    class_ids = {name: number for number, name in enumerate(example.classes, 1)}
    frames = {number: make_shape_frame(rng, example) for number in range(1, example.image_count + 1)}
    categories = [
        {"id": number, "name": name, **example.category_fields} for name, number in class_ids.items()
    ]
    images = [
        {"id": n, "file_name": f"{n:04}.jpg", "width": SHAPE_WIDTH, "height": SHAPE_HEIGHT} for n in frames
    ]
    objects = [(image_id, shape) for image_id, shapes in frames.items() for shape in shapes]
    annotations = [
        {"id": number, "image_id": image_id, "category_id": class_ids[shape.name], "iscrowd": 0}
        | example.annotate(rng, shape)
        for number, (image_id, shape) in enumerate(objects, 1)
    ]
    yield "ground_truth.json", format_coco(example.description, categories, images, annotations)
    for file_name, skill in SHAPE_DETECTOR_SKILLS.items():
        records = [
            {"image_id": image_id, "category_id": class_ids[name], **fields, "score": round(score, 4)}
            for image_id, shapes in frames.items()
            for name, fields, score in detect_shapes(rng, example, skill, shapes)
        ]
        yield file_name, format_json_array(records) + "\n"
