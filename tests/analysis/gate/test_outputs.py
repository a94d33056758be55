"""The table, JUnit, Markdown and JSON outputs, and their contents after an error."""

import json
import re
import shlex
import shutil

import pytest

from analysis.gate.datasets import GROUND_TRUTH, make_gate_ground_truth, make_predictions
from support.tiny import make_box, make_ground_truth

RULES = ("--min", "mAP50=0.6", "--class-max-drop", "0.03", "--max-drop", "fp=0")
FILES = ("--junit", "junit.xml", "--markdown", "summary.md", "--json", "check.json")


def test_the_table_has_failures_first(gate):
    # AP is 51/101 for half the cats, and mAP (51/101 + 1 + 1) / 3.
    assert gate.run(make_predictions(cat=10), *gate.save_baseline(), *RULES, status=1).stdout == (
        "boxeval check: 1 of 4 FAILED\n"
        "\n"
        "Verdict  Rule              Class  Baseline   Value   Change  Why\n"
        "FAIL     mAP drop <= 0.03  cat      1.0000  0.5050  -0.4950  0.465 past the limit\n"
        "pass     mAP50 >= 0.6      all      1.0000  0.8350  -0.1650\n"
        "pass     mAP drop <= 0.03  dog      1.0000  1.0000  +0.0000\n"
        "pass     fp rise <= 0      all           0       0       +0\n"
        "\n"
        "mAP drop <= 0.03 skips 1 class with too few objects or no value: owl\n"
        "\n"
        "20 images, 44 objects, 34 predictions; coco protocol; "
        "confidence 0.9. From the baseline: --conf 0.9\n"
    )


def test_the_table_lists_every_failure_and_the_closest_passes(gate, write):
    classes = range(1, 31)
    write(
        "gt.json",
        make_ground_truth(*(make_box(20 * c, category=c) for c in classes), names=[f"c{c}" for c in classes]),
    )
    predictions = [make_box(20 * c, category=c, score=0.9) for c in classes[:14]]
    text = gate.run(predictions, "--class-min", "recall=1", "--min-objects", "1", *FILES, status=1).stdout
    assert (text.count("\nFAIL "), text.count("\npass ")) == (16, 10)
    assert "4 more passed" in text
    assert len(gate.read_junit().findall(".//testcase")) == 30


def test_junit(gate):
    gate.run(make_predictions(cat=10), *gate.save_baseline(), *RULES, *FILES, status=1)
    root = gate.read_junit()
    for element in (root, root.find("testsuite")):
        assert [element.get(key) for key in ("tests", "failures", "errors")] == ["5", "1", "0"]
    assert root.find("testsuite").get("skipped") == "1"
    assert {case.get("name"): case[0].tag for case in root.iter("testcase")} == {
        "cat (id 1): mAP drop <= 0.03": "failure",
        "mAP50 >= 0.6": "system-out",
        "dog (id 2): mAP drop <= 0.03": "system-out",
        "fp rise <= 0": "system-out",
        "owl (id 3): mAP drop <= 0.03": "skipped",
    }
    assert root.find(".//failure").get("message").startswith("value 0.50495, baseline 1, change -0.49505")


# What Jenkins' junit-10.xsd permits: (required attributes, optional attributes, children).
JUNIT_ELEMENTS = {
    "testsuites": (set(), {"name", "time", "tests", "failures", "errors"}, {"testsuite"}),
    "testsuite": ({"name", "tests", "failures", "errors"}, {"skipped", "time"}, {"testcase"}),
    "testcase": ({"name"}, {"classname", "time"}, {"skipped", "error", "failure", "system-out"}),
    "system-out": (set(), set(), set()),
    **{tag: (set(), {"type", "message"}, set()) for tag in ("skipped", "error", "failure")},
}


@pytest.mark.parametrize(("options", "status"), [((), 1), (("--min", "cow:mAP=0.5"), 2)])
def test_junit_meets_the_jenkins_schema(gate, options, status):
    gate.run(make_predictions(cat=10), *gate.save_baseline(), *RULES, *FILES, *options, status=status)
    assert gate.read_junit().tag == "testsuites"
    for element in gate.read_junit().iter():
        required, optional, children = JUNIT_ELEMENTS[element.tag]
        assert required <= set(element.attrib) <= required | optional
        assert {child.tag for child in element} <= children
        assert not children or not element.text.strip()


@pytest.mark.parametrize(
    ("class_count", "name_length", "rule_count"), [(20000, 1, 1), (300, 4000, 1), (3, 4000, 6000)]
)
def test_the_markdown_summary_fits_a_github_step_summary(
    gate, write, tmp_path, class_count, name_length, rule_count
):
    # Markdown needs five bytes for "&". Class 1 has one object, so each rule also skips a class.
    classes = range(1, class_count + 1)
    objects = [make_box(x, category=c) for c in classes for x in (0, 100)][1:]
    write("gt.json", make_ground_truth(*objects, names=["&" * name_length + str(c) for c in classes]))
    rules = write("rules.json", {"class_min": ["recall=0.9"] * rule_count, "min_objects": 2})
    gate.run([make_box(100, score=0.9)], "--rules", rules, "--markdown", "summary.md", status=1)
    assert (tmp_path / "summary.md").stat().st_size < 2**20
    summary = (tmp_path / "summary.md").read_text()
    failure_count = (class_count - 1) * rule_count
    assert summary.startswith(f"### boxeval check: {failure_count} of {failure_count} FAILED")
    assert summary.count("| **FAIL** |") + int(re.search(r"(\d+) more failed", summary)[1]) == failure_count
    assert "coco protocol" in summary


def test_class_names_are_escaped(gate, write, tmp_path):
    name = '<b>"a"&|*x*\x1b[2J]]>\uffff'
    write("gt.json", make_gate_ground_truth((name, "dog", "owl")))
    text = gate.run(make_predictions(cat=10), *gate.save_baseline(), *RULES, *FILES, status=1).stdout
    assert "\x1b" not in text
    assert gate.read_junit().find(".//testcase").get("name").startswith('<b>"a"&|*x*?[2J]]>')
    assert r'| &lt;b&gt;"a"&amp;\|\*x\*?\[2J\]\]&gt;' in (tmp_path / "summary.md").read_text()
    assert json.loads((tmp_path / "check.json").read_text())["results"][0]["class"] == name


@pytest.mark.parametrize(
    "invalid_args",
    [
        ("--baseline", "absent.json"),
        ("--min", "mAP=60"),
        ("--min", "cow:mAP=0.5"),
        ("--iou", "50"),
        ("--no-such-option",),
        ("absent.json",),
        ("--markdown", "."),
    ],
)
def test_an_error_replaces_an_earlier_pass(gate, tmp_path, invalid_args):
    gate.run(make_predictions(), "--min", "mAP=0.5", *FILES, status=0)
    assert "1 of 1 passed" in (tmp_path / "summary.md").read_text()
    message = (
        gate.get_error(make_predictions(), *invalid_args, "--min", "mAP=0.5", *FILES)
        .split("boxeval: error: ")[1]
        .strip()
    )
    assert (gate.read_junit().get("errors"), gate.read_junit().find(".//error").text) == ("1", message)
    assert (tmp_path / "summary.md").read_text().startswith("### boxeval check: ERROR")
    result = json.loads((tmp_path / "check.json").read_text())
    assert (result["passed"], result["error"]) == (False, message)


def test_an_error_is_written_to_a_missing_or_empty_file(gate, write):
    summary = write("summary.md", "")
    gate.get_error(make_predictions(), *FILES)
    assert "there is no rule" in summary.read_text()
    assert gate.read_junit().get("errors") == "1"


def test_an_error_overwrites_no_other_file(gate, boxeval, tmp_path):
    baseline = gate.save_baseline()
    before = (tmp_path / "baseline.json").read_bytes()
    assert "overwrite the input" in gate.get_error(
        make_predictions(), *baseline, *RULES, "--json", "baseline.json"
    )
    boxeval.get_error("check", "--junit", "gt.json", "new.json", *RULES)
    assert (tmp_path / "baseline.json").read_bytes() == before
    assert json.loads((tmp_path / "gt.json").read_text()) == GROUND_TRUTH


def test_output_is_identical_for_any_thread_count(boxeval, example):
    new = example[1].with_name("predictions_new.json")
    args = (
        "check",
        example[0],
        new,
        "--baseline-predictions",
        example[1],
        "--significant",
        *RULES,
        "--json",
        "-",
    )
    single_threaded, multithreaded = (
        boxeval(*args, "--threads", threads, status=1).stdout for threads in (1, 3)
    )
    assert single_threaded == multithreaded
    assert str(example[0].parent) not in single_threaded


def test_the_manual_shows_what_is_printed(boxeval, project_root, tmp_path):
    shutil.copytree(project_root / "data", tmp_path / "data")
    manual = (project_root / "docs/check.md").read_text()
    (tmp_path / "gate.json").write_text(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])
    sessions = "".join(re.findall(r"```console\n(.*?)```", manual, re.DOTALL)).replace("\\\n", "")
    commands = re.findall(r"^\$ boxeval (.*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE)
    assert len(commands) >= 3
    for line, expected_output in commands:
        args = shlex.split(line.removesuffix(" > /dev/null"))
        actual_output = boxeval(*args, status=int("FAILED" in expected_output)).stdout
        assert actual_output == expected_output or line.endswith("/dev/null")
    boxeval("check", *args[1:3], "--baseline", "baseline.json", "--rules", "gate.json", status=1)


def test_the_commands_of_the_ci_jobs(boxeval, example, project_root, write):
    manual = (project_root / "docs/ci.md").read_text()
    write("eval/gate.json", re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])
    write("eval/ground_truth.json", example[0].read_bytes())
    write("accepted.json", example[1].read_bytes())
    boxeval("eval", *example, "--json", "eval/baseline.json")
    lines = re.sub(r"( \\)?\n +--", " --", manual)
    commands = re.findall(r"(?:^|/)boxeval (check .*)", lines, re.MULTILINE)
    assert len(commands) >= 3
    baseline_predictions = json.loads(example[1].read_text())
    regressed = json.loads(example[1].with_name("predictions_new.json").read_text())
    scaled_up, scaled_down = (
        [record | {"score": factor * record["score"]} for record in baseline_predictions]
        for factor in (100, 0.01)
    )
    for status, predictions in ((0, baseline_predictions), (1, regressed), (1, scaled_up), (1, scaled_down)):
        write("predictions.json", predictions)
        for command in commands:
            boxeval(*shlex.split(command), status=status)
