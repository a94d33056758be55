"""The box example: street scenes and two detectors."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from generator.coco_text import Box, format_coco, format_json_array
from generator.sampling import RandomSource, sigmoid

IMAGE_COUNT = 200
WIDTH, HEIGHT = 1280, 720
HORIZON = 330
MIN_SCORE = 0.001


@dataclass(frozen=True)
class ClassProfile:
    height: float  # median, in pixels
    aspect: float  # width over height
    difficulty: float
    confused_with: str
    overhead: bool = False


CLASS_PROFILES = {
    "car": ClassProfile(72, 1.6, -0.7, "truck"),
    "person": ClassProfile(95, 0.4, -0.1, "bicycle"),
    "traffic light": ClassProfile(46, 0.45, 0.1, "traffic sign", overhead=True),
    "traffic sign": ClassProfile(40, 1.0, -0.1, "traffic light", overhead=True),
    "truck": ClassProfile(115, 1.4, 0.4, "bus"),
    "bicycle": ClassProfile(66, 1.1, 0.6, "motorcycle"),
    "bus": ClassProfile(150, 1.7, -0.5, "truck"),
    "motorcycle": ClassProfile(64, 1.0, 0.5, "bicycle"),
}
CLASS_IDS = {name: number for number, name in enumerate(CLASS_PROFILES, 1)}

# Each route is a directory: its fraction of the images, and its class weights in the order of CLASS_PROFILES.
ROUTES = {"downtown": 0.45, "suburb": 0.3, "highway": 0.25}
CLASS_WEIGHTS = {
    "downtown": (24, 30, 14, 8, 3, 9, 6, 5),
    "suburb": (36, 20, 6, 13, 6, 11, 4, 4),
    "highway": (52, 1, 1, 14, 21, 0, 6, 5),
}
WEATHER = {"clear": 0.5, "overcast": 0.22, "rain": 0.17, "fog": 0.11}
WEATHER_DIFFICULTY = {"clear": -0.15, "overcast": 0.0, "rain": 0.35, "fog": 0.8}


@dataclass(frozen=True)
class Detector:
    skill: float
    class_penalties: Mapping[str, float]


DETECTORS = {
    "predictions.json": Detector(1.15, {}),
    "predictions_new.json": Detector(1.55, {"bicycle": 1.1}),
}


@dataclass(frozen=True)
class FrameObject:
    name: str
    box: Box
    difficulty: float  # the same for both detectors, so that they tend to fail together
    crowd: bool = False


@dataclass(frozen=True)
class Frame:
    id: int
    route: str
    weather: str
    objects: list[FrameObject]


def clip_to_image(left: float, top: float, right: float, bottom: float) -> Box:
    left, top = min(max(left, 0), WIDTH - 4), min(max(top, 0), HEIGHT - 4)
    right, bottom = min(max(right, left + 3), WIDTH), min(max(bottom, top + 3), HEIGHT)
    left, top = round(left, 1), round(top, 1)
    return left, top, round(right - left, 1), round(bottom - top, 1)


def sample_box(rng: RandomSource, name: str, width_factor: float = 1) -> Box:
    """Nearer objects are larger, and further from the horizon."""
    profile = CLASS_PROFILES[name]
    scale = math.exp(rng.normal(0, 0.55))
    height = profile.height * scale
    width = height * profile.aspect * width_factor * math.exp(rng.normal(0, 0.15))
    bottom = HORIZON + scale * (-rng.uniform(30, 80) if profile.overhead else rng.uniform(55, 85))
    center = rng.uniform(0.04, 0.96) * WIDTH
    return clip_to_image(center - width / 2, bottom - height, center + width / 2, bottom)


def sample_class(rng: RandomSource, route: str) -> str:
    return rng.weighted_choice(dict(zip(CLASS_PROFILES, CLASS_WEIGHTS[route], strict=True)))


def make_frame(rng: RandomSource, number: int) -> Frame:
    frame = Frame(number, rng.weighted_choice(ROUTES), rng.weighted_choice(WEATHER), [])
    if rng.bernoulli(0.08):
        return frame
    for _ in range(1 + rng.sample_count(4.2)):
        name = sample_class(rng, frame.route)
        box = sample_box(rng, name)
        size_difficulty = 0.55 * math.log(60 / math.sqrt(box[2] * box[3]))
        mean = CLASS_PROFILES[name].difficulty + WEATHER_DIFFICULTY[frame.weather] + size_difficulty
        frame.objects.append(FrameObject(name, box, rng.normal(mean, 0.75)))
    if frame.route == "downtown" and rng.bernoulli(0.15):
        frame.objects.append(FrameObject("person", sample_box(rng, "person", width_factor=6), 0, crowd=True))
    return frame


def jitter_box(rng: RandomSource, box: Box, error: float) -> Box:
    left, top, width, height = box
    dx, dy = error * width, error * height
    return clip_to_image(
        rng.normal(left, dx),
        rng.normal(top, dy),
        rng.normal(left + width, dx),
        rng.normal(top + height, dy),
    )


def detect_object(
    rng: RandomSource, detector: Detector, frame_object: FrameObject
) -> Iterator[tuple[str, Box, float]]:
    quality = rng.normal(
        detector.skill - detector.class_penalties.get(frame_object.name, 0) - frame_object.difficulty, 0.4
    )
    if not rng.bernoulli(sigmoid(1.5 * quality + 1.6)):
        return
    score = 0.97 * sigmoid(rng.normal(1.25 * quality - 0.6, 0.6))
    error = 0.024 + 0.115 * sigmoid(-1.1 * quality)
    box = jitter_box(rng, frame_object.box, error)
    names = [frame_object.name, CLASS_PROFILES[frame_object.name].confused_with]
    if rng.bernoulli(0.3 * sigmoid(-quality)):
        names.reverse()
    yield names[0], box, score
    if rng.bernoulli(0.14):  # the runner-up class, on the same box
        yield names[1], box, score * rng.random_fraction() ** 2
    if rng.bernoulli(0.16):  # a second box that NMS did not suppress
        yield names[0], jitter_box(rng, frame_object.box, 0.14), score * rng.random_fraction() ** 1.5


def detect_crowd(rng: RandomSource, crowd: FrameObject) -> Iterator[tuple[str, Box, float]]:
    left, top, width, height = crowd.box
    for _ in range(rng.sample_count(3)):
        start = left + rng.uniform(0, 5 / 6) * width
        yield crowd.name, jitter_box(rng, (start, top, width / 6, height), 0.05), rng.uniform(0.05, 0.7)


def detect_frame(rng: RandomSource, detector: Detector, frame: Frame) -> Iterator[tuple[str, Box, float]]:
    for frame_object in frame.objects:
        yield from (
            detect_crowd(rng, frame_object)
            if frame_object.crowd
            else detect_object(rng, detector, frame_object)
        )
    for _ in range(rng.sample_count(3.6)):  # false positives: mostly low scores, a few high
        name = sample_class(rng, frame.route)
        mean = WEATHER_DIFFICULTY[frame.weather] - detector.skill - 2.1
        yield name, sample_box(rng, name), 0.9 * sigmoid(rng.normal(mean, 1.9))


def format_ground_truth(frames: list[Frame]) -> str:
    categories = [{"id": number, "name": name} for name, number in CLASS_IDS.items()]
    images = [
        {"id": frame.id, "file_name": f"{frame.route}/{frame.id:04}.jpg", "width": WIDTH, "height": HEIGHT}
        | {"weather": frame.weather}
        for frame in frames
    ]
    objects = [(frame, frame_object) for frame in frames for frame_object in frame.objects]
    annotations = [
        {
            "id": number,
            "image_id": frame.id,
            "category_id": CLASS_IDS[frame_object.name],
            "bbox": frame_object.box,
        }
        | {"area": round(frame_object.box[2] * frame_object.box[3], 2), "iscrowd": int(frame_object.crowd)}
        for number, (frame, frame_object) in enumerate(objects, 1)
    ]
    return format_coco("Synthetic street scenes", categories, images, annotations)


def format_predictions(rng: RandomSource, detector: Detector, frames: list[Frame]) -> str:
    records = [
        {"image_id": frame.id, "category_id": CLASS_IDS[name], "bbox": box, "score": round(score, 4)}
        for frame in frames
        for name, box, score in sorted(
            detect_frame(rng, detector, frame), key=lambda detection: -detection[2]
        )
        if score >= MIN_SCORE
    ]
    return format_json_array(records) + "\n"


def generate_street_example(seed: int) -> dict[str, str]:
    rng = RandomSource(f"{seed} scenes")
    frames = [make_frame(rng, number) for number in range(1, IMAGE_COUNT + 1)]
    files = {
        name: format_predictions(RandomSource(f"{seed} {name}"), model, frames)
        for name, model in DETECTORS.items()
    }
    return files | {"ground_truth.json": format_ground_truth(frames)}
