#!/usr/bin/env python3
"""Measures how often the 95% intervals of `boxeval compare` contain the true value.

A large synthetic population is scored by two detectors. Its metrics are the true values. Each trial samples
a test set from it, runs `compare`, and checks each interval. With --clips, each trial instead makes video
clips and two equally good detectors, and counts the false verdicts. With --rare-classes, the true
values are the means over the trials. Prints a Markdown table."""

import argparse
import json
import math
import random
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

Box = tuple[float, float, float, float]
Record = dict[str, Any]
SKILLS = (0.0, 0.25)
MIN_CLASS_IMAGES = 10  # of a class that compare calls better or worse
CONFIDENCE = "0.4"
FRAME_COUNT = 50  # of a clip
TRACK_COUNT = 3  # objects in every frame of a clip
CLIP_CLASS_COUNT = 3
RARE_CLASS_DETECTORS = ((0.7, 0.05), (0.95, 1.0))  # recall, and false positives for each object


@dataclass(frozen=True)
class Image:
    """Records as JSON text without the opening brace, where each trial inserts the image's id."""

    objects: list[str]
    predictions: list[list[str]]
    video_id: int | None = None


def logistic(value: float) -> float:
    return 1 / (1 + math.exp(-value))


def sample_box(rng: random.Random) -> Box:
    side = min(rng.lognormvariate(4.1, 0.7), 300)
    return rng.uniform(0, 600), rng.uniform(0, 600), side, side * rng.uniform(0.6, 1.6)


def jitter_box(rng: random.Random, box: Box, deviation: float) -> Box:
    x, y, w, h = box
    dx, dy, dw, dh = (rng.gauss(0, deviation) for _ in range(4))
    return x + w * dx, y + h * dy, w * math.exp(dw), h * math.exp(dh)


def format_record(category: int, box: Box, **extra_fields: float) -> str:
    return json.dumps({"category_id": category, "bbox": [round(side, 2) for side in box], **extra_fields})[1:]


def make_image(rng: random.Random, class_count: int) -> Image:
    """Objects of one image share its difficulty and tend to share a class, as in real data. Both detectors
    find the same objects hard. The nth class is n times rarer than the first."""

    def sample_class() -> int:
        return rng.choices(range(1, class_count + 1), [1 / rank for rank in range(1, class_count + 1)])[0]

    base_quality, dominant_class = rng.gauss(0, 0.8), sample_class()
    image = Image([], [[] for _ in SKILLS])
    for _ in range(int(rng.expovariate(1 / 5))):
        category, box = dominant_class if rng.random() < 0.5 else sample_class(), sample_box(rng)
        image.objects.append(format_record(category, box))
        object_quality = base_quality + rng.gauss(0, 0.8)
        for skill, predictions in zip(SKILLS, image.predictions, strict=True):
            quality = object_quality + skill + rng.gauss(0, 0.6)
            if quality > -1.5:
                predicted = jitter_box(rng, box, 0.14 * logistic(-quality))
                predictions.append(
                    format_record(category, predicted, score=round(logistic(0.7 + quality), 5))
                )
    for predictions in image.predictions:
        for _ in range(int(rng.expovariate(math.exp(base_quality / 2) / 3))):
            predictions.append(
                format_record(sample_class(), sample_box(rng), score=round(logistic(rng.gauss(-1.3, 1.2)), 5))
            )
    return image


def make_clip(rng: random.Random, video_id: int, frame_count: int, categories: list[int]) -> list[Image]:
    """Both detectors have the same skill. Each has its own random quality on the clip and on each object,
    which persists over the frames, and one persistent false positive."""
    frames = [Image([], [[] for _ in SKILLS], video_id) for _ in range(frame_count)]
    clip_qualities = [rng.gauss(0, 0.5) for _ in SKILLS]
    for _ in range(TRACK_COUNT):
        category, box, base_quality = rng.choice(categories), sample_box(rng), rng.gauss(0, 0.8)
        for frame in frames:
            frame.objects.append(format_record(category, box))
        for model, clip_quality in enumerate(clip_qualities):
            track_quality = base_quality + clip_quality + rng.gauss(0, 0.5)
            for frame in frames:
                quality = track_quality + rng.gauss(0, 0.3)
                if quality > -1.5:
                    predicted = jitter_box(rng, box, 0.14 * logistic(-quality))
                    frame.predictions[model].append(
                        format_record(category, predicted, score=logistic(0.7 + quality))
                    )
    for model in range(len(SKILLS)):
        false_positive = format_record(
            rng.choice(categories), sample_box(rng), score=logistic(rng.gauss(-1, 1.2))
        )
        for frame in frames:
            frame.predictions[model].append(false_positive)
    return frames


def make_video_set(rng: random.Random, clip_count: int, design: str) -> tuple[list[Image], int]:
    """Returns the frames and the class count."""
    class_count = clip_count if design == "class-per-clip" else CLIP_CLASS_COUNT
    frames = []
    for video_id in range(1, clip_count + 1):
        length_factor = rng.lognormvariate(-0.5, 1) if design == "unequal" else 1
        categories = [video_id] if design == "class-per-clip" else list(range(1, class_count + 1))
        frames += make_clip(rng, video_id, math.ceil(FRAME_COUNT * length_factor), categories)
    return frames, class_count


def make_rare_class_set(rng: random.Random, class_count: int, max_object_count: int) -> list[Image]:
    """The second detector finds more objects than the first, and has far more false positives."""
    categories = [
        category for category in range(1, class_count + 1) for _ in range(rng.randint(1, max_object_count))
    ]
    images = [Image([], [[] for _ in SKILLS]) for _ in categories]
    for category in categories:
        image, box = rng.choice(images), sample_box(rng)
        image.objects.append(format_record(category, box))
        for model, (recall, false_positive_rate) in enumerate(RARE_CLASS_DETECTORS):
            if rng.random() < recall:
                image.predictions[model].append(format_record(category, box, score=rng.random()))
            if rng.random() < false_positive_rate:
                false_positive = format_record(rng.choice(categories), sample_box(rng), score=rng.random())
                rng.choice(images).predictions[model].append(false_positive)
    return images


def format_json_array(images: Iterable[list[str]]) -> str:
    return (
        "["
        + ",".join(f'{{"image_id":{n},{suffix}' for n, entry in enumerate(images) for suffix in entry)
        + "]"
    )


@contextmanager
def write_inputs(images: list[Image], class_count: int) -> Iterator[list[str]]:
    """Yields the paths of the ground truth and of each detector's predictions."""
    sections = {
        "images": [{"id": number, "video_id": image.video_id} for number, image in enumerate(images)],
        "categories": [{"id": number, "name": f"class {number}"} for number in range(1, class_count + 1)],
    }
    texts = [
        f'{json.dumps(sections)[:-1]},"annotations":{format_json_array(image.objects for image in images)}}}'
    ]
    texts += [format_json_array(image.predictions[model] for image in images) for model in range(len(SKILLS))]
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, f"{number}.json") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        yield [str(path) for path in paths]


def run_report(*arguments: str) -> Record:
    process = subprocess.run(
        [*arguments, "--conf", CONFIDENCE, "--json", "-"], capture_output=True, check=False
    )
    if process.returncode != 1:  # a failed gate still writes its report
        process.check_returncode()
    result: Record = json.loads(process.stdout)
    return result


def run_compare(command: str, images: list[Image], class_count: int, *options: str) -> Record:
    with write_inputs(images, class_count) as paths:
        return run_report(command, "compare", *paths, "--top", "0", *options)


def iterate_estimates(result: Record) -> Iterable[tuple[str, object, float, Record]]:
    """Yields each metric's table row, its key within that row, its value and its interval."""
    pair, first = result["comparisons"][0], result["models"][0]
    for name in ("mAP", "mAP50", "AR", "precision", "recall"):
        yield f"change in {name}", None, pair["metrics"][name]["delta"], pair["metrics"][name]
    for entry in pair["classes"]:
        if entry["images"] >= MIN_CLASS_IMAGES:
            yield "change in a class's mAP", entry["id"], entry["mAP"]["delta"], entry["mAP"]
    for name in ("mAP", "mAP50", "recall"):
        yield f"one model's {name}", None, first["metrics"][name], first["intervals"]["metrics"][name]
    values = {entry["id"]: entry["mAP"] for entry in first["classes"]}
    for entry in first["intervals"]["classes"]:
        yield "one model's mAP of a class", entry["id"], values[entry["id"]], entry["mAP"]


def measure_false_verdicts(command: str, clip_count: int, design: str, trial_count: int) -> dict[str, float]:
    """The fraction of verdicts that are better, worse or fail, all of which are false."""
    verdicts = defaultdict(list)
    for trial in range(trial_count):
        frames, class_count = make_video_set(
            random.Random(f"{design} {clip_count} {trial}"), clip_count, design
        )
        seed = ("--seed", str(trial))
        with write_inputs(frames, class_count) as paths:
            by_frame, by_clip = (
                run_report(command, "compare", *paths, "--top", "0", *seed, *options)["comparisons"][0]
                for options in (["--group-by", "id", "--resamples", "200"], [])
            )
            rule = ("--baseline-predictions", paths[1], "--significant", "--max-drop", "0")
            gate = run_report(command, "check", paths[0], paths[2], *rule, *seed)
        verdicts["mAP, by frame"].append(by_frame["metrics"]["mAP"]["verdict"])
        for name in ("mAP", "mAP50", "precision", "recall"):
            verdicts[name].append(by_clip["metrics"][name]["verdict"])
        verdicts["a class's mAP"] += [entry["mAP"]["verdict"] for entry in by_clip["classes"]]
        verdicts["check"].append(gate["results"][0]["verdict"])
    return {
        name: sum(map(entry.count, ("better", "worse", "fail"))) / len(entry)
        for name, entry in verdicts.items()
    }


def print_header(first_title: str, titles: list[str]) -> None:
    print(f"| {first_title} |", " | ".join(titles), "|")
    print("|---" + "|--:" * len(titles) + "|")


def print_false_verdicts(options: argparse.Namespace) -> None:
    for index, clip_count in enumerate(options.clips):
        rates = measure_false_verdicts(options.command, clip_count, options.design, options.trials)
        if not index:
            print_header("Clips", list(rates))
        print(
            f"| {clip_count}, {options.design} |", " | ".join(f"{rate:.1%}" for rate in rates.values()), "|"
        )


def print_rare_class_coverage(options: argparse.Namespace) -> None:
    for index, max_object_count in enumerate(options.rare_classes):
        estimates = defaultdict(list)
        for trial in range(options.trials):
            rng = random.Random(f"rare {max_object_count} {trial}")
            images = make_rare_class_set(rng, options.classes, max_object_count)
            result = run_compare(options.command, images, options.classes, "--seed", str(trial))
            for row, key, value, interval in iterate_estimates(result):
                if key is None:
                    estimates[row].append((value, interval["low"], interval["high"]))
        if not index:
            print_header("Objects of a class", list(estimates))
        coverages = []
        for entries in estimates.values():
            true_value = fmean(value for value, _, _ in entries)
            coverages.append(fmean(low <= true_value <= high for _, low, high in entries))
        print(f"| up to {max_object_count} |", " | ".join(f"{rate:.1%}" for rate in coverages), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="build/tools/cli/boxeval")
    parser.add_argument("--population", type=int, default=20_000)
    parser.add_argument("--classes", type=int, default=8)
    parser.add_argument("--images", type=int, nargs="+", default=[50, 200], help="sizes of test set")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--clips", type=int, nargs="+", help="clip counts of video test sets")
    parser.add_argument(
        "--design", choices=["equal", "unequal", "class-per-clip"], default="equal", help="with --clips"
    )
    parser.add_argument("--rare-classes", type=int, nargs="+", help="maximum object counts of a class")
    options = parser.parse_args()
    if options.rare_classes:
        print_rare_class_coverage(options)
        return
    if options.clips:
        print_false_verdicts(options)
        return

    rng = random.Random(0)
    population = [make_image(rng, options.classes) for _ in range(options.population)]
    population_result = run_compare(options.command, population, options.classes, "--resamples", "100")
    true_values = {(row, key): value for row, key, value, _ in iterate_estimates(population_result)}
    covered: dict[str, dict[int, list[bool]]] = {
        row: {size: [] for size in options.images} for row, _ in true_values
    }
    for size in options.images:
        for trial in range(options.trials):
            images = random.Random(f"{size} {trial}").choices(population, k=size)
            result = run_compare(options.command, images, options.classes, "--seed", str(trial))
            for row, key, _, interval in iterate_estimates(result):
                if interval["low"] is not None:
                    covered[row][size].append(interval["low"] <= true_values[row, key] <= interval["high"])

    print_header("Metric", [f"{size:,} images" for size in options.images])
    for row, sizes in covered.items():
        fractions = (f"{sum(entry) / len(entry):.1%}" if entry else "n/a" for entry in sizes.values())
        print(f"| {row} |", " | ".join(fractions), "|")


if __name__ == "__main__":
    main()
