"""A class name that contains markup and a formula is escaped in every output of every subcommand."""

import csv
import html
import io
import json
import re
from xml.etree import ElementTree

import pytest

from support.html_page import get_text, parse_html
from support.tiny import make_box, make_ground_truth

INPUT_FILES = ("gt.json", "pred.json")
COMMAND_ARGS = {
    "eval": (*INPUT_FILES, "--intervals", "--resamples", 100, "--slice", "place"),
    "check": (*INPUT_FILES, "--class-min", "mAP=0.99", "--min-objects", 1),
    "compare": (*INPUT_FILES, "pred.json", "--resamples", 100),
    "thresholds": INPUT_FILES,
    "errors": INPUT_FILES,
    "lint": INPUT_FILES,
    "classify": ("cases.csv",),
}


def extract_json_strings(content):
    def collect_strings(value):
        if isinstance(value, dict):
            value = [*value, *value.values()]
        return (
            [string for entry in value for string in collect_strings(entry)]
            if isinstance(value, list)
            else [str(value)]
        )

    return collect_strings(json.loads(content))


def extract_csv_strings(content):
    cells = [cell for row in csv.reader(io.StringIO(content)) for cell in row]
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]
    return cells


def extract_markdown_strings(content):
    assert not re.search("</script|<b>", content)
    return [html.unescape(content)]


def extract_latex_strings(content):
    rows = [line for line in content.splitlines() if line.endswith(r"\\")]
    assert not [row for row in rows if re.search("[<>]", row)]
    return [row.replace(r"\textless{}", "<").replace(r"\textgreater{}", ">") for row in rows]


def extract_xml_strings(content):
    nodes = list(ElementTree.fromstring(content).iter())
    assert not [node for node in nodes if node.tag.rpartition("}")[2] in ("b", "script")]
    return [string for node in nodes for string in (node.text or "", *node.attrib.values())]


def extract_html_strings(content):
    page = parse_html(content)
    assert page.find(".//b") is None
    assert len(page.findall(".//script")) == 2
    return [get_text(page.find(".//main"))]


READERS = {
    "json": extract_json_strings,
    "full-json": extract_json_strings,
    "csv": extract_csv_strings,
    "class-csv": extract_csv_strings,
    "markdown": extract_markdown_strings,
    "latex": extract_latex_strings,
    "junit": extract_xml_strings,
    "html": extract_html_strings,
}


@pytest.mark.parametrize("name", ["</script><b>=1+1", "=1+1</script><b>"])
@pytest.mark.parametrize("command", COMMAND_ARGS)
def test_names_are_escaped_in_every_output(boxeval, pair, write, tmp_path, command, name):
    objects = [make_box(x, image=image, category=1 + x // 100) for image in range(1, 13) for x in (0, 100)]
    data = make_ground_truth(*objects, names=(name, "plain"), images=12)
    for image in data["images"]:
        image |= {"file_name": f"{name[-9:]}{image['id']}.jpg", "place": name}
    pair(data, [make_box(x, image=image, score=image / 20) for image in range(1, 13) for x in (1, 101)])
    write("cases.csv", f"truth,predicted\n{name},{name}\n{name},a\na,b\nb,{name}\n")

    available_options = re.findall(r"^  --([a-z-]+) ", boxeval(command, "--help").stdout, re.MULTILINE)
    exports = [option for option in available_options if option in READERS]
    assert "json" in exports
    options = [arg for option in exports for arg in (f"--{option}", f"out.{option}")]
    options += ["--plots", "plots", "--plot-format", "svg"] * ("plots" in available_options)
    assert name in boxeval(command, *COMMAND_ARGS[command], *options, status=int(command == "check")).stdout
    for option in exports:
        strings = READERS[option]((tmp_path / f"out.{option}").read_text())
        assert any(name in entry for entry in strings), option
    for path in tmp_path.glob("plots/*"):
        (extract_xml_strings if path.suffix == ".svg" else extract_csv_strings)(path.read_text())
