"""eval against the peers, on the encodings of real files."""

from dataclasses import replace
from functools import partial

from bench.cases.evaluation import compare_with_peers
from bench.inputs import forms
from bench.inputs.cache import Deriver
from bench.session import MAP_PATH, Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_at_most

FORMS: dict[str, tuple[Deriver, str]] = {
    "digits": (forms.write_long_digits, "17-digit numbers"),
    "pretty": (forms.write_pretty, "pretty-printed"),
    "key-order": (forms.write_reversed_keys, "keys in reverse order"),
    "string-ids": (forms.write_string_ids, "string ids with file_name"),
    "shuffled": (forms.write_shuffled, "results in random order"),
    "masks": (forms.write_masks, "results that carry masks"),
    "gzip": (forms.write_gzipped, "both files gzipped"),
    "many-classes": (forms.write_many_classes, f"{forms.MANY_CLASSES:,} classes"),
    "equal-scores": (forms.write_equal_scores, "every score equal"),
}
# Few peers read these, if any, so the reference is our mAP for the plain files.
COMPARED_WITH_PLAIN = (forms.write_string_ids, forms.write_gzipped)


def run_form(derive: Deriver, title: str, session: Session) -> CaseResult:
    pair = session.cache.get_derived(session.pair, derive)
    case_result = compare_with_peers(session, pair, f"{title} ({pair})", None)
    if derive not in COMPARED_WITH_PLAIN:
        return case_result
    (plain,) = session.measure(session.make_eval_job("boxeval on the plain files", session.pair))
    agreement_target = check_agreement("mAP as from the plain files", case_result.results[0], [plain])
    return replace(
        case_result, results=[*case_result.results, plain], targets=[*case_result.targets, agreement_target]
    )


def run_one_image(session: Session) -> CaseResult:
    pair = session.cache.get_derived(session.pair, forms.write_one_image)
    title = f"{forms.MOSAIC_OBJECTS:,} objects and {forms.MOSAIC_PREDICTIONS:,} predictions ({pair})"
    # COCO's max_dets keeps 100 predictions, so also show the work that our default does.
    unlimited = session.make_command_job(
        "boxeval without max_dets", "eval", *pair.paths, metric_path=MAP_PATH
    )
    return compare_with_peers(session, pair, title, None, unlimited)


def run_overlapping_image(session: Session) -> CaseResult:
    pair = session.cache.get_derived(session.pair, forms.write_overlapping_image)
    results = session.measure(
        session.make_command_job("boxeval", "eval", *pair.paths, metric_path=MAP_PATH),
        session.make_command_job(
            "boxeval on one thread", "eval", *pair.paths, "--threads", "1", metric_path=MAP_PATH
        ),
    )
    title = f"{forms.OVERLAPPING_BOXES:,} objects and as many predictions, all overlapping ({pair})"
    return CaseResult(
        title,
        results,
        [
            check_at_most("time without max_dets", results[0].seconds, 0.8, " s"),
            check_agreement("mAP as on one thread", results[0], results[1:]),
        ],
    )


CASES: dict[str, Case] = {f"forms/{name}": partial(run_form, *form) for name, form in FORMS.items()}
CASES["forms/one-image"] = run_one_image
CASES["forms/overlapping-image"] = run_overlapping_image
