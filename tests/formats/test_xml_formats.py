"""Pascal VOC and CVAT."""

import gzip

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    OBJECTS,
    PREDICTIONS,
    format_cvat_xml,
    format_table,
    format_voc_xml,
    get_note_counts,
    get_summary,
    write_voc,
)


@pytest.fixture
def predictions(write):
    return write("found.csv", format_table(PREDICTIONS))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: '\n<?xml version="1.0"?>\r\n' + text.replace("<name>", "<name>\n  "),
        lambda text: text.replace("a.jpg", "before-renaming.jpg"),
        lambda text: text.replace("a.jpg", "C:\\photos\\a.JPG"),
        lambda text: text.replace("0</xmin>", "0,0</xmin>"),
        lambda text: text.replace(
            "</object>", "<part><name>ear</name><bndbox><xmin>1</xmin></bndbox></part></object>"
        ),
        lambda text: text.replace("<width>200", "<width>0"),
        lambda text: text.replace("<bndbox>", "x<bndbox>y").replace("<size>", "<note>a<b/>c</note><size>"),
        lambda text: text.replace("<size>", "<sequence><fps>25</fps></sequence><size>"),
    ],
)
def test_voc_format_variants(boxeval, write, predictions, change):
    write_voc(write, "VOC/Annotations", OBJECTS)
    write("VOC/Annotations/a.xml", change(format_voc_xml("a", OBJECTS)))
    assert get_summary(boxeval.report("eval", "VOC", predictions)) == EXPECTED_SUMMARY


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("name", "<name>cat", "<name>c<b/>at"),
        ("name", "<name>cat", "<name><b/>cat"),
        ("xmin", "<xmin>", "<xmin>1<b/>"),
        ("width", "</width>", "<b/></width>"),
        ("filename", "<filename>", "<filename><b/>"),
        ("difficult", "</object>", "<difficult>1<b/></difficult></object>"),
        ("difficult", "</object>", "<difficult><b>1</b></difficult></object>"),
        ("angle", "</object>", "<angle>45<b/></angle></object>"),
        (
            "value",
            "</object>",
            "<attributes><attribute><value>1<b/></value></attribute></attributes></object>",
        ),
        ("sequence", "<size>", "<sequence>a<b/>1</sequence><size>"),
    ],
)
def test_voc_text_with_a_child_element_is_an_error(boxeval, write, predictions, name, old, new):
    directory = write_voc(write, "labels", OBJECTS)
    write(f"{directory}/a.xml", format_voc_xml("a", OBJECTS).replace(old, new, 1))
    assert f"<{name}> has a child element" in boxeval.get_error("eval", directory, predictions)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("name", "<name>cat", "<name>c<b/>at"),
        ("attribute", "</box>", '<attribute name="difficult">1<b/></attribute></box>'),
        ("attribute", "</box>", '<attribute name="difficult"><b>1</b></attribute></box>'),
        ("attribute", "</image>", '<tag><attribute name="sequence">a<b/>1</attribute></tag></image>'),
    ],
)
def test_cvat_text_with_a_child_element_is_an_error(boxeval, write, predictions, name, old, new):
    labels = write("labels.xml", format_cvat_xml(OBJECTS).replace(old, new, 1))
    assert f"<{name}> has a child element" in boxeval.get_error("eval", labels, predictions)


@pytest.mark.parametrize("is_ground_truth", [True, False])
def test_gzipped_voc_file_is_not_skipped(boxeval, write, predictions, is_ground_truth):
    directory = write_voc(write, "labels", OBJECTS)
    write(f"{directory}/z.xml.gz", gzip.compress(format_voc_xml("b", OBJECTS).encode()))
    inputs = (
        (directory, predictions) if is_ground_truth else (write("gt.csv", format_table(OBJECTS)), directory)
    )
    assert "z.xml.gz: a directory of VOC files cannot have gzipped ones" in boxeval.get_error("eval", *inputs)


def test_voc_difficult_and_image_sets(boxeval, write, predictions):
    directory = write_voc(write, "VOC/Annotations", OBJECTS)
    write(f"{directory}/missed.xml", format_voc_xml("b", OBJECTS, "<difficult>1</difficult>"))
    assert get_summary(boxeval.report("eval", directory, predictions, "--protocol", "voc"))[:2] == (
        EXPECTED_SUMMARY[0],
        4,
    )
    assert get_summary(boxeval.report("eval", directory, predictions))[0] < EXPECTED_SUMMARY[0]
    write("VOC/ImageSets/Main/test.txt", "a\r\nb\r\nempty\r\n")
    assert get_summary(boxeval.report("eval", directory, predictions, "--split", "test")) == EXPECTED_SUMMARY


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<xmin>20", "<xmin>x", "a.xml:3: `xmin`"),
        ("<xmin>20</xmin>", "", "a.xml:3: the object"),
        ("<name>cat</name>", "", "no class name"),
        ("bndbox", "robndbox", "rotated"),
        ("annotation>", "svg>", "the root is <svg>"),
        ("<annotation>", '<!DOCTYPE annotation [<!ENTITY a "b">]><annotation>', "limit"),
        ("<size>", "<a>" * 100_000, "limit"),
    ],
    ids=range(7),
)
def test_bad_voc(boxeval, write, predictions, old, new, message):
    write(write_voc(write, "voc", OBJECTS) + "/a.xml", format_voc_xml("a", OBJECTS).replace(old, new))
    assert message in boxeval.get_error("eval", "voc", predictions)


@pytest.mark.parametrize(
    "shape",
    [
        'polygon points="{x},{cy};{cx},{y};{right},{bottom}"',
        'mask rle="1" left="{x}" top="{y}" width="{w}" height="{h}"',
        'ellipse cx="{cx}" cy="{cy}" rx="{rx}" ry="{ry}" rotation="0.0"',
    ],
)
def test_cvat_shapes_become_boxes(boxeval, write, predictions, shape):
    def format_row(row):
        _, category, x, y, right, bottom = row
        w, h = right - x, bottom - y
        numbers = shape.format(
            x=x, y=y, right=right, bottom=bottom, w=w, h=h, cx=x + w / 2, cy=y + h / 2, rx=w / 2, ry=h / 2
        )
        return f'<{numbers} label="{NAMES[category]}"/><points label="cat" points="1,2"/><tag label="cat"/>'

    report = boxeval.report(
        "eval", write("cvat/annotations.xml", format_cvat_xml(OBJECTS, format_row)).parent, predictions
    )
    assert (get_summary(report), get_note_counts(report)["shapes-without-boxes"]) == (EXPECTED_SUMMARY, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (format_cvat_xml(OBJECTS).replace("xtl", 'rotation="left" xtl'), "t.xml:3: `rotation` is"),
        (format_cvat_xml(OBJECTS).replace('xbr="60"', ""), "t.xml:3: `xbr` is missing"),
        (format_cvat_xml(OBJECTS).replace("b.jpg", "a.jpg"), "second image"),
        ('<annotations><track label="cat"/></annotations>', "CVAT for images"),
    ],
    ids=range(4),
)
def test_bad_cvat(boxeval, write, predictions, content, message):
    assert message in boxeval.get_error("eval", write("t.xml", content), predictions)


def make_attribute(name, value):
    return f"<attributes><attribute><name>{name}</name><value>{value}</value></attribute></attributes>"


@pytest.mark.parametrize("template", ["<rotation>{}</rotation>", "<angle>{}</angle>", "<theta>{}</theta>"])
def test_voc_rotation_of_unknown_unit(boxeval, write, predictions, template):
    write(write_voc(write, "voc", OBJECTS) + "/a.xml", format_voc_xml("a", OBJECTS, template.format("0.0")))
    assert get_summary(boxeval.report("eval", "voc", predictions)) == EXPECTED_SUMMARY
    write("voc/a.xml", format_voc_xml("a", OBJECTS, template.format(45)))
    assert "a.xml:2: a rotated box" in boxeval.get_error("eval", "voc", predictions)


def test_robndbox(boxeval, write, predictions):
    box = "<robndbox><cx>300</cx><cy>100</cy><w>120</w><h>120</h><angle>{}</angle></robndbox>"
    text = f"<annotation><object><name>cat</name>{box}</object></annotation>"
    write(write_voc(write, "voc", OBJECTS) + "/b.xml", text.format(0))
    assert get_summary(boxeval.report("eval", "voc", predictions)) == EXPECTED_SUMMARY
    write("voc/b.xml", text.format(30))
    assert "<robndbox> takes radians" in boxeval.get_error("eval", "voc", predictions)


def test_voc_crowd_attribute(boxeval, write, predictions):
    write(
        write_voc(write, "voc", OBJECTS) + "/c.xml",
        format_voc_xml("b", OBJECTS, make_attribute("is_crowd", "True")),
    )
    assert get_summary(boxeval.report("eval", "voc", predictions))[0] == EXPECTED_SUMMARY[0]


def test_voc_object_with_two_boxes(boxeval, write, predictions):
    write("voc/a.xml", format_voc_xml("a", OBJECTS, "<bndbox><xmin>1</xmin></bndbox>"))
    assert "second box" in boxeval.get_error("eval", "voc", predictions)


@pytest.mark.parametrize(
    ("replacements", "message"),
    [
        (
            {"<object>": "<objects><object>", "</object>": "</object></objects>"},
            "objects/object is misplaced",
        ),
        ({"<object>": "<item>", "</object>": "</item>"}, "item/bndbox is misplaced"),
        ({"</object>": "<object/></object>"}, "object/object is misplaced"),
        ({"</name>": "</name><name>red</name>"}, 'a second <name>, "red"'),
        ({"</size>": "<width>50</width></size>"}, "`size/width` is both 200 and 50"),
    ],
)
def test_voc_elements_that_would_be_lost(boxeval, write, predictions, replacements, message):
    write_voc(write, "voc", OBJECTS)
    text = format_voc_xml("a", OBJECTS)
    for old, new in replacements.items():
        text = text.replace(old, new)
    write("voc/a.xml", text)
    error = boxeval.get_error("eval", "voc", predictions)
    assert message in error
    assert "a.xml:" in error


def test_voc_prediction_with_two_scores(boxeval, write):
    write_voc(write, "voc", OBJECTS)
    write("pred/a.xml", format_voc_xml("a", PREDICTIONS, "<confidence>0.25</confidence>"))
    assert "two scores, 0.5 and 0.25" in boxeval.get_error("eval", "voc", "pred")


@pytest.mark.parametrize(("end_tag", "path"), [("</annotations>", "box"), ("</box>", "image/box/box")])
def test_cvat_box_outside_an_image(boxeval, write, predictions, end_tag, path):
    box = '<box label="cat" xtl="1" ytl="1" xbr="5" ybr="5"/>'
    text = format_cvat_xml(OBJECTS).replace(end_tag, box + end_tag, 1)
    assert f"annotations/{path} is misplaced" in boxeval.get_error("eval", write("t.xml", text), predictions)


def test_cvat_image_in_a_container(boxeval, write, predictions):
    text = (
        format_cvat_xml(OBJECTS)
        .replace("<image ", "<group><image ", 1)
        .replace("</image>", "</image></group>", 1)
    )
    assert "group/image is misplaced" in boxeval.get_error("eval", write("t.xml", text), predictions)


@pytest.mark.parametrize(
    ("name", "value"), [("confidence", "high"), ("difficult", "__undefined__"), ("rotation", "left")]
)
def test_cvat_text_attributes(boxeval, write, predictions, name, value):
    text = format_cvat_xml(OBJECTS).replace("</box>", f'<attribute name="{name}">{value}</attribute></box>')
    assert get_summary(boxeval.report("eval", write("t.xml", text), predictions)) == EXPECTED_SUMMARY


def declare_encoding(encoding, text):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{text}'


@pytest.mark.parametrize(
    ("declared", "codec", "name"),
    [
        ("GBK", "gbk", "貓咪"),
        pytest.param(
            "gb18030", "gb18030", "猫🐈", marks=pytest.mark.posix_only("Wine lacks code page 54936")
        ),
        ("Shift_JIS", "shift_jis", "表ねこ"),
        ("windows-1252", "cp1252", "œuf€"),
        ("utf8", "utf-8", "猫"),
        ("UTF-16", "utf-16", "猫"),
        ("ISO-8859-1", "utf-8-sig", "猫"),
    ],
)
def test_declared_encoding(boxeval, write, declared, codec, name):
    def encode(text):
        return declare_encoding(declared, text.replace("cat", name) + "\n" * 5000).encode(codec)

    write_voc(lambda path, text: write(path, encode(text)), "voc", OBJECTS)
    write("p.csv", format_table(PREDICTIONS).replace("cat", name))
    for path in ["voc", write("t.xml", encode(format_cvat_xml(OBJECTS)))]:
        assert get_summary(boxeval.report("eval", path, "p.csv")) == EXPECTED_SUMMARY


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("klingon", 't.xml: the encoding "klingon"'),
        ("GBK", "t.xml:2:13: invalid bytes"),
        ("UTF-8", "t.xml:2: not valid"),
    ],
)
def test_undecodable_xml(boxeval, write, predictions, encoding, message):
    content = declare_encoding(encoding, "<annotation>\xff</annotation>").encode("latin-1")
    assert message in boxeval.get_error("eval", write("t.xml", content), predictions)
