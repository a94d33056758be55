"""What Windows users expect of the command. tools/package/test-windows runs these under Wine."""

import json
import os
import pty
import re
import subprocess
import zlib
from pathlib import Path

import pytest

from support.tiny import make_box, make_ground_truth

pytestmark = pytest.mark.windows_only

# One of two objects is found.
GROUND_TRUTH = make_ground_truth(make_box(0), make_box(0, image=2), names=("行人",), images=2)
PREDICTIONS = [make_box(0, score=0.9)]


def convert_to_windows_path(path, prefix=""):
    """Wine maps the root directory to drive Z."""
    return prefix + "Z:" + str(path).replace("/", "\\")


def get_recall(report):
    return report["metrics"]["AR"]


@pytest.fixture
def inputs(pair):
    return [path.name for path in pair(GROUND_TRUTH, PREDICTIONS)]


def test_paths_outside_any_code_page(boxeval, write, tmp_path):
    write("数据 é/Ж😀.json", GROUND_TRUTH)
    write("数据 é/予測.json", PREDICTIONS)
    boxeval(
        "eval", "数据 é\\Ж😀.json", "数据 é\\予測.json", "--json", "结果\\报告😀.json", "--classes", "行人"
    )
    assert get_recall(json.loads((tmp_path / "结果/报告😀.json").read_bytes())) == 0.5


@pytest.mark.parametrize("prefix", ["", "\\\\?\\"])
def test_drive_letters_and_backslashes(boxeval, inputs, tmp_path, prefix):
    paths = [convert_to_windows_path(tmp_path / name, prefix) for name in [*inputs, "a/b/report.json"]]
    boxeval("eval", *paths[:2], "--json", paths[2])
    assert get_recall(json.loads((tmp_path / "a/b/report.json").read_bytes())) == 0.5


def test_both_separators_give_one_report(boxeval, write):
    write("data/labels/val/a.txt", "0 0.5 0.5 0.2 0.2\r\n0 0.1 0.1 0.1 0.1\r\n")
    write("run/labels/a.txt", "0 0.5 0.5 0.2 0.2 0.9\r\n")
    report = boxeval.report("eval", "data\\labels\\val\\", ".\\run\\labels")
    assert get_recall(report) == 0.5
    assert report == boxeval.report("eval", "data/labels/val/", "./run/labels")


def test_path_longer_than_max_path(boxeval, inputs, tmp_path):
    path = "/".join(["d" * 100] * 3 + ["report.json"])
    boxeval("eval", *inputs, "--json", path)
    assert get_recall(json.loads((tmp_path / path).read_bytes())) == 0.5


@pytest.mark.parametrize("pattern", ["shards\\*.json", "shards/part?.JSON", "sh*\\part*.json"])
def test_wildcards_are_expanded(boxeval, inputs, write, pattern):
    for image in (1, 2):
        write(f"shards/part{image}.json", [make_box(0, image=image, score=0.9)])
    write("shards/part3.json~", "not JSON")
    assert get_recall(boxeval.report("eval", inputs[0], pattern)) == 1


def test_wildcard_without_a_match_is_an_error(boxeval, inputs):
    assert "none*.json" in boxeval.get_error("eval", inputs[0], "none*.json")


def test_standard_streams_are_binary(boxeval, inputs):
    # Level 0 stores the bytes, and the header's file name has those that text mode drops or stops at.
    compressor = zlib.compressobj(0, wbits=31)
    archive = compressor.compress(json.dumps(PREDICTIONS, indent=1).replace("\n", "\r\n").encode())
    archive += compressor.flush()
    archive = archive[:3] + b"\x08" + archive[4:10] + b"\x1a\r\n\0" + archive[10:]
    output = boxeval("eval", inputs[0], "-", "--json", "-", stdin=archive)
    assert get_recall(json.loads(output.stdout)) == 0.5
    assert "行人" in output.stdout
    assert "\r" not in output.stdout + output.stderr


def test_console_shows_utf8_and_color(boxeval, inputs, write, tmp_path):
    write("予測.json", PREDICTIONS)
    arguments = [boxeval.path, "eval", inputs[0], "予測.json", "--csv", "-"]
    controller, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(arguments, cwd=tmp_path, start_new_session=True, **streams):
        os.close(terminal)
        output = b""
        try:
            while chunk := os.read(controller, 4096):
                output += chunk
        except OSError:  # the terminal's last writer closed it
            os.close(controller)
    # Wine's console does not interpret styles, so it prints them among its own cursor and erase sequences.
    text = re.sub(r"\x1b\[(\?25[hl]|\d*[KC])", "", output.decode())
    assert "行人" in text  # from stdout
    assert "予測" in text  # from stderr
    assert "\x1b[36minfo" in text


def test_output_is_replaced_and_not_overwritten(boxeval, inputs, write, tmp_path):
    path = write("out/report.json", "previous")
    os.link(path, tmp_path / "previous.json")
    boxeval("eval", *inputs, "--json", "out\\report.json")
    assert get_recall(json.loads(path.read_bytes())) == 0.5
    assert (tmp_path / "previous.json").read_text() == "previous"
    assert list(path.parent.iterdir()) == [path]


def test_input_is_not_replaced_under_another_case(boxeval, inputs, tmp_path):
    boxeval.get_error("eval", *inputs, "--json", inputs[1].upper())
    assert json.loads((tmp_path / inputs[1]).read_bytes()) == PREDICTIONS


def test_nul_discards_an_output(boxeval, inputs, tmp_path):
    boxeval("eval", *inputs, "--json", "NUL")
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(inputs)


def test_system_font_draws_chinese_names(boxeval, inputs, tmp_path):
    output = boxeval("eval", *inputs, "--plots", "out", "--plot-format", "pdf")
    assert "missing-glyphs" not in output.stderr
    assert b"WenQuanYi" in (tmp_path / "out/BoxPR_curve.pdf").read_bytes()


def test_unc_paths(boxeval, inputs, tmp_path):
    share = Path(os.environ["WINEPREFIX"], "dosdevices/unc/boxeval", tmp_path.name)
    share.parent.mkdir(parents=True, exist_ok=True)
    share.unlink(missing_ok=True)
    share.symlink_to(tmp_path)
    paths = [f"\\\\boxeval\\{share.name}\\{name}" for name in [*inputs, "a\\b\\report.json"]]
    boxeval("eval", *paths[:2], "--json", paths[2])
    assert get_recall(json.loads((tmp_path / "a/b/report.json").read_bytes())) == 0.5


def test_data_yaml_with_a_drive_letter_and_backslashes(boxeval, write, tmp_path):
    write("data/labels/val/a.txt", "0 0.5 0.5 0.2 0.2\n0 0.1 0.1 0.1 0.1\n")
    write("run/a.txt", "0 0.5 0.5 0.2 0.2 0.9\n")
    write(
        "config/data.yaml", f"path: {convert_to_windows_path(tmp_path / 'data')}\nval: images\\val\nnc: 1\n"
    )
    assert get_recall(boxeval.report("eval", "config\\data.yaml", "run")) == 0.5


def test_two_outputs_that_differ_in_case_are_rejected(boxeval, inputs):
    assert "both write to" in boxeval.get_error("eval", *inputs, "--json", "a.out", "--csv", ".\\A.OUT")


def test_two_outputs_that_differ_in_a_trailing_dot_are_rejected(boxeval, inputs):
    assert "both write to" in boxeval.get_error("eval", *inputs, "--json", "report", "--csv", "report.")


def test_wildcard_does_not_supply_the_output_argument(boxeval, write):
    paths = [write(f"labels/{name}.json", GROUND_TRUTH) for name in ("train", "val")]
    assert "an argument is missing" in boxeval.get_error("convert", "labels\\*.json", "--to", "csv")
    boxeval.get_error("convert", "labels\\train.json", "labels\\v*.json", "--to", "csv")
    assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.parametrize("alias", ["DAY\\a.jpg", "day\\A.jpg"])
def test_listed_paths_that_differ_in_case_are_one_image(boxeval, write, alias):
    write("data/labels/day/a.txt", "0 0.5 0.5 0.2 0.2\n")
    write("run/a.txt", "0 0.5 0.5 0.2 0.2 0.9\n")
    write("data/val.txt", f"images\\day\\a.jpg\nimages\\{alias}\n")
    write("data/data.yaml", "val: val.txt\nnc: 1\n")
    assert boxeval.report("eval", "data\\data.yaml", "run")["inputs"]["images"] == 1


def test_standard_input_from_a_file(boxeval, inputs, tmp_path):
    with (tmp_path / inputs[1]).open() as file:
        arguments = [boxeval.path, "eval", inputs[0], "-", "--json", "-"]
        assert get_recall(json.loads(subprocess.check_output(arguments, cwd=tmp_path, stdin=file))) == 0.5


def test_output_that_another_program_holds_is_an_error(boxeval, inputs, write, tmp_path):
    path = write("table.csv", "previous")
    # Like Excel, cmd opens the file of a redirection without FILE_SHARE_WRITE.
    command = (
        f"{convert_to_windows_path(boxeval.path)}.exe eval {' '.join(inputs)} --csv table.csv <table.csv"
    )
    process = subprocess.run(["wine", "cmd", "/c", command], cwd=tmp_path, capture_output=True)
    assert b"has the file open" in process.stderr
    assert path.read_text() == "previous"


@pytest.mark.parametrize(
    "name", ["a:stream.jpg", "Nul.jpg", "com1.x.jpg", "a?.jpg", "aux/a.jpg", "dot./a.jpg"]
)
def test_reserved_names_are_not_converted(boxeval, write, tmp_path, name):
    images = [{"id": i, "file_name": n, "width": 99, "height": 99} for i, n in enumerate([name, "b.jpg"], 1)]
    path = write("input/gt.json", GROUND_TRUTH | {"images": images})
    assert "reserves the name" in boxeval.get_error("convert", "input/gt.json", "out", "--to", "voc")
    assert list(tmp_path.iterdir()) == [path.parent]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("GBK", "行人"), ("Shift_JIS", "ねこ"), ("windows-1251", "кот"), ("UTF-16", "猫😀")],
)
def test_xml_code_pages(boxeval, write, tmp_path, encoding, name):
    box = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"
    xml = f"<annotation><filename>a.jpg</filename><object><name>{name}</name>{box}</object></annotation>"
    write("voc/a.xml", f'<?xml version="1.0" encoding="{encoding}"?>{xml}'.encode(encoding))
    boxeval("convert", "voc", "out.csv", "--to", "csv")
    assert f",{name}," in (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
