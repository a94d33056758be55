"""The step of action.yml, with the environment that a GitHub runner gives it."""

import json
import os
import re
import subprocess
from types import SimpleNamespace

import pytest


@pytest.fixture
def run_action(boxeval, example, project_root, tmp_path):
    definition = (project_root / "action.yml").read_text()
    variables = re.findall(r"(\w+): \$\{\{ inputs\.([\w-]+) \}\}", definition)
    [script] = re.findall(r"run: '(.*)'", definition)

    def run_step(**inputs):
        inputs = {"ground_truth": example[0], "predictions": example[1], "command": boxeval.path} | inputs
        env = {variable: str(inputs.pop(name.replace("-", "_"), "")) for variable, name in variables}
        assert not inputs
        files = {"GITHUB_OUTPUT": tmp_path / "output", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
        for path in files.values():
            path.write_text("earlier\n")
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            env=os.environ | env | files | {"GITHUB_ACTION_PATH": project_root},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        output, summary = (path.read_text().split("earlier\n")[1] for path in files.values())
        return SimpleNamespace(result=(result.returncode, output), summary=summary, log=result.stdout)

    return run_step


PASSED, FAILED, ERROR = (0, "result=passed\n"), (1, "result=failed\n"), (2, "result=error\n")


@pytest.mark.parametrize(
    ("options", "expected"),
    [("--min mAP=0.5\n--min mAP50=0.1\n", PASSED), ("--min mAP=0.9", FAILED), ("--min nothing=1", ERROR)],
)
def test_the_status_output_and_summary_agree(run_action, options, expected):
    run = run_action(options=options)
    assert run.result == expected
    assert run.summary.startswith("### boxeval check:")


def test_shards_a_baseline_and_rules_reach_the_command(run_action, boxeval, example, write):
    boxeval("eval", *example, "--json", "old run.json")
    write("my rules.json", {"max-drop": 0})
    rows = json.loads(example[1].read_text())
    write("-even *.json", [row for row in rows if row["image_id"] % 2 == 0])
    write("odd one.json", [row for row in rows if row["image_id"] % 2])
    files = {"baseline": "old run.json", "rules": "my rules.json"}
    assert run_action(predictions="-even *.json\n\nodd one.json\n", **files).result == PASSED
    assert run_action(predictions="odd one.json", **files).result == FAILED


def test_inputs_are_never_expanded(run_action, tmp_path):
    name = "$(touch ran) `touch ran` $HOME; *.xml"
    assert run_action(options=f"--min mAP=0.5 --junit '{name}'").result == PASSED
    assert (tmp_path / name).is_file()
    assert run_action(ground_truth=name, baseline=name, rules=name).result == ERROR
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("inputs", "message"), [({"predictions": ""}, "needs the inputs"), ({"options": "--min 'a"}, "quote")]
)
def test_bad_inputs_are_errors(run_action, inputs, message):
    run = run_action(**inputs)
    assert run.result == ERROR
    assert message in run.log


def test_workflow_commands_in_the_output_are_disabled(run_action):
    first, *_, last = run_action(options="--min mAP=0.9").log.splitlines()
    assert re.fullmatch("::stop-commands::[0-9a-f]{32}", first)
    assert last == f"::{first[-32:]}::"
