"""The methods of `COCO` that convert and draw annotations, and whether a caller has replaced them."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from boxeval import mask
from boxeval._errors import UsageError
from boxeval._installer import get_installation

FILL_OPACITY = 0.4
CROWD_COLOR = (0.0, 0.65, 0.4)


def convert_segmentation(segmentation: Any, image: Mapping[str, Any]) -> Any:
    """The compressed RLE of an annotation's "segmentation". One that is compressed already is not copied."""
    if isinstance(segmentation, Mapping):
        is_compressed = isinstance(segmentation["counts"], (str, bytes))
        return segmentation if is_compressed else mask.frPyObjects(segmentation, None, None)
    if len(segmentation) and isinstance(segmentation[0], Mapping):
        return mask.merge(segmentation)
    is_one_part = not len(segmentation) or isinstance(segmentation[0], Real)
    return mask._merge_polygons(
        [segmentation] if is_one_part else segmentation, image["height"], image["width"]
    )


def draw_keypoints(axes: Any, keypoints: Any, skeleton: Any, color: Any) -> None:
    x, y, visibility = np.reshape(keypoints, (-1, 3)).T
    for limb in np.array(skeleton, int).reshape(-1, 2) - 1:
        if (visibility[limb] > 0).all():
            axes.plot(x[limb], y[limb], linewidth=3, color=color)
    for is_shown, edge_color in ((visibility > 1, color), ((visibility > 0) & (visibility <= 1), "black")):
        axes.plot(
            x[is_shown],
            y[is_shown],
            "o",
            markersize=8,
            color=color,
            markeredgecolor=edge_color,
            markeredgewidth=2,
        )


class AnnotationMasks:
    """A mixin for a class that has `imgs` and `cats`."""

    imgs: Any
    cats: Any

    def annToRLE(self, ann: Mapping[str, Any]) -> Any:
        return convert_segmentation(ann["segmentation"], self.imgs[ann["image_id"]])

    def annToMask(self, ann: Mapping[str, Any]) -> np.ndarray[Any, Any]:
        return mask.decode(self.annToRLE(ann))

    def showAnns(self, anns: Any, draw_bbox: bool = False) -> int | None:
        """Draws masks, keypoints and optionally boxes on matplotlib's current axes, or prints captions."""
        if not len(anns):
            return 0
        if not {"segmentation", "keypoints", "bbox"} & anns[0].keys():
            if "caption" not in anns[0]:
                raise UsageError(
                    'the first of `anns` has no "segmentation", "keypoints", "bbox" or "caption"'
                )
            print(*(annotation["caption"] for annotation in anns), sep="\n")
            return None
        import matplotlib.pyplot as plt  # not a dependency of the package

        axes = plt.gca()
        axes.set_autoscale_on(False)
        for index, annotation in enumerate(anns):
            color = CROWD_COLOR if annotation.get("iscrowd") else plt.get_cmap("tab10")(index % 10)[:3]
            segmentation = annotation.get("segmentation") or []
            if isinstance(segmentation, Mapping):
                overlay = self.annToMask(annotation)[..., None] * np.array([*color, FILL_OPACITY], np.float32)
                axes.imshow(overlay)
                segmentation = []
            for part in segmentation:
                axes.fill(
                    part[0:-1:2], part[1::2], facecolor=(*color, FILL_OPACITY), edgecolor=color, linewidth=2
                )
            if "keypoints" in annotation:
                skeleton = self.cats.get(annotation.get("category_id"), {}).get("skeleton", [])
                draw_keypoints(axes, annotation["keypoints"], skeleton, color)
            if draw_bbox and "bbox" in annotation:
                left, top, width, height = annotation["bbox"]
                axes.add_patch(
                    plt.Rectangle((left, top), width, height, fill=False, edgecolor=color, linewidth=2)
                )
        return None


CONVERSION_METHODS = {"annToRLE": AnnotationMasks.annToRLE}


def has_replaced_method(instance: Any, originals: Mapping[str, Any]) -> bool:
    """Whether a subclass overrides one of `originals`, or the class or `instance` is patched."""
    return any(
        getattr(getattr(instance, name), "__func__", None) is not method for name, method in originals.items()
    )


def get_iou_function() -> Any:
    """`maskUtils.iou`, as pycocotools' cocoeval module looks it up."""
    module = sys.modules.get("pycocotools.cocoeval") if get_installation() else None
    return getattr(module, "maskUtils", mask).iou


def has_patched_iou() -> bool:
    return get_iou_function() is not mask._ORIGINAL_IOU


def has_patched_conversion(coco: Any) -> bool:
    return isinstance(coco, AnnotationMasks) and has_replaced_method(coco, CONVERSION_METHODS)


def find_patched_function(iou_type: str, datasets: Iterable[Any]) -> str | None:
    """Names a replaced function that pycocotools calls to evaluate `iou_type`."""
    if iou_type in ("segm", "boundary") and any(map(has_patched_conversion, datasets)):
        return "annToRLE"
    return "mask.iou" if iou_type != "keypoints" and has_patched_iou() else None
