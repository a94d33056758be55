"""Input over a limit of src/base/limits.h is rejected with that limit; valid input runs within 1 GiB."""

import gzip
import json
import re
import resource
import zlib

import pytest

from support.cli_cases import RUNS, THOROUGH

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.usefixtures("inputs")]

EVAL = "eval gt.json pred.json"
BOX = '{"image_id":%s,"category_id":1,"bbox":[0,0,%s,5],"score":1,"more":%s}'


def make_long_gzip_member(mebibytes):
    """Spaces, compressed once and repeated. The trailer's checksum is wrong, but is never reached."""
    compressor = zlib.compressobj(wbits=-15)
    block = compressor.compress(b" " * (1 << 20)) + compressor.flush(zlib.Z_FULL_FLUSH)
    return gzip.compress(b"")[:10] + block * mebibytes + compressor.flush() + b"\xff" * 8


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, resource.getrlimit(resource.RLIMIT_AS)[1]))


def repeat_pattern(pattern, count, separator=","):
    return separator.join(map(pattern.__mod__, range(1, count + 1)))


def format_ground_truth(classes, objects=1):
    categories, boxes = (
        repeat_pattern('{"id":%d}', classes),
        repeat_pattern('{"image_id":1,"category_id":%d,"bbox":[0,0,5,5]}', objects),
    )
    return f'{{"images":[{{"id":1}}],"categories":[{categories}],"annotations":[{boxes}]}}'


def make_thresholds(count):
    classes = [{"id": i, "name": "cat", "confidence": 0.5} for i in range(count)]
    return {"format": "boxeval-thresholds", "version": 1, "metrics": {"confidence": 0.5}, "classes": classes}


def make_mask_files(segmentation, size=(10, 10)):
    mask = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 5, 5], "score": 1, "segmentation": segmentation}
    image = {"id": 1, "height": size[0], "width": size[1]}
    ground_truth = {"images": [image], "categories": [{"id": 1}], "annotations": [mask]}
    return {"masks.json": ground_truth, "masks-pred.json": []}


def make_hierarchy(depth, chain_count=1):
    """Chains of `depth` classes, each of which ends in "cat"."""
    chains = [{"LabelName": "cat"}] * chain_count
    for level in range(depth):
        chains = [{"LabelName": f"c{i}-{level}", "Subcategory": [chain]} for i, chain in enumerate(chains)]
    return {"hierarchy.json": {"Subcategory": chains}}


TRIANGLE = [0, 0, 5, 0, 0, 5]
# The arguments, the expected text of the error, and the files to write first.
OVER_LIMIT_CASES = {
    "JSON nesting": (EVAL, "256", lambda: {"pred.json": "[" + BOX % (1, 5, "[" * 100000)}),
    "rules nesting": (RUNS["check"], "256", lambda: {"rules.json": '{"a":' * 100000}),
    "class map nesting": (RUNS["selection"], "JSON", lambda: {"map.json": '{"a":' * 100000}),
    "XML nesting": (RUNS["voc"], "256", lambda: {"voc/a.xml": "<annotation>" + "<a>" * 100000}),
    "YAML nesting": (RUNS["yolo"], "256", lambda: {"set/data.yaml": "names: " + "[" * 100000}),
    "COCO classes": (EVAL, "100000", lambda: {"gt.json": format_ground_truth(classes=100001)}),
    "YOLO classes": (RUNS["yolo"], "100000", lambda: {"set/data.yaml": "val: images/val\nnc: 2000000000"}),
    "class number": (RUNS["yolo"], "99999", lambda: {"dump/a.txt": "2000000000 .5 .5 .1 .1 .9"}),
    "names": (RUNS["labels"], "100000", lambda: {"set/obj.names": repeat_pattern("c%d", 100001, "\n")}),
    "labels": (
        RUNS["classes"],
        "100000",
        lambda: {"labels.csv": "truth,predicted\n" + repeat_pattern("c%d,c", 100001, "\n")},
    ),
    "long id": (EVAL, "4096", lambda: {"pred.json": BOX % (json.dumps("x" * 100000), 5, 0)}),
    "long XML name": (
        RUNS["voc"],
        "4096",
        lambda: {"voc/a.xml": f"<annotation><object><name>{'x' * 100000}</name></object></annotation>"},
    ),
    "coordinate": (EVAL, "1e", lambda: {"pred.json": BOX % (1, "2e15", 0)}),
    "gzip": (EVAL, "200 times", lambda: {"pred.json": gzip.compress(b" " * (1 << 20)) * 20000}),
    "gzip of one member": (EVAL, "200 times", lambda: {"pred.json": make_long_gzip_member(6000)}),
    "YAML size": (RUNS["yolo"], "16 MiB", lambda: {"set/data.yaml": "names: [a]\n" + " " * (16 << 20)}),
    "aliases": (RUNS["yolo"], "1000", lambda: {"set/data.yaml": "names: &a [a]\nb: [" + "*a," * 1000 + "]"}),
    "split entries": (
        RUNS["yolo"],
        "10000",
        lambda: {"set/data.yaml": f"names: [a]\nval: [{repeat_pattern('f%d', 10001)}]"},
    ),
    "missing images": (
        RUNS["darknet"],
        "5000",
        lambda: {"set/val.txt": repeat_pattern("%d.jpg\n", 5000, "") + "images/val/a.jpg"},
    ),
    "entities": (RUNS["voc"], "entit", lambda: {"voc/a.xml": '<!DOCTYPE a [<!ENTITY b "c">]><annotation/>'}),
    "directory depth": (RUNS["yolo"], "64", lambda: {"dump/" + "d/" * 66 + "a.txt": ""}),
    "columns": (RUNS["classify"], "200000", lambda: {"scores.csv": "truth,score\n" + "1," * 200001}),
    "row": (RUNS["classify"], "16 MiB", lambda: {"scores.csv": "truth,score\n1," + "1" * (17 << 20)}),
    "titles": (
        RUNS["table"],
        "header",
        lambda: {"gt.csv": "title\n" * 200 + "image,class,x,y,w,h\na,b,1,1,1,1"},
    ),
    "slices": (
        RUNS["slices"],
        "10000",
        lambda: {"groups.csv": "image,group\n" + repeat_pattern("a.jpg,g%d", 10001, "\n")},
    ),
    "duplicate names": (RUNS["apply"], "100", lambda: {"thresholds.json": make_thresholds(101)}),
    "rules": (RUNS["check"], "100000", lambda: {"rules.json": {"min": ["mAP=0"] * 100001}}),
    "results": (
        "check gt.json pred.json --rules rules.json --min-objects 1",
        "1000000",
        lambda: {
            "gt.json": format_ground_truth(1001, 1001),
            "pred.json": [],
            "rules.json": {"class_min": ["mAP=0"] * 1000},
        },
    ),
    "mask side": (RUNS["rle"], "1000000", lambda: make_mask_files([TRIANGLE], (1, 1000001))),
    "mask pixels": (RUNS["rle"], "4294967295", lambda: make_mask_files([TRIANGLE], (65536, 65536))),
    "mask runs": (
        RUNS["rle"],
        "16000000",
        lambda: make_mask_files({"size": [4001, 4000], "counts": "111" + "0" * 16003997}, (4001, 4000)),
    ),
    "polygon runs": (
        RUNS["rle"],
        "16000000",
        lambda: make_mask_files([[n for y in range(0, 4000, 4) for n in (0, y, 1e6, y + 2)]], (4000, 10**6)),
    ),
    "vertices": (RUNS["rle"], "1000000", lambda: make_mask_files([TRIANGLE * 333334])),
    "vertex": (RUNS["rle"], "1e", lambda: make_mask_files([[2e8, *TRIANGLE[1:]]])),
    "CVAT mask": (
        RUNS["cvat-shapes"],
        "1000000",
        lambda: {
            "cvat-shapes.xml": '<annotations><image name="a" width="2e9" height="2e9"><mask label="a" '
            'rle="0, 4000000000" left="0" top="0" width="2000000000" height="2"/></image></annotations>'
        },
    ),
    "keypoints": (
        RUNS["keypoint-protocols"] + " --iou-type keypoints",
        "4096",
        lambda: {"found-poses.json": BOX % (1, 5, f'0,"keypoints":{[1] * 3 * 4097}')},
    ),
    "sigmas": (RUNS["keypoint-protocols"], "4096", lambda: {"sigmas.txt": "0.1\n" * 4097}),
    "hierarchy depth": (RUNS["open-images"], "32", lambda: make_hierarchy(33)),
    "ancestors": (RUNS["open-images"], "64", lambda: make_hierarchy(13, 5)),
    "frames": (RUNS["mot"], "5000000", lambda: {"train/s/seqinfo.ini": "seqLength=2000000000"}),
    "ignore regions": (
        RUNS["visdrone"],
        "1000",
        lambda: {"drone/a.txt": "1,1,9,9,1,4,0,0\n" + repeat_pattern("%d,1,9,9,0,0,0,0", 1001, "\n")},
    ),
    "face count": (RUNS["wider-face"], "faces.txt", lambda: {"faces.txt": "0--Parade/a.jpg\n2000000000\n"}),
    "splits": (RUNS["yolo"], "1000", lambda: {"set/data.yaml": repeat_pattern("s%d: a", 1001, "\n")}),
    "plot label": (RUNS["plot-options"], "4096", lambda: {"labels.txt": "Recall=" + "x" * 4097}),
    "thresholds": (EVAL + " --iou 0.01:0.99:1e-9", "64", dict),
    "ranges": (EVAL + " --area-ranges " + repeat_pattern("%d", 9), "area", dict),
    "max dets": (EVAL + " --max-dets " + repeat_pattern("%d", 9), "8", dict),
    "resamples": (EVAL + " --intervals --resamples 100001", "100000", dict),
    "models": ("compare gt.json" + " pred.json" * 101, "100", dict),
    "weight": ("thresholds gt.json pred.json --cost fp=2e15,fn=1", "1e", dict),
    "cases": ("classify --vpl scores.csv", "2000000000", lambda: {"scores.csv": "2000000001\n"}),
    "threads": (EVAL + " --threads 257", "256", dict),
    "plot side": (EVAL + " --plots out --plot-size 10001x200", "10000", dict),
    "plot font": (EVAL + " --plots out --plot-font-size 31", "30", dict),
    "plot title": (EVAL + " --plots out --plot-title " + "x" * 4097, "4096", dict),
}


@pytest.mark.parametrize("name", OVER_LIMIT_CASES)
def test_input_over_a_limit_is_rejected(run, write, name):
    args, expected, files = OVER_LIMIT_CASES[name]
    for path, content in files().items():
        write(path, content)
    result = run(args, preexec_fn=limit_address_space)
    assert (result.status, result.stdout) == (2, b""), result.stderr
    assert expected.encode() in result.stderr


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("check", "baseline.json"),
        ("check", "rules.json"),
        ("apply", "thresholds.json"),
        ("selection", "map.json"),
        ("open-images", "hierarchy.json"),
    ],
)
def test_a_huge_document_is_rejected_before_reading(run, inputs, name, file):
    with (inputs / file).open("r+b") as document:
        document.truncate(2 << 30)  # sparse
    assert b"128 MiB" in run(RUNS[name], preexec_fn=limit_address_space).stderr


@pytest.mark.posix_only("setrlimit")
def test_a_gibibyte_allows_four_threads(run):
    """Each thread reserves a 64 MiB heap, so sixteen would leave no address space for the data."""
    thread_start_count = len(
        run.list_injection_points(RUNS["svg"] + " --threads 256", "thread", preexec_fn=limit_address_space)
    )
    assert thread_start_count == len(run.list_injection_points(RUNS["svg"] + " --threads 4", "thread"))
    assert thread_start_count < len(run.list_injection_points(RUNS["svg"] + " --threads 256", "thread"))


@pytest.mark.parametrize("args", ["eval", "errors", "thresholds", "lint"] if THOROUGH else ["eval"])
@pytest.mark.posix_only("setrlimit")
def test_the_maximum_class_count_fits_a_gibibyte(run, write, args):
    write("gt.json", format_ground_truth(classes=100000))
    write("pred.json", BOX % (1, 5, 0))
    result = run(f"{args} gt.json pred.json", preexec_fn=limit_address_space)
    assert result.status == 0, result.stderr


def test_the_manual_states_every_limit(project_root):
    table = (project_root / "docs/limits.md").read_text()
    header = (project_root / "src/base/limits.h").read_text()
    limits = re.findall(r"constexpr \w+ (BE_\w+) = ([\de]+)U?( << 20)?", header)
    assert len(limits) == header.count("constexpr")
    for name, value, in_mebibytes in limits:
        documented_value = f"{value} MiB" if in_mebibytes else value if "e" in value else f"{int(value):,}"
        assert re.search(rf"(?<![\d,]){'none' if value == '0' else documented_value}(?!,?\d)", table), name
