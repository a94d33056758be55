"""thresholds against eval."""

from bench.session import COCO_MAX_DETS, Case, Session
from bench.tables import CaseResult
from bench.targets import check_at_most, compute_ratio


def run_thresholds(session: Session) -> CaseResult:
    pair = session.pair
    eval_result, thresholds_result = session.measure_precisely(
        session.make_eval_job("eval", pair),
        session.make_command_job("thresholds", "thresholds", *pair.paths, *COCO_MAX_DETS),
    )
    target = check_at_most(
        "time of thresholds over eval", compute_ratio(thresholds_result.seconds, eval_result.seconds), 1.5
    )
    return CaseResult(
        f"the best F1, overall and for each class ({pair})", [eval_result, thresholds_result], [target]
    )


CASES: dict[str, Case] = {"thresholds": run_thresholds}
