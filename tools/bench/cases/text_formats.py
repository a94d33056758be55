"""Each text format against the same boxes as COCO JSON, on one core."""

from functools import partial

from bench.inputs import text_formats
from bench.inputs.cache import Deriver
from bench.inputs.pair import Pair
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_at_most, compute_ratio

FORMATS: dict[str, Deriver] = {
    "kitti": text_formats.write_kitti,
    "wider-face": text_formats.write_wider_face,
    "visdrone": text_formats.write_visdrone,
    "mot": text_formats.write_mot,
    "darknet-log": text_formats.write_darknet_log,
    "kaggle": text_formats.write_kaggle,
    "csv-per-image": text_formats.write_image_tables,
}
ROUNDING_TOLERANCE = 1e-4  # a width from two corners moves a few boxes across a threshold


def get_text_pair(name: str, json_pair: Pair) -> Pair:
    directory = json_pair.ground_truth.parent
    labels = directory / text_formats.LABELS
    return Pair(name, labels if labels.exists() else json_pair.ground_truth, directory / text_formats.RESULTS)


def run_format(name: str, session: Session) -> CaseResult:
    session = session.limit_to_one_core()
    json_pair = session.cache.get_derived(session.pair, FORMATS[name])
    pair = get_text_pair(name, json_pair)
    results = session.measure_precisely(
        session.make_eval_job("COCO JSON", json_pair),
        session.make_eval_job(name, pair),
        session.make_read_job(pair),
    )
    as_json, as_text, reading = results
    seconds = (
        None if as_text.seconds is None or reading.seconds is None else as_text.seconds - reading.seconds
    )
    targets = [
        check_agreement("mAP", as_text, [as_json], ROUNDING_TOLERANCE),
        check_at_most(
            "time without reading the bytes, over JSON's", compute_ratio(seconds, as_json.seconds), 3
        ),
    ]
    return CaseResult(f"{name} ({json_pair} as JSON)", results, targets)


CASES: dict[str, Case] = {f"forms/{name}": partial(run_format, name) for name in FORMATS}
