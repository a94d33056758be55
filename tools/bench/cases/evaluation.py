"""eval against the peers."""

from functools import partial

from bench.inputs.pair import Pair
from bench.inputs.workload import SHAPES
from bench.measure import Job
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_memory_ratio, check_speedup

SMALL_MEGABYTES = 10  # below this, starting the process is much of our time


def compare_with_peers(
    session: Session, pair: Pair, title: str, speedup: float | None, *extra_jobs: Job
) -> CaseResult:
    """`speedup` is a target that comes with one for memory. Without it, twice the speed is enough."""
    peer_jobs = session.make_peer_jobs("peers.evaluate", *pair.paths)
    eval_job = session.make_eval_job("boxeval", pair, "--iou-type", "bbox")  # the default adds masks
    results = session.measure(eval_job, *peer_jobs, *extra_jobs, session.make_read_job(pair))
    ours, peers = results[0], results[1 : 1 + len(peer_jobs)]
    targets = (
        [check_speedup(ours, peers, speedup), check_memory_ratio(ours, peers, 6)]
        if speedup
        else [check_speedup(ours, peers, 2)]
    )
    return CaseResult(title, results, [check_agreement("mAP", ours, peers), *targets])


def run_eval(shape: str | None, session: Session) -> CaseResult:
    pair = session.cache.get_workload(shape) if shape else session.pair
    speedup = None if pair.megabytes < SMALL_MEGABYTES else 16 if shape in ("dense", "large") else 12
    return compare_with_peers(session, pair, f"files to mAP ({pair})", speedup)


CASES: dict[str, Case] = {f"eval/{shape}": partial(run_eval, shape) for shape in SHAPES}
USER_PAIR_CASES: dict[str, Case] = {"eval": partial(run_eval, None)}
