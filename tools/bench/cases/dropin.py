"""boxeval in place of pycocotools: from lists, in batches as in training, and on one image."""

from dataclasses import replace
from functools import partial

from bench.cases.python import make_package_job
from bench.measure import Job
from bench.session import Argument, Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_at_most, check_speedup, compute_ratio
from bench.workers.dropin import BATCH_IMAGES
from bench.workers.peers import COCO_APIS

FEW_IMAGES, MANY_IMAGES = 1000, 4000


def make_job(session: Session, name: str, task: str, *arguments: Argument) -> Job:
    job = session.make_worker_job(name, f"dropin.{task}", "boxeval", *arguments)
    return replace(job, environment=make_package_job(session, "", "").environment)


def run_lists(iou_type: str, workload: str | None, session: Session) -> CaseResult:
    pair = session.cache.get_workload(workload) if workload else session.pair
    arguments = *pair.paths, iou_type
    results = session.measure(
        make_job(session, "boxeval", "evaluate_lists", *arguments),
        *session.make_peer_jobs("dropin.evaluate_lists", *arguments, supported_peers=list(COCO_APIS)),
    )
    ours, *peers = results
    targets = [check_agreement("mAP", ours, peers), check_speedup(ours, peers, 2)]
    return CaseResult(f"lists of dictionaries to {iou_type} mAP ({pair.name})", results, targets)


def make_scaling_jobs(session: Session, task: str) -> list[Job]:
    """boxeval at both dataset sizes, then pycocotools, the only peer that accumulates assigned cells.

    It is not among the default peers, so any selection of peers but none stands for it.
    """
    session = replace(session, peers=["pycocotools"] if session.peers else [])
    return [
        *(
            make_job(session, f"boxeval, up to {count:,} images", task, *session.pair.paths, str(count))
            for count in (FEW_IMAGES, MANY_IMAGES)
        ),
        *session.make_peer_jobs(f"dropin.{task}", *session.pair.paths, str(FEW_IMAGES)),
    ]


def run_batches(session: Session) -> CaseResult:
    results = session.measure(*make_scaling_jobs(session, "evaluate_batches"))
    few, many, *peers = results
    growth = compute_ratio(many.seconds, few.seconds)
    targets = [
        check_agreement("mAP", few, peers),
        check_speedup(few, peers, 25),
        check_at_most("time of 4 times the batches", growth, 1.25 * MANY_IMAGES / FEW_IMAGES),
    ]
    return CaseResult(
        f"batches of {BATCH_IMAGES} images through evalImgs ({session.pair.name})", results, targets
    )


def run_one_image(session: Session) -> CaseResult:
    results = session.measure(*make_scaling_jobs(session, "time_one_image"))
    few, many, *peers = results
    growth = compute_ratio(many.seconds, few.seconds)
    targets = [
        check_speedup(few, peers, 1),
        check_at_most("time in a dataset 4 times as large", growth, 1.25),
    ]
    return CaseResult(f"a COCOeval on one image ({session.pair.name})", results, targets)


CASES: dict[str, Case] = {
    "dropin/lists": partial(run_lists, "bbox", None),
    "dropin/mask-lists": partial(run_lists, "segm", "masks-coco"),
    "dropin/keypoint-lists": partial(run_lists, "keypoints", "poses"),
    "dropin/batches": run_batches,
    "dropin/one-image": run_one_image,
}
