import itertools

import pytest

from join.cases import Files


@pytest.fixture
def run(boxeval, write, tmp_path):
    """`boxeval eval` on two inputs, each a path, a directory's Files or a file's content."""
    counter = itertools.count()

    def write_input(content, name):
        if isinstance(content, type(tmp_path)):
            return content
        if not isinstance(content, Files):
            return write(f"{name}.json", content).name
        directory = f"{name}{next(counter)}"
        for file, text in content.items():
            write(f"{directory}/{file}", text)
        return directory

    class Run:
        def report(self, ground_truth, predictions, *options):
            return boxeval.report(
                "eval", write_input(ground_truth, "truth"), write_input(predictions, "results"), *options
            )

        def get_metrics(self, ground_truth, predictions, *options):
            return self.report(ground_truth, predictions, *options)["metrics"]

        def get_map(self, ground_truth, predictions, *options):
            return self.get_metrics(ground_truth, predictions, *options)["mAP"]

        def get_error(self, ground_truth, predictions, *options):
            return boxeval.get_error(
                "eval", write_input(ground_truth, "truth"), write_input(predictions, "results"), *options
            )

    return Run()
