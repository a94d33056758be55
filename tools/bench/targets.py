"""Performance targets, and whether they are met. A value that could not be measured never meets a target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bench.measure import Result

MET, MISSED, NO_PEER = "met", "MISSED", "no peer finished"


@dataclass(frozen=True)
class Target:
    description: str
    measured: str
    status: str


def compute_ratio(numerator: float | None, denominator: float | None) -> float | None:
    return None if numerator is None or not denominator else numerator / denominator


def make_target(description: str, value: float | None, unit: str, is_met: bool) -> Target:
    return Target(
        description, "not measured" if value is None else f"{value:.2f}{unit}", MET if is_met else MISSED
    )


def check_at_least(description: str, value: float | None, bound: float, unit: str = "x") -> Target:
    return make_target(
        f"{description}: at least {bound:g}{unit}", value, unit, value is not None and value >= bound
    )


def check_at_most(description: str, value: float | None, bound: float, unit: str = "x") -> Target:
    return make_target(
        f"{description}: at most {bound:g}{unit}", value, unit, value is not None and value <= bound
    )


def check_lead(description: str, ours: float | None, theirs: Iterable[float | None], factor: float) -> Target:
    best = min((value for value in theirs if value is not None), default=None)
    target = check_at_least(description, compute_ratio(best, ours), factor)
    return (
        Target(target.description, target.measured, NO_PEER) if ours is not None and best is None else target
    )


def check_speedup(ours: Result, peers: Sequence[Result], factor: float) -> Target:
    return check_lead("fastest peer's time over ours", ours.seconds, (p.seconds for p in peers), factor)


def check_memory_ratio(ours: Result, peers: Sequence[Result], factor: float) -> Target:
    theirs = (peer.peak_bytes for peer in peers)
    return check_lead("lowest peer memory over ours", ours.peak_bytes, theirs, factor)


def check_agreement(
    metric_name: str, ours: Result, others: Sequence[Result], tolerance: float = 1e-12
) -> Target:
    description = f"the same {metric_name}, within {tolerance:g}"
    finished = [other for other in others if not other.failure]
    if ours.value is None or not finished:
        return Target(description, "not measured", MISSED if ours.value is None else NO_PEER)
    differing = [o.name for o in finished if o.value is None or not abs(o.value - ours.value) <= tolerance]
    if differing:
        return Target(description, "differs in " + ", ".join(differing), MISSED)
    return Target(description, "the same", MET)
