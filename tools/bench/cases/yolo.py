"""YOLO text for both inputs against the same boxes as COCO JSON."""

from bench.inputs.pair import Pair
from bench.inputs.yolo import DATASET, PREDICTION_DIRECTORY, write_yolo
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_at_most, compute_ratio

ROUNDING_TOLERANCE = 1e-4  # the text has six digits, which moves a few boxes across a threshold


def run_yolo(session: Session) -> CaseResult:
    json_pair = session.cache.get_derived(session.pair, write_yolo)
    directory = json_pair.ground_truth.parent
    results = session.measure_precisely(
        session.make_eval_job("COCO JSON", json_pair),
        session.make_eval_job(
            "YOLO text", Pair("yolo", directory / DATASET / "data.yaml", directory / PREDICTION_DIRECTORY)
        ),
        session.make_read_job(Pair("yolo", directory / DATASET, directory / PREDICTION_DIRECTORY)),
    )
    as_json, as_text, _ = results
    targets = [
        check_agreement("mAP", as_text, [as_json], ROUNDING_TOLERANCE),
        check_at_most("time of text over JSON", compute_ratio(as_text.seconds, as_json.seconds), 2),
    ]
    return CaseResult(f"text files, with sizes from JPEG headers ({json_pair} as JSON)", results, targets)


CASES: dict[str, Case] = {"yolo": run_yolo}
