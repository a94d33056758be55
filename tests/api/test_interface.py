"""The public headers and the shared library, as a C or C++ program uses them."""

import json
import re
import subprocess

import pytest

WARNING_FLAGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def run_command(*command):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def headers(project_root):
    return sorted((project_root / "include/boxeval").glob("*.h"))


@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c11"], ["c++", "-xc++", "-std=c++11"]])
def test_each_header_compiles_alone(compiler, headers, project_root):
    run_command(*compiler, *WARNING_FLAGS, "-fsyntax-only", "-I", project_root / "include", *headers)


def test_the_main_header_includes_all_others(headers, project_root):
    included = re.findall(r"<boxeval/(.*)>", (project_root / "include/boxeval/boxeval.h").read_text())
    assert sorted([*included, "boxeval.h"]) == [header.name for header in headers]


@pytest.mark.no_sanitizer
def test_the_library_exports_what_the_headers_declare_and_no_more(build_directory, headers):
    symbols = run_command(
        "nm", "--dynamic", "--defined-only", "--just-symbols", build_directory / "src/libboxeval.so"
    )
    text = "".join(header.read_text() for header in headers)
    declared = re.findall(r"^BOXEVAL_API [^(;]*?\b(boxeval_\w+)\(", text, re.MULTILINE)
    assert sorted(symbols.split()) == sorted(declared)


@pytest.mark.no_sanitizer
def test_the_example_in_the_manual(build_directory, project_root, write, tmp_path):
    manual = (project_root / "docs/c-api.md").read_text()
    (source,) = re.findall(r"```c\n(.*?)```", manual, re.DOTALL)
    library, program = build_directory / "src", tmp_path / "example"
    link_flags = ["-L", library, "-lboxeval", f"-Wl,-rpath,{library}"]
    run_command(
        "cc",
        *WARNING_FLAGS,
        "-I",
        project_root / "include",
        write("example.c", source),
        *link_flags,
        "-o",
        program,
    )
    assert f"```text\n{run_command(program, tmp_path / 'out')}```" in manual
    # Cats: TP, FP, TP, so precision is 1 at 51 recall points and 2/3 at 50.
    cat_ap = (51 + 50 * 2 / 3) / 101
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["metrics"]["mAP50"] == pytest.approx((cat_ap + 1) / 2)  # the one dog is detected
    assert (tmp_path / "out/BoxPR_curve.png").read_bytes().startswith(b"\x89PNG")
