"""Control characters, markup and invalid UTF-8 are sanitized in every input that a user controls."""

import html
import json
import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import pytest

from support import box_files as files
from support.cli_cases import PLOTS, RUNS, make_ground_truth

pytestmark = pytest.mark.usefixtures("inputs")

UNSAFE_TEXT = "\x1b[2J\x07\x7f\u009b\u202e<script>&\"'|`"
TEXTS = {"controls": UNSAFE_TEXT, "bytes": os.fsdecode(b"\xff\xc3" + UNSAFE_TEXT.encode() + b"\xed\xa0\x80")}
every_text = pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
UNSAFE_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def assert_sanitized(result):
    assert result.status in (0, 1, 2), result.stderr
    is_json = result.stdout.startswith(b"{")
    outputs = {"stderr": result.stderr, "stdout" + ".json" * is_json: result.stdout} | result.files
    for name, content in outputs.items():
        if name.endswith((".png", ".jpg", ".pdf")):
            continue
        text = content.decode()
        # Data files keep names unchanged, except on a terminal.
        is_data = name.endswith((".csv", ".json")) or name.startswith(("voc/", "yolo/"))
        assert is_data or not UNSAFE_CHARACTERS.search(text), name
        if name.endswith(".json"):
            json.loads(text)
        elif name.endswith((".svg", ".xml")):
            assert not [node for node in ElementTree.fromstring(text).iter() if node.tag.endswith("script")]
        elif name.endswith((".md", ".html")):
            assert "<script>&" not in text, name
        elif name.endswith(".tex"):
            assert "<script>&" not in re.sub("(?m)^ *%.*", "", text), name


@every_text
@pytest.mark.parametrize(
    "args",
    [
        "@",
        "eval --@",
        "eval @ pred.json",
        "eval gt.json pred.json --json /dev/null/@",
        "eval gt.json pred.json --json out/@ --csv out/@",
        "eval gt.json pred.json --split @ --json -",
        "eval gt.json pred.json --slice @ --json -",
        *(
            f"eval gt.json pred.json --{option} @"
            for option in ("protocol", "classes", "class-map", "plot-format")
        ),
        f"eval gt.json pred.json {PLOTS} --plot-format svg --plot-title @",
        RUNS["compare"] + " --labels a@,b@",
        RUNS["rank"] + " --labels a@,b@,c@",
        RUNS["rank"] + " --by @",
        RUNS["check"] + " --min @:mAP=1",
        RUNS["check"] + " --@",
        RUNS["classify"] + " --positive @",
        RUNS["plot-options"] + " --plot-label Recall=@",
        RUNS["html"] + " --title @",
        RUNS["eval"] + " --merge @=cat",
        RUNS["convert-csv"] + " --as @",
        *(
            f"eval shapes.json shapes-pred.json --intervals --{option} @"
            for option in ("iou-type", "sigmas", "root", "group-by", "hierarchy", "area-ranges", "nms")
        ),
    ],
)
def test_in_arguments(run, args, text):
    assert_sanitized(run([arg.replace("@", text) for arg in args.split()]))


@every_text
@pytest.mark.parametrize("name", ["compare", "lint", "significant", "errors", "html", "lint-yolo"])
@pytest.mark.posix_only("control characters in file names")
def test_in_paths(run, inputs, name, text):
    args = RUNS[name].split()
    for index, arg in enumerate(args):
        if (arg.endswith(".json") and "/" not in arg) or arg in ("dump", "flawed"):
            args[index] = arg + text
            (inputs / arg).rename(inputs / args[index])
    result = run(args)
    assert result.status in (0, 1), result.stderr
    assert_sanitized(result)


@every_text
@pytest.mark.parametrize("name", ["errors", "compare", "lint", "html"])
@pytest.mark.posix_only("control characters in file names")
def test_in_the_names_of_images_on_disk(run, inputs, name, text):
    for path in [*inputs.glob("set/*/val/[ae]*"), *inputs.glob("dump/[ae]*")]:
        path.rename(path.with_stem(path.stem + text))
    args = re.sub(r"(gt|flawed)\.json", "set/data.yaml", RUNS[name])
    assert_sanitized(run(re.sub(r"(pred|worse)\.json", "dump", args)))


@pytest.mark.parametrize("name", ["eval", "svg", "significant", "compare", "thresholds", "errors"])
def test_in_class_names_and_image_fields(run, write, name):
    ground_truth = make_ground_truth([name + UNSAFE_TEXT for name in files.NAMES])
    for image in ground_truth["images"]:
        image |= {"file_name": UNSAFE_TEXT + image["file_name"], "weather": UNSAFE_TEXT}
    write("gt.json", ground_truth)
    result = run(RUNS[name])
    assert result.status in (0, 1), result.stderr
    assert_sanitized(result)


def encode_name(name, suffix):
    """`name` with as much of UNSAFE_TEXT as a file of this type can hold."""
    if suffix in (".json", ".jsonl", ".ndjson", ".odgt"):
        return json.dumps(name + UNSAFE_TEXT)[1:-1]
    text = name + re.sub("[\"'[]", "", UNSAFE_TEXT)
    if suffix == ".xml":
        return html.escape(re.sub("[\x00-\x1f]", "", text))
    return re.sub("[\x00-\x1f\x7f-\x9f]", "", text) if suffix == ".yaml" else text


@pytest.mark.parametrize("name", RUNS)
def test_in_the_names_of_every_format(run, inputs, name):
    """Renames the classes, keypoints and groups in all files, so that most inputs still agree."""
    pattern = re.compile(r"\b(cat|pet|plane|fox|Car|corner|sun|day|first|Rappel)\b")
    for path in inputs.rglob("*"):
        if path.is_file() and path.suffix not in (".jpg", ".gz") and pattern.search(text := path.read_text()):
            path.write_text(pattern.sub(lambda match, path=path: encode_name(match[0], path.suffix), text))
    assert_sanitized(run(RUNS[name]))


@pytest.mark.parametrize(
    ("name", "file", "word"),
    [
        ("rank", "baseline.json", "AR_large"),
        ("rank", "baseline.json", "cat"),
        ("check", "rules.json", "recall"),
        ("apply", "thresholds.json", "cat"),
        ("open-images", "hierarchy.json", "pet"),
    ],
)
def test_a_json_document_with_invalid_utf8_is_rejected(run, inputs, name, file, word):
    path = inputs / file
    path.write_bytes(path.read_bytes().replace(word.encode(), b"caf\xe9"))
    result = run(RUNS[name])
    assert result.status == 2
    assert f'{file}: "caf?" is not UTF-8'.encode() in result.stderr


@every_text
def test_in_classifier_labels(run, write, text):
    label = os.fsencode(text.replace('"', ""))
    write("scores.csv", b"truth,predicted\n%s,%s\nb,%s\nc,c\n" % (label, label, label))
    assert_sanitized(run(RUNS["classify"]))


@pytest.mark.parametrize("export", ["--csv", "--json"])
@pytest.mark.posix_only("a terminal that passes bytes unchanged")
def test_in_an_export_to_a_terminal(boxeval, write, export):
    write("gt.json", make_ground_truth([name + UNSAFE_TEXT for name in files.NAMES]))
    master_fd, slave_fd = pty.openpty()
    args = [boxeval.path, "eval", "gt.json", "pred.json", export, "-"]
    subprocess.run(args, cwd=boxeval.working_directory, stdout=slave_fd, check=True, timeout=120)
    output = os.read(master_fd, 4096).decode().replace("\r\n", "\n")
    os.close(master_fd)
    os.close(slave_fd)
    assert "<script>" in output
    assert not UNSAFE_CHARACTERS.search(output)


def test_a_missing_font_configuration_prints_no_warning(run, write):
    write("gt.json", make_ground_truth(["猫", "犬"]))
    result = run(RUNS["svg"], env={"FONTCONFIG_FILE": "/missing/fonts.conf"})
    assert (result.status, result.stderr) == (0, run(RUNS["svg"]).stderr)
