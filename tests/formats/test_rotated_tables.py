"""Rotated boxes in CSV tables."""

import math

import pytest

from support.box_files import get_map

CENTER = "cx,cy,w,h"
CORNERS = "x1,y1,x2,y2,x3,y3,x4,y4"
# A 100 x 10 box about (200, 100), with the axis (0.8, 0.6): clockwise on screen.
RADIANS = math.atan2(3, 4)
DEGREES = math.degrees(RADIANS)
VERTICES = (163, 66, 243, 126, 237, 134, 157, 74)
PIXELS = ",".join(map(str, VERTICES))
NORMALIZED = ",".join(str(value / (400, 200)[i % 2]) for i, value in enumerate(VERTICES))
ENCODINGS = [
    (f"{CENTER},angle_deg", f"200,100,100,10,{DEGREES}"),
    (f"{CENTER},Rotation (degrees)", f"200,100,10,100,{DEGREES + 90}"),
    (f"{CENTER},theta_rad", f"200,100,100,10,{RADIANS}"),
    (f"{CENTER},angle_deg_ccw", f"200,100,100,10,{-DEGREES}"),
    (f"xmin,ymin,xmax,ymax,{CENTER},angle_deg", f"157,66,243,134,200,100,100,10,{DEGREES}"),
    (CORNERS, PIXELS),
    ("x0,y0,x1,y1,x2,y2,x3,y3", PIXELS),
    (f"{CORNERS},image_width,image_height", f"{NORMALIZED},400,200"),
]


@pytest.fixture
def write_pair(write):
    def write_files(gt_columns, gt_values, columns=CORNERS, values=PIXELS):
        return (
            write("gt.csv", f"image,class,{gt_columns}\na.jpg,ship,{gt_values}\n"),
            write("p.csv", f"image,class,score,{columns}\na.jpg,ship,0.9,{values}\n"),
        )

    return write_files


@pytest.mark.parametrize("encoding", ENCODINGS, ids=range(len(ENCODINGS)))
def test_encodings_give_the_same_box(boxeval, write_pair, encoding):
    for arguments in [(*encoding, CORNERS, PIXELS), (CORNERS, PIXELS, *encoding)]:
        report = boxeval.report("eval", *write_pair(*arguments))
        assert (get_map(report), report["settings"]["iou_types"]) == (1, ["obb"])


def test_the_mirrored_box_matches_only_by_its_bounds(boxeval, write_pair):
    files = write_pair(f"{CENTER},angle_deg", f"200,100,100,10,{-DEGREES}")
    assert get_map(boxeval.report("eval", *files)) == 0
    assert get_map(boxeval.report("eval", *files, "--iou-type", "bbox")) == 1


@pytest.mark.parametrize(
    "encoding", [(f"{CENTER},angle_rad", "50,40,20,10,0"), (CORNERS, "40,35,60,45,,,,")], ids=range(2)
)
def test_rows_without_a_rotation_stay_boxes(boxeval, write_pair, encoding):
    report = boxeval.report("eval", *write_pair(*encoding, *encoding))
    assert (get_map(report), report["settings"].get("iou_types", ["bbox"])) == (1, ["bbox"])


@pytest.mark.parametrize(
    ("columns", "values", "message"),
    [
        (f"{CENTER},angle", "200,100,100,10,30", "`angle_deg` or `angle_rad`"),
        ("x,y,w,h,angle_deg", "200,100,100,10,30", "unknown unit or pivot; give the box as `cx`"),
        ("xmin,ymin,xmax,ymax,angle_deg", "10,10,100,50,30", "pivot"),
        (f"{CENTER},angle_deg,angle_rad", "200,100,100,10,30,1", '"angle_rad"'),
        (f"{CENTER},angle_deg", "200,100,-100,10,30", "gt.csv:2: the rotated box has a width of -100"),
        (f"{CENTER},angle_deg", "200,100,100,10,left", "gt.csv:2"),
        (f"{CENTER},angle_deg", "0.5,0.5,0.2,0.1,30", "gt.csv: the rotated boxes are normalized"),
        (CORNERS, "163,66,243,126,237,134,157,", "gt.csv:2"),
        (f"{CORNERS},x5,y5", f"{PIXELS},150,70", "a vertex of a polygon"),
    ],
    ids=range(9),
)
def test_ambiguous_and_invalid_rows(boxeval, write_pair, columns, values, message):
    assert message in boxeval.get_error("eval", *write_pair(columns, values))
