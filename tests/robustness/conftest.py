import os
import shutil
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import cli_cases
from support.file_writer import make_writer


@dataclass(frozen=True)
class RunResult:
    status: int
    stdout: bytes
    stderr: bytes
    files: dict  # the contents of out/, by relative path


@dataclass(frozen=True)
class Runner:
    command: Path
    fault_injection: Path
    working_directory: Path

    def __call__(self, args, fault=None, fault_index=0, env=None, wrapper=(), **options):
        """Run the command, optionally with a `fault` of fault_injection.c, then collect and delete out/."""
        fault_env = (
            {"LD_PRELOAD": str(self.fault_injection), "FAULT": fault, "FAULT_INDEX": str(fault_index)}
            if fault
            else {}
        )
        process = subprocess.run(
            [*wrapper, self.command, *(args.split() if isinstance(args, str) else args)],
            env=os.environ | fault_env | (env or {}),
            cwd=self.working_directory,
            capture_output=True,
            timeout=300,
            check=False,
            **({"input": b""} | options),
        )
        output = self.working_directory / "out"
        files = {
            str(path.relative_to(output)): path.read_bytes()
            for path in output.rglob("*")
            if not path.is_dir()
        }
        shutil.rmtree(output, ignore_errors=True)
        return RunResult(process.returncode, process.stdout, process.stderr, files)

    def list_injection_points(self, args, fault, env=None, **options):
        """A call stack hash for each point at which `fault` can be injected."""
        log = self.working_directory / "injection_points.bin"
        self(args, fault, env={"FAULT_LOG": str(log)} | (env or {}), **options)
        return [stack_hash for (stack_hash,) in struct.iter_unpack("Q", log.read_bytes())]


@pytest.fixture
def run(boxeval, build_directory, tmp_path):
    return Runner(boxeval.path, build_directory / "tests/robustness/fault_injection.so", tmp_path)


@pytest.fixture(scope="session")
def inputs_directory(tmp_path_factory, build_directory):
    directory = tmp_path_factory.mktemp("cli_cases")
    cli_cases.write_inputs(make_writer(directory))
    for args in ("eval --full-json baseline.json", "thresholds --json thresholds.json"):
        command = [build_directory / "tools/cli/boxeval", *args.split(), "gt.json", "pred.json"]
        subprocess.run(command, cwd=directory, capture_output=True, check=True)
    return directory


@pytest.fixture
def inputs(inputs_directory, tmp_path):
    """The input files of cli_cases, copied to the command's working directory."""
    shutil.copytree(inputs_directory, tmp_path, dirs_exist_ok=True)
    return tmp_path
