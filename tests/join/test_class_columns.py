"""A table without a class column, against an input that has several classes."""

import pytest


@pytest.mark.parametrize("table_without_classes", ["gt.csv", "pred.csv"])
def test_one_table_without_classes_is_an_error(boxeval, write, table_without_classes):
    for name, score_header, score in [("gt.csv", "", ""), ("pred.csv", ",score", ",0.9")]:
        has_classes = name != table_without_classes
        rows = [f"{index}.jpg,1,2,30,40{score}" + f",class{index}" * has_classes for index in range(3)]
        write(name, "\n".join([f"image,xmin,ymin,xmax,ymax{score_header}" + ",class" * has_classes, *rows]))
    assert f"{table_without_classes}: the table has no class column" in boxeval.get_error(
        "eval", "gt.csv", "pred.csv"
    )
    assert boxeval.report("eval", "gt.csv", "pred.csv", "--class-agnostic")["metrics"][
        "mAP"
    ] == pytest.approx(1)


@pytest.mark.parametrize("table_without_classes", ["gt.csv", "pred.csv"])
def test_table_without_classes_pairs_with_one_named_class(boxeval, write, table_without_classes):
    for name, score_header, score in [("gt.csv", "", ""), ("pred.csv", ",score", ",0.9")]:
        has_class = name != table_without_classes
        header = f"image,xmin,ymin,xmax,ymax{score_header}" + ",class" * has_class
        write(name, f"{header}\na.jpg,1,2,30,40{score}" + ",wheat" * has_class)
    assert boxeval.report("eval", "gt.csv", "pred.csv")["metrics"]["mAP"] == pytest.approx(1)
