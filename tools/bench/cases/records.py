"""JSON with a record for each image, against the same boxes as COCO JSON, on one core."""

from dataclasses import replace

from bench.inputs import records
from bench.inputs.pair import Pair
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_at_most, compute_ratio

ROUNDING_TOLERANCE = 1e-4  # normalized values have six digits, which moves a few boxes across a threshold
# CrowdHuman has one class, so its mAP differs.
RECORD_OPTIONS = {"results.odgt": ["--class-agnostic"]}


def get_record_pairs(pair: Pair) -> dict[str, Pair]:
    directory = pair.ground_truth.parent
    names = [*records.LIST_FORMATS, *records.LINE_FORMATS, records.LABELME_DIRECTORY]
    pairs = {name: replace(pair, predictions=directory / name) for name in names}
    pairs[records.NDJSON_LABELS] = replace(pair, ground_truth=directory / records.NDJSON_LABELS)
    return pairs


def run_records(session: Session) -> CaseResult:
    session = session.limit_to_one_core()
    pair = session.cache.get_derived(session.pair, records.write_record_formats)
    pairs = get_record_pairs(pair)
    as_coco, *results = session.measure_precisely(
        session.make_eval_job("COCO JSON", pair),
        *(session.make_eval_job(name, value, *RECORD_OPTIONS.get(name, ())) for name, value in pairs.items()),
    )
    comparable = [result for result in results if result.name not in RECORD_OPTIONS]
    targets = [check_agreement("mAP", as_coco, comparable, ROUNDING_TOLERANCE)] + [
        check_at_most(
            f"time of {result.name} over COCO JSON", compute_ratio(result.seconds, as_coco.seconds), 3
        )
        for result in results
    ]
    return CaseResult(f"a JSON record for each image ({pair} as COCO JSON)", [as_coco, *results], targets)


CASES: dict[str, Case] = {"records": run_records}
