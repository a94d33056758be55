"""Columns that tell apart images with one file name."""

import pytest


@pytest.mark.parametrize("column", ["folder", "directory", "dir", "scene"])
def test_a_column_that_differs_within_an_image_is_named(boxeval, write, column):
    write("gt.csv", f"{column},image,class,x1,y1,x2,y2\nday,1.jpg,cat,0,0,9,9\nnight,1.jpg,cat,20,20,40,40\n")
    write("pred.csv", "image,class,x1,y1,x2,y2,score\n1.jpg,cat,0,0,9,9,0.9\n")
    assert f'"{column}"' in boxeval.get_error("eval", "gt.csv", "pred.csv")
