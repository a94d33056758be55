import xml.etree.ElementTree as ET

import pytest

from analysis.gate.datasets import GROUND_TRUTH, make_predictions


@pytest.fixture
def gate(boxeval, write, tmp_path):
    """`boxeval check` on gt.json, which contains GROUND_TRUTH unless a test overwrites it."""
    write("gt.json", GROUND_TRUTH)

    def write_predictions(predictions, name):
        return predictions if isinstance(predictions, str) else write(name, predictions).name

    class Gate:
        def save_baseline(self, predictions=None, *options, export="--json"):
            """Writes baseline.json and returns the options that select it."""
            predictions = make_predictions() if predictions is None else predictions
            boxeval(
                "eval",
                "gt.json",
                write_predictions(predictions, "old.json"),
                export,
                "baseline.json",
                *options,
            )
            return "--baseline", "baseline.json"

        def run(self, predictions, *options, status):
            return boxeval(
                "check", "gt.json", write_predictions(predictions, "new.json"), *options, status=status
            )

        def report(self, predictions, *options, status):
            report = boxeval.report(
                "check", "gt.json", write_predictions(predictions, "new.json"), *options, status=status
            )
            assert report["passed"] == (status == 0)
            return report

        def assert_passes(self, predictions, *options):
            return self.report(predictions, *options, status=0)["results"]

        def assert_fails(self, predictions, *options):
            """The results that failed."""
            results = self.report(predictions, *options, status=1)["results"]
            return [result for result in results if result["verdict"] == "fail"]

        def get_error(self, predictions, *options):
            output = self.run(predictions, *options, status=2)
            assert output.stdout == ""
            return output.stderr

        def read_junit(self):
            return ET.parse(tmp_path / "junit.xml").getroot()

    return Gate()
