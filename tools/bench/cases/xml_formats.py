"""Pascal VOC files and CVAT XML: the time for each box against COCO JSON's, on one core."""

from bench.inputs import xml_formats
from bench.inputs.pair import Documents, Pair
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_at_most, compute_ratio

ROUNDING_TOLERANCE = 1e-4  # a width from two corners moves a few boxes across a threshold


def run_xml_formats(session: Session) -> CaseResult:
    session = session.limit_to_one_core()
    json_pair = session.cache.get_derived(session.pair, xml_formats.write_xml_formats)
    directory = json_pair.ground_truth.parent
    predictions = directory / xml_formats.NAMED_PREDICTIONS
    voc_pair = Pair("VOC", directory / xml_formats.VOC_DIRECTORY, predictions)
    results = session.measure_precisely(
        session.make_eval_job("COCO JSON, the workload", session.pair),
        session.make_eval_job("COCO JSON, the same boxes", json_pair),
        session.make_eval_job(f"{xml_formats.IMAGE_COUNT:,} VOC files", voc_pair),
        session.make_eval_job("CVAT XML", Pair("CVAT", directory / xml_formats.CVAT_FILE, predictions)),
    )
    workload, same_boxes, *as_xml = results
    box_ratio = len(Documents.read(json_pair).boxes) / len(Documents.read(session.pair).boxes)
    json_seconds = None if workload.seconds is None else workload.seconds * box_ratio
    targets = [check_agreement("mAP", same_boxes, as_xml, ROUNDING_TOLERANCE)] + [
        check_at_most(
            f"time for each box of {result.name} over the workload's",
            compute_ratio(result.seconds, json_seconds),
            5,
        )
        for result in as_xml
    ]
    return CaseResult(f"XML ground truth ({json_pair} as COCO JSON)", results, targets)


CASES: dict[str, Case] = {"xml": run_xml_formats}
