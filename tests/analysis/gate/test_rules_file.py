"""Rules in JSON."""

import pytest

from analysis.gate.datasets import make_predictions


def test_a_rules_file_is_equivalent_to_options(gate, write):
    rules = {
        "min": {"mAP50": 0.6, "cat:recall": "0.9"},
        "max": ["fppi=0.1"],
        "max-drop": 0.005,
        "class_max_drop": {"mAP": 0.03, "recall": 0.05},
        "min_objects": 4,
        "fail_on": ["score-floor"],
        "significant": False,
    }
    args = "--min mAP50=0.6 --min cat:recall=0.9 --max fppi=0.1 --max-drop 0.005 --class-max-drop 0.03"
    args += " --class-max-drop recall=0.05 --min-objects 4 --fail-on score-floor"
    common_args = (make_predictions(cat=15, owl=3), *gate.save_baseline())
    from_file = gate.report(*common_args, "--rules", write("rules.json", rules), status=1)
    assert from_file == gate.report(*common_args, *args.split(), status=1)
    assert len(from_file["results"]) == 11


def test_rules_accumulate_and_the_command_line_takes_precedence(gate, write):
    first = write("a.json", b'\xef\xbb\xbf{"class_min": {"recall": 1},\r\n"min_objects": 5}\r\n')
    files = ("--rules", first, "--rules", write("b.json", {"min": {"mAP": 0.99}}))
    failures = gate.assert_fails(make_predictions(owl=3), "--min-objects", "1", "--min", "mAP=0.1", *files)
    assert [(r["metric"], r["class"]) for r in failures] == [("recall", "owl"), ("mAP", None)]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "is empty"),
        ("{}", "contains no rule"),
        ('{"min_objects": 3}', "contains no rule"),
        ('["mAP=0.5"]', "one JSON object"),
        ("min:\n  mAP: 0.5\n", "one JSON object"),
        ('// rules\n{"min": {"mAP": 0.5}}', "no comment"),
        ('{"min": {}}', '"min" is empty'),
        ('{"fail_on": []}', '"fail_on" is empty'),
        ('{"mni": {"mAP": 0.5}}', '"mni" is not a kind of rule'),
        ('{"baseline": "baseline.json"}', "not a kind of rule"),
        ('{"min": {"mAP": 0.9}, "min": {"mAP50": 0.1}}', '"min" appears twice'),
        ('{"min": {"mAP": 0.9, "m\\u0041P": 0.1}}', '"mAP" appears twice'),
        ('{"min_objects": 1, "min-objects": 50}', "given twice"),
        ('{"significant": [false, true]}', "given twice"),
        ('{"min": {"mAP": null}}', "no usable value"),
        ('{"min": {"cat": {"mAP": 0.5}}}', "person:recall"),
        ('{"max": {"fppi": 1e999}}', "no usable value"),
        ('{"min": {"mAP": true}}', "not a number"),
        ('{"max": {"fppi": NaN}}', "rules.json:1:18"),
        ('{"max": {"ffpi": 2}}', 'no metric "ffpi"'),
        ('{"min": {"mAP": 60}}', "write 60% as 0.6"),
        ('{"min": {"mAP": 0.5,}}', "remove any comma"),
        ('{"min": {"mAP": 0.5}', "truncated"),
        ('{"min": {"mAP": 0.5}}\n{"min": {"mAP": 0.9}}', "rules.json:2:1"),
        ('{"min": ' + "[" * 300, "nested"),
    ],
)
def test_an_invalid_file_is_rejected_although_another_rule_passes(gate, write, text, expected_message):
    message = gate.get_error(
        make_predictions(), "--min", "mAP=0.5", "--rules", write("rules.json", text).name
    )
    assert expected_message in message
    assert "rules.json" in message
