"""The inputs of the values in analysis/lrp.json: the IoU type, the ground truth and the results."""

from support.edge_cases import make_case
from support.rectangle_masks import GROUND_TRUTH, make_predictions

LRP_CASES = {f"edge-{seed}": ("bbox", *make_case(seed)) for seed in range(16)} | {
    iou_type: (iou_type, GROUND_TRUTH, make_predictions()) for iou_type in ("bbox", "segm")
}
