#!/usr/bin/env python3
"""Write the examples: synthetic ground truth, two detectors' predictions and a classifier's scores."""

import argparse
from pathlib import Path

from generator.sampling import RandomSource, sigmoid
from generator.shapes import SHAPE_EXAMPLES, generate_shape_example
from generator.streets import generate_street_example

SEED = 3
CLASSIFIER_ROWS = 2000


def format_classifier_scores(rng: RandomSource) -> str:
    rows = ["truth,score\n"]
    for _ in range(CLASSIFIER_ROWS):
        positive = rng.bernoulli(0.2)
        rows.append(f"{positive:d},{sigmoid(rng.normal(1.3 if positive else -2.6, 1.8)):.4f}\n")
    return "".join(rows)


def generate_example(seed: int) -> dict[str, str]:
    files = generate_street_example(seed)
    for directory, example in SHAPE_EXAMPLES.items():
        for name, text in generate_shape_example(f"{seed} {directory}", example):
            files[f"{directory}/{name}"] = text
    return files | {"classifier.csv": format_classifier_scores(RandomSource(f"{seed} classifier"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", nargs="?", type=Path, default=Path(__file__).parent)
    parser.add_argument("--seed", type=int, default=SEED)
    arguments = parser.parse_args()
    for name, text in generate_example(arguments.seed).items():
        path = arguments.output_directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


if __name__ == "__main__":
    main()
