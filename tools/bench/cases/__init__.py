"""One file for each family of cases. A case is a function from the session to a CaseResult."""

from bench.cases import (
    check,
    classes,
    classify,
    compare,
    convert,
    cores,
    dropin,
    errors,
    evaluation,
    forms,
    iou_types,
    mask_api,
    outputs,
    python,
    rank,
    records,
    scaling,
    text_formats,
    thresholds,
    xml_formats,
    yolo,
)
from bench.session import Case

FAMILIES = (
    cores,
    forms,
    text_formats,
    xml_formats,
    outputs,
    classes,
    yolo,
    check,
    compare,
    thresholds,
    classify,
    errors,
    convert,
    python,
    rank,
    records,
    dropin,
    mask_api,
    scaling,
)


def collect_cases(has_user_pair: bool) -> dict[str, Case]:
    cases = dict(evaluation.USER_PAIR_CASES if has_user_pair else evaluation.CASES)
    cases.update(iou_types.USER_PAIR_CASES if has_user_pair else iou_types.CASES)
    for family in FAMILIES:
        cases.update(family.CASES)
    return cases
