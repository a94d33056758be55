"""Random distributions."""

import math
import random
from collections.abc import Mapping
from statistics import NormalDist
from typing import TypeVar

T = TypeVar("T")


class RandomSource:
    """Distributions built only on random(), whose sequence is stable across Python releases."""

    def __init__(self, seed: str) -> None:
        self.random_fraction = random.Random(seed).random

    def bernoulli(self, probability: float) -> bool:
        return self.random_fraction() < probability

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.random_fraction()

    def normal(self, mean: float, deviation: float) -> float:
        return NormalDist(mean, deviation).inv_cdf(self.uniform(1e-4, 1 - 1e-4))

    def sample_count(self, mean: float) -> int:
        return int(mean * self.uniform(0.1, 1.9) + self.random_fraction())

    def weighted_choice(self, weights: Mapping[T, float]) -> T:
        # Each key has the smallest exponential variate with probability proportional to its weight.
        variates = {
            key: -math.log(1 - self.random_fraction()) / weight for key, weight in weights.items() if weight
        }
        return min(variates, key=variates.__getitem__)


def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))
