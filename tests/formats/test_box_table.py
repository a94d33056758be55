"""Tables of boxes."""

import pytest

from support.box_files import EXPECTED_SUMMARY, NAMES, OBJECTS, PREDICTIONS, SIZES, format_table, get_summary


@pytest.fixture
def predictions(write):
    return write("found.csv", format_table(PREDICTIONS))


@pytest.mark.parametrize(
    ("header", "row_template"),
    [
        (
            "filename,width,height,class,xmin,ymin,xmax,ymax",
            "{image}.jpg,{W},{H},{name},{x},{y},{right},{bottom}",
        ),
        ("Boxes\n\nLabel;Image;X;Y;W;H", "{name};{image}.jpg;{x},0;{y};{w};{h}\n;;;;;"),
        ("image_id\tclass_id\tlabel\tcx\tcy\twidth\theight", "{image}\t{c}\t{name}\t{cx}\t{cy}\t{w}\t{h}"),
        (",path,name,x0,y0,x1,y1", '0,/data/{image}.jpg,"{name}",{x},{y},{right},{bottom}'),
    ],
)
def test_columns(boxeval, write, predictions, header, row_template):
    rows = [
        row_template.format(
            image=image,
            c=c,
            name=NAMES[c],
            x=x,
            y=y,
            right=right,
            bottom=bottom,
            w=right - x,
            h=bottom - y,
            cx=(x + right) / 2,
            cy=(y + bottom) / 2,
            W=SIZES[image][0],
            H=SIZES[image][1],
        )
        for image, c, x, y, right, bottom in OBJECTS
    ]
    assert (
        get_summary(boxeval.report("eval", write("boxes", "\n".join([header, *rows])), predictions))
        == EXPECTED_SUMMARY
    )


def test_a_row_without_a_box_is_a_background_image(boxeval, write, predictions):
    ground_truth = write("t.csv", format_table(OBJECTS) + "empty.jpg,,,,,\nfar.jpg,,,,,\n")
    assert get_summary(boxeval.report("eval", ground_truth, predictions)) == (EXPECTED_SUMMARY[0], 4, 3)


def test_a_group_is_a_crowd_and_class_numbers_are_ids(boxeval, write):
    write(
        "t.csv",
        "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\n07,3,.1,.2,.1,.2,-1\n07,3.0,.5,.9,.5,.9,1\n",
    )
    write("p.csv", "image_id,label,xmin,ymin,xmax,ymax,score\n7,3,.1,.1,.2,.2,.5\n7,3,.6,.6,.7,.7,.9\n")
    report = boxeval.report("eval", "t.csv", "p.csv")
    assert (get_summary(report)[:2], len(report["classes"])) == ((1, 1), 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (format_table(OBJECTS), "no `score` column"),
        ("a.jpg,cat,1,2,3,4,.5\n", "needs a header"),
        (format_table(PREDICTIONS) + "a.jpg,cat,1,2,3,.5\n", "p.csv:6: 6 values"),
        (format_table(PREDICTIONS) + "a.jpg,cat,1,2,3,4,\n", 'p.csv:6: column "score"'),
        (format_table(PREDICTIONS) + "a.jpg,,1,2,3,4,.5\n", "p.csv:6: the class is missing"),
        (format_table(PREDICTIONS).encode() + b"a.jpg,caf\xe9,1,2,3,4,.5\n", "UTF-8"),
    ],
    ids=range(6),
)
def test_bad_tables(boxeval, write, content, message):
    assert message in boxeval.get_error(
        "eval", write("t.csv", format_table(OBJECTS)), write("p.csv", content)
    )


def test_case_and_unicode_variants_of_a_name_are_one_class_except_single_letters(boxeval, write):
    names = ["Caf\u00e9", "a", "cafe\u0301", "A", "caf\u00e9", "caf\u00e9"]
    rows = "".join(f"a.jpg,{name},{20 * i},0,10,10,1\n" for i, name in enumerate(names))
    boxes = write("t.csv", "image,class,x,y,w,h,score\n" + rows)
    report = boxeval.report("eval", boxes, boxes)
    assert {row["name"]: row["objects"] for row in report["classes"]} == {"caf\u00e9": 4, "a": 1, "A": 1}
    assert get_summary(report) == (1, 1, 6)


@pytest.mark.parametrize(("name", "has_note"), [("cat", True), ("No finding", False)])
def test_a_row_with_a_class_and_no_box(boxeval, write, name, has_note):
    gt = write("gt.csv", f"file_name,class,xmin,ymin,xmax,ymax\nb.jpg,{name},,,,\na.jpg,cat,10,10,60,60\n")
    predictions = write("pred.csv", "file_name,class,xmin,ymin,xmax,ymax,score\na.jpg,cat,10,10,60,60,0.9\n")
    codes = [note["code"] for note in boxeval.report("eval", gt, predictions)["notes"]]
    assert ("shapes-without-boxes" in codes) == has_note
