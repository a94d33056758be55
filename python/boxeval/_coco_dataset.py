"""pycocotools' COCO class. Its dictionaries are built on first access, as evaluation needs none of them."""

from __future__ import annotations

import copy
import os
import pickle
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from boxeval._coco_inputs import (
    complete_results,
    convert_arrays_to_records,
    convert_dataset,
    convert_results,
    convert_table,
    convert_table_to_records,
    encode_json,
    parse_first_record,
    parse_json,
    parse_member,
    read_file,
    try_uniform_results,
)
from boxeval._coco_masks import AnnotationMasks, has_replaced_method
from boxeval._errors import InputError
from boxeval._extension import make_object_array, prefetch_records
from boxeval._inputs import Path
from boxeval._installer import InstallsWhenUnpickled
from boxeval._memory import Arrays, Json
from boxeval._tensors import as_array

Record = dict[str, Any]

LIST_INDEXES = {"imgs": "images", "cats": "categories"}
ANNOTATION_INDEXES = ("anns", "imgToAnns", "catToImgs")
WRAPPER_KEYS = ("annotations", "results", "predictions", "detections")


def convert_to_list(value: Any) -> list[Any]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def index_by_id(records: Iterable[Record] | None) -> dict[Any, Record]:
    return {record["id"]: record for record in records or ()}


def get_embedded_lists(results: Any) -> dict[str, Any]:
    keys = LIST_INDEXES.values() if isinstance(results, Mapping) else ()
    return {key: results[key] for key in keys if key in results}


def unwrap_results(results: Any) -> Any:
    if not isinstance(results, Mapping):
        return results
    for key in WRAPPER_KEYS:
        if key in results:
            return results[key]
    raise InputError(f"the results are a dictionary without {WRAPPER_KEYS[0]!r}; give a list of records")


class COCO(AnnotationMasks, InstallsWhenUnpickled):
    """A dataset or, from `loadRes`, a set of results."""

    dataset: dict[str, Any]
    anns: dict[Any, Record]
    imgs: dict[Any, Record]
    cats: dict[Any, Record]
    imgToAnns: dict[Any, list[Record]]
    catToImgs: dict[Any, list[Any]]

    # The input while `dataset` is not built. Afterwards `dataset` is used, as the caller may change it.
    _source: Arrays | Json | None = None
    _sections: dict[str, Any]  # the parts of `dataset` that were built before it
    _ground_truth: Any = None  # of results, while `dataset` is not built
    _unknown_images: set[Any] | None = set()  # noqa: RUF012 - of results; None until they are checked
    _image_order: tuple[Any, Any] | None = None  # of uniform results: the rows by image id, and those ids
    _is_scored = False  # whether the library has read the file for a few of its images
    _has_own_ids = False  # whether the results define their own images or categories

    def __init__(self, annotation_file: Path | dict[str, Any] | None = None) -> None:
        if annotation_file is None or isinstance(annotation_file, dict):
            self.dataset = annotation_file or {}
        else:
            self._source, self._sections = read_file(annotation_file), {}
        if self._source is None or type(self).createIndex is not COCO.createIndex:
            self.createIndex()

    def __getattr__(self, name: str) -> Any:
        if name == "dataset":
            is_ground_truth = self._ground_truth is None
            self.dataset = (
                self._build_ground_truth_dataset() if is_ground_truth else self._build_results_dataset()
            )
            self._source, self._sections, self._ground_truth, self._image_order = None, {}, None, None
            # Indexed before the caller can edit `dataset`, since pycocotools scores the indexes.
            with suppress(AttributeError, LookupError, TypeError):  # raised again on access to the index
                for index_name in ("anns", *LIST_INDEXES) if is_ground_truth else ("anns",):
                    getattr(self, index_name)
        elif name in LIST_INDEXES:
            setattr(self, name, index_by_id(self._get_section(LIST_INDEXES[name])))
        elif name in ANNOTATION_INDEXES:
            _ = self.dataset
            if name not in vars(self):  # building `dataset` indexes it
                self._index_annotations()
        elif name == "download":
            raise AttributeError("boxeval has no COCO.download; fetch each image's coco_url instead")
        return object.__getattribute__(self, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> COCO:
        """Pickling copies the records several times as fast as `deepcopy` does."""
        copied = memo[id(self)] = object.__new__(type(self))
        members = [
            vars(self)[name] for name in ("dataset", *LIST_INDEXES, *ANNOTATION_INDEXES) if name in vars(self)
        ]
        if not any(id(member) in memo for member in members):
            with suppress(AttributeError, TypeError, pickle.PicklingError):
                memo.update(
                    zip(map(id, members), pickle.loads(pickle.dumps(members, pickle.HIGHEST_PROTOCOL)))
                )
        vars(copied).update(copy.deepcopy(vars(self), memo))
        return copied

    def createIndex(self) -> None:
        """Indexes `dataset`, after it has been set or changed."""
        self._index_annotations()
        self.imgs, self.cats = (
            index_by_id(self._get_section("images")),
            index_by_id(self._get_section("categories")),
        )

    def _index_annotations(self) -> None:
        annotations, has_categories = self.dataset.get("annotations", []), "categories" in self.dataset
        records_by_id, records_by_image, images_by_category = {}, defaultdict(list), defaultdict(list)
        for number, record in enumerate(prefetch_records(annotations), 1):
            records_by_id[record.get("id", number)] = record
            records_by_image[record["image_id"]].append(record)
            if has_categories:
                images_by_category[record["category_id"]].append(record["image_id"])
        self.anns, self.imgToAnns, self.catToImgs = records_by_id, records_by_image, images_by_category

    def info(self) -> None:
        for key, value in (self._get_section("info") or {}).items():
            print(f"{key}: {value}")

    def getAnnIds(
        self, imgIds: Any = (), catIds: Any = (), areaRng: Sequence[float] = (), iscrowd: Any = None
    ) -> list[Any]:
        """The annotations that pass every filter given. The bounds of `areaRng` are exclusive."""
        images, categories = convert_to_list(imgIds), set(convert_to_list(catIds))
        records = self.dataset.get("annotations", ())
        if images:
            records = [record for image in images for record in self.imgToAnns.get(image, ())]
        return [
            record["id"]
            for record in records
            if (not categories or record["category_id"] in categories)
            and (not len(areaRng) or areaRng[0] < record["area"] < areaRng[1])
            and (iscrowd is None or record.get("iscrowd", 0) == iscrowd)
        ]

    def getCatIds(self, catNms: Any = (), supNms: Any = (), catIds: Any = ()) -> list[Any]:
        """The categories that pass every filter given."""
        filters = {
            "name": convert_to_list(catNms),
            "supercategory": convert_to_list(supNms),
            "id": convert_to_list(catIds),
        }
        return [
            record["id"]
            for record in self._get_section("categories") or ()
            if all(not allowed or record.get(key) in allowed for key, allowed in filters.items())
        ]

    def getImgIds(self, imgIds: Any = (), catIds: Any = ()) -> list[Any]:
        """The images, of those given, that contain all the categories given."""
        images, categories = convert_to_list(imgIds), convert_to_list(catIds)
        if not images and not categories:
            return list(self.imgs)
        images_by_category = [self.catToImgs.get(category, []) for category in categories]
        first, *rest = map(set, [images, *images_by_category] if images else images_by_category)
        return list(first.intersection(*rest))

    def loadAnns(self, ids: Any = ()) -> list[Record]:
        return [self.anns[record_id] for record_id in convert_to_list(ids)]

    def loadCats(self, ids: Any = ()) -> list[Record]:
        return [self.cats[record_id] for record_id in convert_to_list(ids)]

    def loadImgs(self, ids: Any = ()) -> list[Record]:
        return [self.imgs[record_id] for record_id in convert_to_list(ids)]

    def loadNumpyAnnotations(self, data: Any) -> list[Record]:
        return convert_table_to_records(np.asarray(data))

    def loadRes(self, resFile: Any) -> COCO:
        """Results from a path, a list of records or an N x 7 array. They are checked when evaluated."""
        results = COCO.__new__(COCO)
        results._ground_truth, results._sections, results._unknown_images = self, {}, None
        if isinstance(resFile, (str, bytes, os.PathLike)):
            results._source = read_file(resFile)
        elif hasattr(resFile, "shape"):
            results._source = convert_table(as_array(resFile))
        elif get_embedded_lists(resFile):
            results._source = encode_json(
                {**get_embedded_lists(resFile), "annotations": unwrap_results(resFile)}
            )
            results._has_own_ids = True
        else:
            records = unwrap_results(resFile)
            records = records if type(records) is list else list(records)
            results._sections["annotations"] = make_object_array(records)
            results._source = try_uniform_results(records)
        return results

    def _get_section(self, key: str) -> Any:
        """`dataset[key]` or None, without parsing the annotations."""
        if "dataset" in vars(self):
            return self.dataset.get(key)
        if key not in self._sections:
            if self._ground_truth is not None:
                # Like pycocotools, this shares the image records, which may be many.
                copy_section = copy.copy if key == "images" else copy.deepcopy
                self._sections[key] = copy_section(get_section(self._ground_truth, key))
            elif isinstance(self._source, Json):
                self._sections[key] = parse_member(self._source, key)
        return self._sections.get(key)

    def _load_document(self) -> Any:
        if self._ground_truth is not None and "annotations" in self._sections:
            return list(self._sections["annotations"])
        if isinstance(self._source, Json):
            return parse_json(self._source)
        return {} if self._source is None else convert_arrays_to_records(self._source)

    def _build_ground_truth_dataset(self) -> dict[str, Any]:
        document = self._load_document()
        if not isinstance(document, dict):
            raise InputError("the ground truth is not a JSON object; results are loaded with loadRes")
        return {key: self._sections.get(key, value) for key, value in document.items()}

    def _build_results_dataset(self) -> dict[str, Any]:
        document = self._load_document()
        self._has_own_ids = bool(get_embedded_lists(document))
        annotations, images = complete_results(unwrap_results(document)), self._get_section("images") or []
        if annotations and "caption" in annotations[0]:
            captioned_ids = {record["image_id"] for record in annotations}
            images = [image for image in images if image["id"] in captioned_ids]
        return {
            "info": self._get_section("info") or {},
            "images": images,
            "categories": self._get_section("categories") or [],
            **get_embedded_lists(document),
            "annotations": annotations,
        }

    def _get_image_order(self) -> tuple[Any, Any] | None:
        """None unless the results are uniform, with integer ids."""
        source = self._source
        if (
            "dataset" in vars(self)
            or not isinstance(source, Arrays)
            or source.image_ids.texts
            or source.class_ids.texts
        ):
            return None
        if self._image_order is None:
            order = np.argsort(source.image_ids.numbers, kind="stable")
            self._image_order = order, source.image_ids.numbers[order]
        return self._image_order

    def _select_columns(self, image_ids: Sequence[Any]) -> dict[str, Any] | None:
        """The rows of uniform results on `image_ids`, which ascend. "classes" has their category ids."""
        image_order, source, ids = self._get_image_order(), self._source, np.asarray(image_ids)
        if image_order is None or not isinstance(source, Arrays) or ids.dtype.kind != "i":
            return None
        order, sorted_ids = image_order
        counts = sorted_ids.searchsorted(ids, "right") - sorted_ids.searchsorted(ids)
        if counts.sum() == len(order):  # a Batch takes rows in any order, so they need no copy
            images = np.empty_like(order)
            images[order] = np.arange(len(ids)).repeat(counts)
            ids = np.arange(1, len(order) + 1)
            return {"images": images, "classes": source.class_ids.numbers, "ids": ids, **source.columns}
        images, indices = find_sorted_matches(sorted_ids, ids)
        rows = order[indices]
        return {
            "images": images,
            "classes": source.class_ids.numbers[rows],
            "ids": rows + 1,
            "boxes": source.columns["boxes"].take(rows, 0),
            "scores": source.columns["scores"][rows],
        }

    def _find_unknown_images(self, ground_truth: Any) -> set[Any]:
        """Of results from loadRes, which pycocotools checks too."""
        if self._unknown_images is None:
            image_order = self._get_image_order()
            ids = self.imgToAnns if image_order is None else list_distinct_ids(image_order[1])
            self._unknown_images = {image_id for image_id in ids if image_id not in ground_truth.imgs}
        return self._unknown_images


QUERY_METHODS = {"getAnnIds": COCO.getAnnIds, "loadAnns": COCO.loadAnns}


def has_custom_queries(coco: Any) -> bool:
    return isinstance(coco, COCO) and has_replaced_method(coco, QUERY_METHODS)


def is_index_current(coco: Any) -> bool:
    """Whether `imgs`, `cats` and `imgToAnns` have exactly the records of `dataset`, and `anns` no others."""
    if "dataset" not in vars(coco):
        return True
    if not set(map(id, coco.dataset.get("annotations") or ())).issuperset(map(id, coco.anns.values())):
        return False
    indexed = {
        "images": coco.imgs.values(),
        "categories": coco.cats.values(),
        "annotations": (
            record
            for image_id, records in coco.imgToAnns.items()
            for record in records
            if record.get("image_id") == image_id
        ),
    }
    return all(
        set(map(id, records)) == set(map(id, coco.dataset.get(key) or ())) for key, records in indexed.items()
    )


def make_snapshot(coco: Any) -> Any:
    """A copy that later edits of `coco` do not affect, or `coco` itself if its `dataset` is built."""
    if not isinstance(coco, COCO) or "dataset" in vars(coco):
        return coco
    snapshot = object.__new__(type(coco))
    vars(snapshot).update(vars(coco), _sections=dict(getattr(coco, "_sections", {})))
    if "categories" in snapshot._sections:
        snapshot._sections["categories"] = copy.copy(coco._sections["categories"])
    return snapshot


def wrap_ground_truth(source: Arrays | Json) -> COCO:
    coco = COCO.__new__(COCO)
    coco._source, coco._sections = source, {}
    return coco


def read_first_result(results: Any) -> Mapping[str, Any]:
    """The first record as given to loadRes, or {} if `dataset` is built or the record is not available."""
    if "dataset" in vars(results) or not isinstance(results, COCO):
        return {}
    if isinstance(results._source, Json):
        first = parse_first_record(results._source)
    else:
        first = next(iter(results._sections.get("annotations", ())), {})
    return first if isinstance(first, Mapping) else {}


def find_sorted_matches(sorted_keys: Any, queries: Any) -> tuple[Any, Any]:
    """For every equal pair, its index in `queries` and its index in `sorted_keys`."""
    starts = sorted_keys.searchsorted(queries)
    counts = sorted_keys.searchsorted(queries, "right") - starts
    indices = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
    return np.arange(len(queries)).repeat(counts), indices


def list_distinct_ids(sorted_ids: Any) -> Any:
    return [*sorted_ids[:1].tolist(), *sorted_ids[1:][sorted_ids[1:] != sorted_ids[:-1]].tolist()]


def is_unparsed_file(coco: Any) -> bool:
    return isinstance(coco, COCO) and "dataset" not in vars(coco) and isinstance(coco._source, Json)


def get_input(coco: Any, iou_type: str, is_ground_truth: bool) -> Arrays | Json:
    """The library input for a COCO instance, or for any object with pycocotools' `dataset`."""
    if isinstance(coco, COCO) and "dataset" not in vars(coco):
        if coco._source is not None and (iou_type == "bbox" or isinstance(coco._source, Json)):
            return coco._source
        if "annotations" in coco._sections:
            return convert_results(coco._sections["annotations"], iou_type)
    if is_ground_truth or getattr(coco, "_has_own_ids", False):
        return convert_dataset(coco.dataset, iou_type)
    return convert_results(coco.dataset.get("annotations", ()), iou_type)


def get_section(coco: Any, key: str) -> Any:
    return coco._get_section(key) if isinstance(coco, COCO) else coco.dataset.get(key)


def list_ids(coco: Any, key: str) -> list[Any]:
    """The image or category ids in the dataset, regardless of the state of its indexes."""
    return list(index_by_id(get_section(coco, key)))
