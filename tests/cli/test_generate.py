"""The manual page, rendered by groff, and the completions, used by each shell. --help is the reference."""

import os
import pty
import re
import shlex
import shutil
import subprocess

import pytest

# The text before the Tab key, and its expected completion.
COMPLETIONS = {
    "thres": "thresholds",
    "help cla": "classify",
    "--ver": "--version",
    "--generate z": "zsh",
    "eval --class-ag": "--class-agnostic",
    "eval tr": "truth.json",
    "eval --class-agnostic tr": "truth.json",
    "eval --protocol ul": "ultralytics",
    "eval --protocol=ul": "--protocol=ultralytics",
    "eval --names tr": "truth.json",
    "eval --class-map co": "coco91",
    "eval --class-map tr": "truth.json",
    "eval --plots pi": "pictures",
    "eval --iou tr": "tr",
    "eval --hard-neg": "--hard-neg",
    "eval errors --hard-neg": "--hard-neg",
    "errors --hard-neg": "--hard-negatives",
}


@pytest.fixture
def help_texts(boxeval):
    names = re.findall(r"^  boxeval ([a-z]+) ", boxeval("--help").stdout, re.MULTILINE)
    assert "eval" in names
    return {name: boxeval(name, "--help").stdout for name in set(names)}


@pytest.fixture
def run_shell(boxeval, write, tmp_path):
    """shell(name, *args, **options) runs that shell in a test directory, with the completions in ~/NAME."""
    for name in ("truth.json", "pictures/a.png", "pins.txt"):
        write(f"work/{name}", "")
    write("bin/boxeval", '#!/bin/sh\nfor last; do :; done\necho "$last" >>~/words\n').chmod(0o755)
    env = {"HOME": str(tmp_path), "PATH": f"{tmp_path}/bin:{os.defpath}", "TERM": "dumb"}

    def run_named_shell(name, *args, **options):
        write(f"{name}/_boxeval", boxeval("--generate", name).stdout)
        command = [shutil.which(name), *args]
        result = subprocess.run(
            command, cwd=tmp_path / "work", env=env, capture_output=True, text=True, timeout=60, **options
        )
        assert result.returncode == 0, result.stderr
        return result

    return run_named_shell


def remove_whitespace(text):
    return "".join(text.split())


@pytest.mark.parametrize("width", [60, 80, 200])
def test_the_manual_renders_cleanly_and_contains_all_help_text(boxeval, help_texts, width):
    page = subprocess.run(
        ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", f"-rLL={width}n"],
        input=boxeval("--generate", "man").stdout,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert page.stderr == ""
    for name, text in help_texts.items():
        usage, body = text.split("\n", 1)
        assert usage.removeprefix("Usage: ") in page.stdout
        without_colons = re.sub(r"^(\w[\w ]*):$", r"\1", body, flags=re.MULTILINE)
        assert remove_whitespace(f"boxeval {name}{without_colons}") in remove_whitespace(page.stdout)


@pytest.mark.parametrize(
    ("name", "flags", "setup"),
    [
        ("bash", ["--norc", "-i"], "source ~/bash/_boxeval"),
        ("zsh", ["-f", "-i", "+m"], "fpath=(~/zsh $fpath); autoload compinit; compinit -u -D"),
    ],
)
def test_the_tab_key_completes(run_shell, tmp_path, name, flags, setup):
    master_fd, slave_fd = pty.openpty()
    lines = [setup, *(f"boxeval {prefix}\t" for prefix in COMPLETIONS), "exit\n"]
    os.write(master_fd, "\n".join(lines).encode())
    run_shell(name, *flags, stdin=slave_fd, start_new_session=True)
    os.close(master_fd)
    os.close(slave_fd)
    completed = [word.rstrip("/=") for word in (tmp_path / "words").read_text().splitlines()]
    assert dict(zip(COMPLETIONS, completed, strict=True)) == COMPLETIONS


def get_fish_completions(run_shell, lines):
    commands = (f"complete -C {shlex.quote(f'boxeval {line}')}; echo ==" for line in lines)
    result = run_shell("fish", "--no-config", "-c", "; ".join(["source ~/fish/_boxeval", *commands]))
    assert result.stderr == ""
    outputs = result.stdout.split("==\n")[:-1]
    return [[row.split("\t")[0].rstrip("/") for row in output.splitlines()] for output in outputs]


def test_fish_completes(run_shell):
    for (prefix, word), completions in zip(
        COMPLETIONS.items(), get_fish_completions(run_shell, COMPLETIONS), strict=True
    ):
        assert completions[:1] == ([] if prefix.split()[-1] == word else [word]), prefix


def test_each_subcommand_is_offered_its_own_options(run_shell, help_texts):
    in_fish = get_fish_completions(run_shell, [f"{name} --" for name in help_texts])
    for (name, text), completions in zip(help_texts.items(), in_fish, strict=True):
        expected = {"--help", *re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)}
        script = f"COMP_WORDS=(boxeval {name} --) COMP_CWORD=2; _boxeval boxeval -- {name}"
        in_bash = run_shell("bash", "-c", f"source ~/bash/_boxeval; {script}; echo ${{COMPREPLY[*]}}").stdout
        assert set(completions) == set(in_bash.split()) == expected


@pytest.mark.parametrize("args", [[], ["tcsh"], ["man", "bash"]])
def test_unknown_generate_targets_are_rejected(boxeval, args):
    assert "bash, zsh or fish" in boxeval.get_error("--generate", *args)
