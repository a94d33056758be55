"""Names, numberings and options that the data contradicts are neither used nor suggested."""

import pytest

from join import cases
from join.cases import PERFECT_MAP, Files, map_field

GROUND_TRUTH = cases.make_dataset(range(1, 41), range(1, 9))
RESULTS = cases.make_perfect_predictions(GROUND_TRUTH)


def add_names(results, get_named_id):
    return [r | {"category_name": f"class{get_named_id(r['category_id'])}"} for r in results]


def test_index0_is_not_suggested_for_a_model_of_another_class(run):
    message = run.get_error(GROUND_TRUTH, [r | {"category_id": 0} for r in RESULTS if r["category_id"] == 2])
    assert 'predictions of 0 overlap objects of "class2"' in message
    assert "index0" not in message


def test_index0_is_not_suggested_for_two_swapped_classes(run):
    # A third of the swapped classes' boxes have a third class, so neither pair reaches 75% of its matches.
    results = [
        r | {"category_id": {5: 6, 7: 4}.get(r["category_id"], r["category_id"] - 1) if index % 3 else 0}
        if r["category_id"] in (5, 7)
        else r | {"category_id": r["category_id"] - 1}
        for index, r in enumerate(RESULTS)
    ]
    assert "index0" not in run.get_error(GROUND_TRUTH, results)


@pytest.mark.parametrize("get_named_id", [lambda c: c % 8 + 1, lambda c: {3: 4, 4: 3}.get(c, c)])
@pytest.mark.parametrize(("offset", "class_map"), [(0, "id"), (-1, "index0")])
def test_stale_names_are_rejected(run, get_named_id, offset, class_map):
    results = map_field(add_names(RESULTS, get_named_id), "category_id", offset.__add__)
    assert f"pass --class-map {class_map}." in run.get_error(GROUND_TRUTH, results)
    assert run.get_map(GROUND_TRUTH, results, "--class-map", class_map) == PERFECT_MAP


def test_one_stale_name_is_rejected_where_ids_are_shared(run):
    assert "pass --class-map id." in run.get_error(GROUND_TRUTH, add_names(RESULTS, lambda c: max(c, 2)))


def test_explicit_names_are_not_checked(run):
    assert run.get_map(GROUND_TRUTH, add_names(RESULTS, lambda c: c % 8 + 1), "--class-map", "names") < 0.01


def test_correct_names_override_ids(run):
    assert (
        run.get_map(GROUND_TRUTH, map_field(add_names(RESULTS, int), "category_id", lambda c: c % 8 + 1))
        == PERFECT_MAP
    )


def create_voc_files(stems, **splits):
    box = "<bndbox><xmin>20</xmin><ymin>20</ymin><xmax>40</xmax><ymax>40</ymax></bndbox>"
    files = Files({f"ImageSets/Main/{name}.txt": "\n".join(entries) for name, entries in splits.items()})
    for stem in stems:
        files[f"Annotations/{stem}.xml"] = (
            f"<annotation><filename>{stem}.png</filename><object><name>cat</name>{box}</object></annotation>"
        )
    return files


VOC_RESULTS = [
    {"file_name": f"{stem}.png", "category_name": "cat", "bbox": [20, 20, 20, 20], "score": 0.9}
    for stem in "abc"
]


def test_dropping_possible_background_images_is_not_suggested(run):
    message = run.get_error(create_voc_files("ab"), VOC_RESULTS)
    assert "background images" in message
    assert "--ignore-unknown" not in message


def test_dropping_all_but_the_training_images_is_not_suggested(run):
    assert "--ignore-unknown" not in run.get_error(create_voc_files("ab", train="ab"), VOC_RESULTS)


def test_training_split_is_not_suggested_instead_of_a_predicted_validation_split(run):
    ground_truth = create_voc_files("abc", val="ab", trainval="abc")
    message = run.get_error(ground_truth, VOC_RESULTS)
    assert "--ignore-unknown" in message
    assert "trainval" not in message
    assert run.get_map(ground_truth, VOC_RESULTS, "--ignore-unknown") == PERFECT_MAP
