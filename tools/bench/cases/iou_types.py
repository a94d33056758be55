"""eval on masks, keypoints and rotated boxes against the peers that score them."""

from dataclasses import dataclass
from functools import partial

from bench.session import COCO_MAX_DETS, MAP_PATH, Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_memory_ratio, check_speedup


@dataclass(frozen=True)
class IouTypeCase:
    workloads: tuple[str, ...]
    speedup: float
    memory_ratio: float | None
    peers: tuple[str, ...] | None = None
    options: tuple[str, ...] = COCO_MAX_DETS


MASK_WORKLOADS = ("masks-coco", "masks-highres")
IOU_TYPES = {
    "segm": IouTypeCase(MASK_WORKLOADS, 5, 2),
    # ultrafast-pycocotools rounds the boundary's width in another way, which changes the metric.
    "boundary": IouTypeCase(MASK_WORKLOADS, 15, None, peers=("vernier",)),
    "keypoints": IouTypeCase(("poses",), 4, 2, options=("--max-dets", "20")),
    "obb": IouTypeCase(("aerial",), 15, 5, peers=("hotcoco",)),
}


def run_iou_type(iou_type: str, workload: str | None, session: Session) -> CaseResult:
    case = IOU_TYPES[iou_type]
    pair = session.cache.get_workload(workload) if workload else session.pair
    results = session.measure(
        session.make_command_job(
            "boxeval", "eval", *pair.paths, "--iou-type", iou_type, *case.options, metric_path=MAP_PATH
        ),
        *session.make_peer_jobs("peers.evaluate", *pair.paths, iou_type, supported_peers=case.peers),
        session.make_read_job(pair),
    )
    ours, *peers, _ = results
    targets = [check_agreement("mAP", ours, peers), check_speedup(ours, peers, case.speedup)]
    if case.memory_ratio:
        targets.append(check_memory_ratio(ours, peers, case.memory_ratio))
    return CaseResult(f"files to mAP ({pair})", results, targets)


CASES: dict[str, Case] = {
    f"{iou_type}/{workload}": partial(run_iou_type, iou_type, workload)
    for iou_type, case in IOU_TYPES.items()
    for workload in case.workloads
}
USER_PAIR_CASES: dict[str, Case] = {iou_type: partial(run_iou_type, iou_type, None) for iou_type in IOU_TYPES}
