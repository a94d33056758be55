"""`boxeval.mask` against the peers: a call for each mask, and one call for a batch."""

from dataclasses import replace
from functools import partial

from bench.cases.python import make_package_job
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_speedup
from bench.workers.mask_api import HEIGHT, MASK_MODULES, PREDICTION_COUNT, REPETITION_COUNT, WIDTH

TASK = "mask_api.time_calls"


def run_calls(function: str, mode: str, session: Session) -> CaseResult:
    arguments = function, mode, str(session.cache.seed)
    environment = make_package_job(session, "", "").environment
    results = session.measure(
        replace(
            session.make_worker_job("boxeval.mask", TASK, "boxeval", *arguments), environment=environment
        ),
        *session.make_peer_jobs(TASK, *arguments, supported_peers=list(MASK_MODULES)),
    )
    ours, *peers = results
    targets = [check_agreement("sum of the results", ours, peers, 1e-9), check_speedup(ours, peers, 2)]
    title = f"{function} of {PREDICTION_COUNT} masks of {WIDTH}x{HEIGHT}, {mode}, {REPETITION_COUNT} times"
    return CaseResult(title, results, targets)


CASES: dict[str, Case] = {
    f"mask-api/{function}-{mode}": partial(run_calls, function, mode)
    for function in ("encode", "decode", "iou")
    for mode in ("single", "batch")
}
