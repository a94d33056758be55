"""Every subcommand, IoU type and reader on ten times the input."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bench.cases.check import make_check_job
from bench.cases.classify import get_row_count, make_classify_job
from bench.cases.compare import make_compare_job
from bench.cases.iou_types import IOU_TYPES
from bench.cases.records import RECORD_OPTIONS, get_record_pairs
from bench.cases.text_formats import FORMATS, get_text_pair
from bench.inputs import records, xml_formats, yolo
from bench.inputs.derived import COPIES, write_second_model, write_tenfold
from bench.inputs.pair import Pair
from bench.measure import Job, Result
from bench.session import COCO_MAX_DETS, MAP_PATH, Case, Session
from bench.tables import CaseResult
from bench.targets import Target, check_at_most, compute_ratio

MAX_GROWTH = 12
RESAMPLES = 100

Scaler = Callable[[Pair], Pair]


def measure_growth(
    session: Session, title: str, base: Job, scaled: Job, metric_name: str = "mAP"
) -> CaseResult:
    small, large = session.measure(base, scaled)
    targets = [
        check_at_most("growth in time", compute_ratio(large.seconds, small.seconds), MAX_GROWTH),
        check_at_most("growth in memory", compute_ratio(large.peak_bytes, small.peak_bytes), MAX_GROWTH),
    ]
    return CaseResult(f"ten times the input ({title})", [small, large], targets, metric_name)


def make_subcommand_job(session: Session, subcommand: str, name: str, scale: Scaler) -> Job:
    pair = scale(session.pair)
    match subcommand:
        case "eval":
            return session.make_eval_job(name, pair)
        case "check":
            return make_check_job(session, name, pair)
        case "compare":
            new_predictions = scale(session.cache.get_derived(session.pair, write_second_model)).predictions
            return make_compare_job(
                session, f"{name}, {RESAMPLES} resamples", pair, new_predictions, RESAMPLES
            )
        case "lint":
            return replace(session.make_command_job(name, "lint", *pair.paths), expected_statuses=(0, 1))
    return session.make_command_job(name, subcommand, *pair.paths, *COCO_MAX_DETS)


def run_detection_scaling(subcommand: str, session: Session) -> CaseResult:
    base = make_subcommand_job(session, subcommand, "once", lambda pair: pair)
    scaled = make_subcommand_job(
        session, subcommand, "ten times", lambda pair: session.cache.get_derived(pair, write_tenfold)
    )
    return measure_growth(
        session, str(session.pair), base, scaled, "Change in mAP" if subcommand == "compare" else "mAP"
    )


def run_classify_scaling(session: Session) -> CaseResult:
    row_count = get_row_count(session) // COPIES
    base, scaled = (
        make_classify_job(session, "once", row_count),
        make_classify_job(session, "ten times", row_count * COPIES),
    )
    return measure_growth(session, f"{row_count:,} rows", base, scaled, "ROC AUC")


def run_iou_type_scaling(iou_type: str, session: Session) -> CaseResult:
    workload = IOU_TYPES[iou_type].workloads[0]
    small, large = (session.cache.get_workload(workload, divisor) for divisor in (COPIES, 1))
    base, scaled = (
        session.make_command_job(name, "eval", *pair.paths, "--iou-type", iou_type, metric_path=MAP_PATH)
        for name, pair in (("once", small), ("ten times", large))
    )
    return measure_growth(session, f"{iou_type}, up to {large}", base, scaled)


def convert_to_readers(session: Session, source: Pair) -> dict[str, Pair]:
    """The boxes of `source` in each format, by the format's name."""
    cache = session.cache
    pairs = {name: get_text_pair(name, cache.get_derived(source, write)) for name, write in FORMATS.items()}
    directory = cache.get_derived_directory(source, yolo.write_yolo)
    pairs["yolo"] = Pair(
        "yolo", directory / yolo.DATASET / "data.yaml", directory / yolo.PREDICTION_DIRECTORY
    )
    directory = cache.get_derived_directory(source, xml_formats.write_xml_files)
    for name, labels in (("voc", xml_formats.VOC_DIRECTORY), ("cvat", xml_formats.CVAT_FILE)):
        pairs[name] = Pair(name, directory / labels, directory / xml_formats.NAMED_PREDICTIONS)
    return pairs | get_record_pairs(cache.get_derived(source, records.write_record_formats))


def run_reader_scaling(session: Session) -> CaseResult:
    small, large = (
        convert_to_readers(session, session.cache.get_workload(session.shape, divisor))
        for divisor in (COPIES, 1)
    )
    results: list[Result] = []
    targets: list[Target] = []
    for name in large:
        options = RECORD_OPTIONS.get(name, ())
        growth = measure_growth(
            session,
            name,
            session.make_eval_job(f"{name}, once", small[name], *options),
            session.make_eval_job(f"{name}, ten times", large[name], *options),
        )
        results += growth.results
        targets += [replace(target, description=f"{name}: {target.description}") for target in growth.targets]
    return CaseResult(f"ten times the images in each format (up to {session.shape})", results, targets)


SUBCOMMANDS = ("eval", "check", "compare", "thresholds", "errors", "lint")
CASES: dict[str, Case] = {f"scaling/{name}": partial(run_detection_scaling, name) for name in SUBCOMMANDS}
CASES["scaling/classify"] = run_classify_scaling
CASES |= {f"scaling/{name}": partial(run_iou_type_scaling, name) for name in IOU_TYPES}
CASES["scaling/readers"] = run_reader_scaling
