"""Arguments, help and output destinations."""

import os
import pty
import re
import resource
import shlex
import subprocess
import time

import pytest

from support.tiny import make_box, make_ground_truth


def test_version(boxeval):
    assert re.fullmatch(r"boxeval \d+\.\d+\.\d+\n", boxeval("--version").stdout)


def test_each_example_in_the_help_uses_options_that_exist(boxeval):
    commands = set(re.findall(r"^  boxeval (\w+)", boxeval("--help").stdout, re.MULTILINE))
    assert "eval" in commands
    for command in commands:
        text = boxeval(command, "--help").stdout
        listed = set(re.findall(r"^  (--[\w-]+)", text, re.MULTILINE))
        examples = re.findall(r"^  (boxeval .*?)\\?$", text, re.MULTILINE)
        assert examples
        assert {arg for line in examples for arg in shlex.split(line) if arg.startswith("--")} <= listed


@pytest.mark.parametrize(
    ("args", "expected_message"),
    [
        (["evla", "a", "b"], "did you mean eval?"),
        (["eval", "a", "b", "--max_dets", "5"], "did you mean --max-dets?"),
        (["eval", "a", "b", "--jsno=x"], "did you mean --json?"),
        (["eval", "a", "b", "-iou", "0.5"], "did you mean --iou?"),
        (["eval", "a", "b", "--confidence", "0.5"], "did you mean --conf?"),
        (["eval", "a", "b", "--zzzzzz"], "see `boxeval eval --help`"),
        (["eval", "a", "b", "--json"], "--json needs a value"),
        (["eval", "a", "b", "--json", "--csv", "x"], "--json needs a value"),
        (["eval", "a", "b", "--class-agnostic=no"], "takes no value"),
        (["eval", "a"], "an argument is missing"),
        (["eval", "-", "-"], "only one input"),
        (["eval", "a", "b", "--json", "-", "--coco-summary"], "both write to standard output"),
        (["eval", "a", "b", "--json", "x", "--csv", "x"], "both write to x"),
        (["eval", "a", "b", "--json", "x", "--csv", "./x"], "both write to ./x"),
        (["eval", "a", "b", "--json", "new/x", "--csv", "./new//x"], "both write to ./new//x"),
        (["eval", "a", "b", "--plot-format", "svg"], "need --plots"),
        (["eval", "a", "b", "--plots", "p", "--plot-size", "big"], "as in 1200x800"),
        (["eval", "a", "b"], "cannot read a"),
        ([], "Usage:"),
    ],
)
def test_usage_errors(boxeval, args, expected_message):
    assert expected_message in boxeval.get_error(*args)


def test_standard_input(boxeval, example):
    assert boxeval.report("eval", example[0], "-", stdin=example[1].read_bytes()) == boxeval.report(
        "eval", *example
    )


def test_an_input_is_never_overwritten(boxeval, example, write):
    predictions = write("pred.json", example[1].read_bytes())
    assert "would overwrite" in boxeval.get_error("eval", example[0], predictions, "--json", "./pred.json")
    assert predictions.read_bytes() == example[1].read_bytes()


@pytest.mark.parametrize("option", ["--json", "--plots"])
def test_output_paths_are_checked_before_reading_inputs(boxeval, write, option):
    write("file", "")
    assert "cannot write file/x" in boxeval.get_error("eval", "missing", "missing", option, "file/x")


@pytest.mark.posix_only("setrlimit")
def test_a_failed_write_leaves_the_existing_file_intact(boxeval, example, write, tmp_path):
    existing_file = write("report.json", "earlier")
    result = subprocess.run(
        [boxeval.path, "eval", *example, "--json", existing_file],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        check=False,
    )
    assert (result.returncode, b"cannot write" in result.stderr) == (2, True)
    assert (existing_file.read_text(), os.listdir(tmp_path)) == ("earlier", ["report.json"])


@pytest.mark.parametrize("help_only", [False, True])
def test_a_full_disk_or_closed_pipe_is_an_error(boxeval, example, help_only):
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    for output in (write_fd, os.open("/dev/full", os.O_WRONLY)):
        args = ["--help"] if help_only else ["eval", *example]
        result = subprocess.run([boxeval.path, *args], stdout=output, stderr=subprocess.PIPE, check=False)
        os.close(output)
        assert (result.returncode, b"cannot write to standard output" in result.stderr) == (2, True)


def run_on_terminal(args, stdin=b"", delay=0, **variables):
    master_fd, slave_fd = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with subprocess.Popen(
        args, stdin=subprocess.PIPE, stdout=slave_fd, stderr=slave_fd, env=environment
    ) as process:
        os.close(slave_fd)
        process.stdin.write(stdin)  # exceeds the pipe buffer, so the command has started when this returns
        time.sleep(delay)
    text = b""
    while not text.endswith(b"\n") or b"AR_large" not in text:
        text += os.read(master_fd, 65536)
    os.close(master_fd)
    return text


@pytest.mark.posix_only("a terminal that passes bytes unchanged")
def test_color_only_on_a_terminal(boxeval, example):
    assert b"\x1b[1m" in run_on_terminal([boxeval.path, "eval", *example])
    assert b"\x1b[1m" not in run_on_terminal([boxeval.path, "eval", *example], NO_COLOR="1")
    assert "\x1b" not in boxeval("eval", *example).stdout


@pytest.mark.posix_only("a terminal that passes bytes unchanged")
def test_a_long_run_shows_progress_and_clears_it(boxeval, example):
    text = run_on_terminal([boxeval.path, "eval", example[0], "-"], example[1].read_bytes(), delay=1.1)
    assert re.search(rb"\d%\x1b\[K\r\x1b\[K", text)


@pytest.mark.parametrize("export_path", ["plots/BoxP_curve.csv", "./plots/BoxP_curve.png"])
def test_export_that_collides_with_a_plot_file_is_rejected(boxeval, pair, tmp_path, export_path):
    inputs = pair(make_ground_truth(make_box(0)), [make_box(0, score=0.9)])
    message = boxeval.get_error("eval", *inputs, "--plots", "plots", "--csv", export_path)
    assert "--plots and --csv both write to" in message
    assert not (tmp_path / export_path).exists()
