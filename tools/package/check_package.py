"""Compares an installed package with the command's output in out/. The argument is the environment's path."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import boxeval

environment = Path(sys.argv[1])
package = Path(boxeval.__file__).parent
assert environment in package.parents, f"{package} is not the installed package"
assert (package / "py.typed").is_file()
assert (package / "notices/DejaVu.txt").is_file()
command, magic = ("Scripts/boxeval.exe", b"MZ") if os.name == "nt" else ("bin/boxeval", b"\x7fELF")
assert (environment / command).read_bytes().startswith(magic), "the command is not native"

result = boxeval.evaluate("data/ground_truth.json", "data/predictions.json")
assert json.loads(result.to_json()) == json.loads(Path("out/eval.json").read_bytes())
result.plot("python")
plot_paths = list(Path("python").glob("*.png"))
assert plot_paths
for plot_path in plot_paths:
    assert plot_path.read_bytes() == Path("out/eval", plot_path.name).read_bytes(), plot_path
result.plot("python-pdf", format="pdf")
assert Path("python-pdf/BoxPR_curve.pdf").read_bytes().startswith(b"%PDF")

with tempfile.TemporaryDirectory(suffix=" 评估") as directory:
    report_path = Path(directory, "报告.json")
    result.to_json(report_path)
    assert report_path.read_bytes() == result.to_json().encode()
    arguments = ["eval", "data/ground_truth.json", "data/predictions.json", "--json", str(report_path)]
    subprocess.run(
        [sys.executable, "-I", "-m", "boxeval", *arguments], input=b"", capture_output=True, check=True
    )
    assert report_path.read_bytes() == Path("out/eval.json").read_bytes()
print(f"Python gives the same report and {len(plot_paths)} plots", file=sys.stderr)
