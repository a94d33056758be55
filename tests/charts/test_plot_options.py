"""PDF, themes, legend positions, breakdowns and replaced labels, through the command."""

import csv
import re
import shutil
import subprocess
import zlib
from xml.etree import ElementTree

import pytest

from support.tiny import make_box, make_ground_truth

SVG = ("--plots", "out", "--plot-format", "svg")
PDF = ("--plots", "out", "--plot-format", "pdf")
NAMES = (r"a) Tj (\ $x$", "行人")


def read_texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind("{*}text")]


def read_legend_value(path, name):
    texts = read_texts(path)
    return texts[texts.index(name) + 1]


@pytest.fixture
def named_pair(pair):
    objects = [make_box(0), make_box(50, category=2)]
    return pair(make_ground_truth(*objects, names=NAMES), [box | {"score": 0.5} for box in objects])


def test_pdf_has_subset_fonts_and_no_image(boxeval, named_pair, tmp_path):
    assert "warning" not in boxeval("eval", *named_pair, *PDF, "--plot-size", "900x450").stderr
    pdf = (tmp_path / "out/BoxPR_curve.pdf").read_bytes()
    streams = re.findall(rb"/FlateDecode[^>]*>>\s*stream\n(.*?)endstream", pdf, re.DOTALL)
    content = pdf + b"".join(zlib.decompressobj().decompress(stream) for stream in streams)
    assert pdf.startswith(b"%PDF-1.5")
    assert len(pdf) < 50_000  # the default font alone has 750 kB
    assert re.search(rb"/MediaBox \[ 0 0 648 324 \]", content)
    assert re.search(rb"/BaseFont /[A-Z]{6}\+DejaVuSans", content)
    assert len(re.findall(rb"/FontFile[23]", content)) == len(re.findall(rb"/Type /FontDescriptor", content))
    assert not re.search(rb"/Type3|/Subtype /Image|/CreationDate", content)
    assert re.search(rb"<884c>.*<4eba>", content, re.DOTALL)  # the Unicode mapping of the Chinese name

    boxeval("eval", *named_pair, *PDF, "--plot-size", "900x450", "--threads", 1)
    assert (tmp_path / "out/BoxPR_curve.pdf").read_bytes() == pdf


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")
def test_pdf_text_can_be_extracted(boxeval, named_pair, tmp_path):
    boxeval("eval", *named_pair, *PDF)
    text = subprocess.check_output(["pdftotext", tmp_path / "out/BoxPR_curve.pdf", "-"]).decode()
    assert [name for name in (*NAMES, "Precision–recall curve") if name not in text] == []


@pytest.mark.parametrize(("plot_format", "expected_count"), [("png", 1), ("pdf", 1), ("svg", 0)])
def test_missing_glyph_gives_one_warning(boxeval, named_pair, plot_format, expected_count):
    options = ("--plots", "out", "--plot-format", plot_format, "--plot-size", "200x200")
    stderr = boxeval("eval", *named_pair, *options, "--plot-title", "a\U000dfff0").stderr  # unassigned
    assert len(re.findall(r"warning: .*U\+DFFF0.*\[missing-glyphs\]", stderr)) == expected_count


def compute_luminance(color):
    channels = [((int(color[i : i + 2], 16) / 255 + 0.055) / 1.055) ** 2.4 for i in (1, 3, 5)]
    return 0.2126 * channels[0] + 0.7152 * channels[1] + 0.0722 * channels[2]


def test_dark_theme_has_legible_text_and_lines(boxeval, example, tmp_path):
    boxeval("thresholds", *example, *SVG, "--plot-theme", "dark")
    svg = ElementTree.parse(tmp_path / "out/froc.svg")
    background = compute_luminance(svg.findall("{*}rect[@width='2250']")[0].get("fill"))
    assert background < 0.02
    colors = {text.get("fill") for text in svg.iterfind("{*}text")}
    colors |= {line.get("stroke") for line in svg.iterfind("{*}polyline")}
    assert min((compute_luminance(color) + 0.05) / (background + 0.05) for color in colors) > 4.5  # WCAG AA


def test_inside_legend_avoids_the_curves(boxeval, pair, tmp_path):
    def locate_legend(score):
        paths = pair(make_ground_truth(make_box(0), names=("cat",)), [make_box(0, score=score)])
        boxeval("eval", *paths, *SVG, "--plot-legend", "inside")
        texts = ElementTree.parse(tmp_path / "out/BoxR_curve.svg").iterfind("{*}text")
        name = next(text for text in texts if text.text == "cat")
        return float(name.get("x")) / 2250, float(name.get("y")) / 1500

    # Recall falls from 1 to 0 at the score.
    x, y = locate_legend(0.2)
    assert x > 0.6
    assert y < 0.3
    x, _ = locate_legend(0.9)
    assert x < 0.3


@pytest.mark.parametrize(
    ("directory", "prefix", "similarity"),
    [(".", "Box", "IoU"), ("masks", "Mask", "mask IoU"), ("keypoints", "Pose", "OKS")],
)
def test_breakdown_by_iou_has_the_reported_ap(boxeval, get_example, tmp_path, directory, prefix, similarity):
    report = boxeval.report("eval", *get_example(directory)[:2], *SVG, "--plot-by", "iou")
    metrics = [report, *report.get("iou_types", {}).values()][-1]["metrics"]
    path = tmp_path / f"out/{prefix}PR_curve_by_iou.svg"
    assert read_legend_value(path, f"{similarity} 0.5") == f"{metrics['mAP50']:.3f}"
    assert read_legend_value(path, f"{similarity} 0.75") == f"{metrics['mAP75']:.3f}"
    with path.with_suffix(".csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["series"] == f"{similarity} 0.75"]
    assert sum(float(row["precision"]) for row in rows[::10]) / 101 == pytest.approx(
        metrics["mAP75"], abs=2e-3
    )


def test_breakdown_by_size_has_the_reported_ap(boxeval, get_example, tmp_path):
    paths = get_example(".")
    metrics = boxeval.report("eval", *paths[:2], "--iou", 0.5)["metrics"]
    # 20 thresholds in four ranges take two matching passes.
    boxeval("eval", *paths[:2], *SVG, "--plot-by", "size", "--iou", "0.5:0.975:0.025")
    boxeval("compare", *paths, *SVG, "--plot-by", "size", "--labels", "old,new", "--resamples", 100)
    for name in ("small", "medium", "large"):
        expected = f"{metrics[f'mAP_{name}']:.3f}"
        assert read_legend_value(tmp_path / "out/BoxPR_curve_by_size.svg", name) == expected
        assert read_legend_value(tmp_path / f"out/compare_PR_curve_size_{name}.svg", "old") == expected
        assert read_texts(tmp_path / f"out/compare_PR_curve_size_{name}.svg")[0].endswith(f"— {name}")


def test_breakdown_by_size_needs_area_ranges(boxeval, example, tmp_path):
    assert "--area-ranges" in boxeval.get_error(
        "eval", *example, *SVG, "--plot-by", "size", "--protocol", "voc"
    )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", ["eval", "errors", "thresholds"])
def test_titles_name_the_only_class_and_area_range(boxeval, named_pair, tmp_path, command):
    boxeval(command, *named_pair, *SVG, "--classes", "行人", "--area-ranges", "all=4:10000,tiny=4:16")
    (title_end,) = {read_texts(path)[0].partition(" — ")[2] for path in tmp_path.glob("out/*.svg")}
    assert title_end == "行人 — area 4 to 10000"


def test_every_fixed_word_can_be_replaced(boxeval, write, get_example, project_root, tmp_path):
    lines = boxeval("--generate", "plot-labels").stdout.splitlines()[1:]
    keys = [line.partition("=")[0] for line in lines]
    write("labels.txt", "".join(f"{key}=Ж{' '.join(re.findall('{.}', key))}\n" for key in keys))
    objects = [make_box(20 * index, category=index + 1) for index in range(120)]
    many = make_ground_truth(*objects, names=[f"Я{index}" for index in range(120)])
    many_paths = write("gt.json", many), write("pred.json", [box | {"score": 0.5} for box in objects])
    compare_options = ("--labels", "А,Б", "--resamples", 100, "--plot-by", "iou,size")
    runs = [
        ("eval", *many_paths, "--plot-by", "iou,size", "--classes", "Я1"),
        *[(command, *many_paths) for command in ("eval", "errors", "thresholds")],
        ("compare", *get_example("masks"), *compare_options),
        ("errors", *get_example("keypoints")[:2]),
        ("eval", *get_example("rotated")[:2]),
        ("rank", *get_example("masks"), *compare_options[:4]),
        ("thresholds", *get_example("rotated")[:2], "--nms", "0.4:0.6:0.1"),
        ("classify", project_root / "data/classifier.csv"),
    ]
    words = set()
    for index, run in enumerate(runs):
        boxeval(*run, "--plots", index, "--plot-format", "svg", "--plot-labels", "labels.txt")
        texts = [text for path in tmp_path.glob(f"{index}/*.svg") for text in read_texts(path)]
        words |= set(re.findall("[A-Za-z_]{2,}", " ".join(texts)))
    for directory in ("masks", "keypoints", "rotated"):
        categories = get_example(directory)[0].read_text().partition('"categories"')[2]
        words -= set(re.findall("[A-Za-z_]+", categories))
    assert words == {"coco"}  # the protocol's name


def test_inside_legend_moves_above_axes_without_an_empty_region(boxeval, example, tmp_path):
    options = (
        "--plot-font-size",
        22,
        "--plot-size",
        "2250x1750",
        "--plot-legend",
        "inside",
        "--plot-title",
        "",
    )
    boxeval("eval", *example, *SVG, *options)
    texts = ElementTree.parse(tmp_path / "out/BoxF1_curve.svg").iterfind("{*}text")
    positions = [(text.text, float(text.get("y", "nan"))) for text in texts]
    axes_top = min(y for text, y in positions if text == "1.0")
    legend = {text for text, y in positions if y < axes_top}
    assert {"all classes", "car", "bicycle", "motorcycle"} <= legend
    assert axes_top < 1750 / 3


def test_a_class_or_run_named_like_a_key_is_not_replaced(boxeval, pair, tmp_path):
    objects = [make_box(0), make_box(50, category=2)]
    paths = pair(make_ground_truth(*objects, names=("small", "b")), [box | {"score": 0.5} for box in objects])
    options = (*SVG, "--plot-label", "small=petit", "--plot-label", "all classes=toutes")
    boxeval("eval", *paths, *options)
    assert {"small", "toutes"} <= set(read_texts(tmp_path / "out/BoxPR_curve.svg"))
    boxeval("thresholds", *paths, *options)
    assert "small" in read_texts(tmp_path / "out/froc.svg")
    boxeval("rank", *paths, "--labels", "small", "--resamples", 0, *options)
    assert "small" in read_texts(tmp_path / "out/rank_PR_curve.svg")


def test_label_overrides_the_file_and_reorders_values(boxeval, write, named_pair, tmp_path):
    write(
        "labels.txt",
        "\ufeff# comment\r\n\r\nRecall=Rappel\r\nPrecision=x\r\n{1} classes at {2}.={2}: {1}!\r\n",
    )
    boxeval("eval", *named_pair, *SVG, "--plot-label", "Precision=Recall", "--plot-labels", "labels.txt")
    texts = read_texts(tmp_path / "out/BoxPR_curve.svg")
    assert {"Rappel", "Recall"} <= set(texts)
    assert texts[1].startswith("IoU 0.5: 2! Operating point")
    assert (tmp_path / "out/BoxPR_curve.csv").read_text().startswith("recall,all classes")


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        (("--plot-label", "Recal=x"), 'no plot has the label "Recal"'),
        (("--plot-label", "Recall"), "expected KEY=TEXT"),
        (("--plot-label", "{1} others={2}"), "has no value {2}"),
        (("--plot-labels", "labels.txt"), "labels.txt:2: no plot has"),
        (("--plot-theme", "black"), "expected light or dark"),
        (("--plot-legend", "left"), "expected outside or inside"),
        (("--plot-by", "class"), "expected iou, size"),
    ],
)
def test_invalid_values_are_rejected(boxeval, write, example, option, expected):
    write("labels.txt", "Recall=a\nrecall=b\n")
    assert expected in boxeval.get_error("eval", *example, *SVG, *option)
