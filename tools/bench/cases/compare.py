"""compare against the peers' paired bootstrap."""

from dataclasses import replace
from pathlib import Path

from bench.inputs.derived import write_second_model
from bench.inputs.pair import Pair
from bench.measure import Job
from bench.session import COCO_MAX_DETS, Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_speedup
from bench.workers.peers import BOOTSTRAP_PEERS

RESAMPLES = 1000


def make_compare_job(session: Session, name: str, pair: Pair, new_predictions: Path, resamples: int) -> Job:
    arguments = (*pair.paths, new_predictions, *COCO_MAX_DETS, "--resamples", str(resamples))
    return session.make_command_job(
        name, "compare", *arguments, metric_path=("comparisons", 0, "metrics", "mAP", "delta")
    )


def run_compare(session: Session) -> CaseResult:
    pair, peer_resamples = session.pair, session.peer_resamples
    new_predictions = session.cache.get_derived(pair, write_second_model).predictions
    jobs = session.make_peer_jobs(
        "peers.compare",
        *pair.paths,
        new_predictions,
        str(peer_resamples),
        str(RESAMPLES),
        supported_peers=BOOTSTRAP_PEERS,
    )
    label = "" if peer_resamples == RESAMPLES else f" (ESTIMATED from {peer_resamples} resamples)"
    jobs = [replace(job, name=job.name + label) for job in jobs]
    results = session.measure(make_compare_job(session, "boxeval", pair, new_predictions, RESAMPLES), *jobs)
    ours, *peers = results
    speed = check_speedup(ours, peers, 30)
    targets = [check_agreement("change in mAP", ours, peers), replace(speed, measured=speed.measured + label)]
    return CaseResult(f"two models, {RESAMPLES:,} resamples ({pair})", results, targets, "Change in mAP")


CASES: dict[str, Case] = {"compare": run_compare}
