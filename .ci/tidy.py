"""Run clang-tidy on C files, in parallel and once each: tidy.py BUILD_DIRECTORY FILE..."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The analyzer's budget for one function. Its default, 225,000, is exhausted on every long loop and on
# Criterion's assertion macros, which would take most of a CI run.
ANALYZER_NODES = 20_000
ANALYZER_NODES_IN_TESTS = 5_000
FILES_PER_PROCESS = 8  # starting clang-tidy takes as long as checking a small file


def write_one_command_per_file(build_directory: Path, directory: Path) -> None:
    """Kernels are compiled once per instruction set, and clang-tidy would check each compilation."""
    commands = json.loads((build_directory / "compile_commands.json").read_text())
    by_file = {command["file"]: command for command in commands}
    (directory / "compile_commands.json").write_text(json.dumps(list(by_file.values())))


def check_files(files: list[Path], nodes: int, commands_directory: Path) -> bool:
    compiler_arguments = ["-Xclang", "-analyzer-config", "-Xclang", f"max-nodes={nodes}"]
    command = ["clang-tidy-22", "--quiet", f"-p={commands_directory}", *map(str, files)]
    command += [f"--extra-arg={argument}" for argument in compiler_arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build_directory, *files = map(Path, sys.argv[1:])
    # Largest first, so that the run does not end with one core on a large file.
    files.sort(key=lambda file: file.stat().st_size, reverse=True)
    batches = []
    for is_test, nodes in (False, ANALYZER_NODES), (True, ANALYZER_NODES_IN_TESTS):
        group = [file for file in files if ("tests" in file.parts) == is_test]
        batches += [
            (group[i : i + FILES_PER_PROCESS], nodes) for i in range(0, len(group), FILES_PER_PROCESS)
        ]
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(os.cpu_count()) as pool:
        write_one_command_per_file(build_directory, Path(directory))
        failure_count = sum(
            pool.map(lambda batch: not check_files(batch[0], batch[1], Path(directory)), batches)
        )
    print(f"clang-tidy: {len(files)} files, {'with findings' if failure_count else 'all clean'}")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
