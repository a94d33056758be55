"""rank against one eval call for each run."""

from bench.inputs.derived import write_second_model
from bench.session import COCO_MAX_DETS, Argument, Case, Session
from bench.tables import CaseResult
from bench.targets import check_at_most, compute_ratio

RUN_COUNT = 20


def run_rank(session: Session) -> CaseResult:
    pair = session.pair
    runs = (pair.predictions, session.cache.get_derived(pair, write_second_model).predictions)
    arguments: tuple[Argument, ...] = (
        "rank",
        pair.paths[0],
        *runs * (RUN_COUNT // len(runs)),
        *COCO_MAX_DETS,
    )
    results = session.measure(
        session.make_command_job("rank --resamples 0", *arguments, "--resamples", "0"),
        session.make_command_job("rank", *arguments),
        session.make_command_job("eval of one run", "eval", *pair.paths, *COCO_MAX_DETS),
    )
    ranked, _, single = results
    targets = [
        check_at_most("time over one eval", compute_ratio(ranked.seconds, single.seconds), RUN_COUNT),
        check_at_most("memory over one eval", compute_ratio(ranked.peak_bytes, single.peak_bytes), 2),
    ]
    return CaseResult(f"{RUN_COUNT} runs ({pair})", results, targets)


CASES: dict[str, Case] = {"rank": run_rank}
