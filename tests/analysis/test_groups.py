"""Resampling whole groups of images in compare, eval --intervals and check --significant."""

import importlib.util
import math
import statistics

import pytest

from support.tiny import make_box, make_ground_truth

FRAME_COUNT = 20
T_CRITICAL_VALUES = {5: 2.7764, 10: 2.2622}  # by group count: scipy.stats.t.ppf(0.975, count - 1)


@pytest.fixture
def write_clips(write):
    """Each frame has one object. The baseline detects all; the candidate detects `tp_counts[i]` in clip i."""

    def write_files(tp_counts, field="video_id", frame_counts=None):
        frame_counts = frame_counts or [FRAME_COUNT] * len(tp_counts)
        frames = [(clip, frame) for clip, count in enumerate(frame_counts) for frame in range(count)]
        objects = [make_box(0, image=index + 1) for index in range(len(frames))]
        ground_truth = make_ground_truth(*objects, images=len(frames))
        for image, (clip, frame) in zip(ground_truth["images"], frames, strict=True):
            image.update({field: clip, "file_name": f"clip{clip}/{frame}.jpg"})
        baseline = [entry | {"score": 0.9} for entry in objects]
        candidate = [
            entry for entry, (clip, frame) in zip(baseline, frames, strict=True) if frame < tp_counts[clip]
        ]
        write("groups.csv", "image,group\n" + "".join(f"clip{c}/{f}.jpg,scene {9 - c}\n" for c, f in frames))
        return write("gt.json", ground_truth), write("a.json", baseline), write("b.json", candidate)

    return write_files


def get_change(report, name="recall"):
    return report["comparisons"][0]["metrics"][name]


def list_note_codes(report):
    return [note["code"] for note in report["notes"]]


def run_check(boxeval, files, *options, status):
    rule = ["--baseline-predictions", files[1], "--max-drop", 0, "--significant"]
    return boxeval.report("check", files[0], files[2], *rule, *options, status=status)


@pytest.mark.parametrize("tp_counts", [[8, 10, 12, 14, 16], [6, 8, 9, 10, 10, 11, 12, 13, 15, 16]])
def test_recall_has_the_t_interval_of_the_clips(boxeval, write_clips, tp_counts):
    files = write_clips(tp_counts)
    recalls = [count / FRAME_COUNT for count in tp_counts]
    mean = statistics.mean(recalls)
    margin = T_CRITICAL_VALUES[len(recalls)] * statistics.stdev(recalls) / math.sqrt(len(recalls))
    change = get_change(boxeval.report("compare", *files, "--resamples", 20000))
    assert [change["low"], change["high"]] == pytest.approx([mean - 1 - margin, mean - 1 + margin], abs=0.003)
    assert change["verdict"] == "worse"
    intervals = boxeval.report("eval", files[0], files[2], "--intervals", "--resamples", 20000)["intervals"]
    for bounds in (intervals["metrics"]["recall"], intervals["classes"][0]["recall"]):
        assert [bounds["low"], bounds["high"]] == pytest.approx([mean - margin, mean + margin], abs=0.003)


def test_every_way_to_name_the_groups_gives_the_same_intervals(boxeval, write_clips):
    tp_counts = [8, 10, 12, 14, 16]
    expected = boxeval.report("compare", *write_clips(tp_counts))
    assert [expected[key] for key in ("unit", "group_by", "groups", "effective_groups")] == [
        "group",
        "sequence",
        5,
        5,
    ]
    files = write_clips(tp_counts, field="camera")
    for value, source in [("camera", "camera"), ("folder", "folder"), ("./groups.csv", "table")]:
        report = boxeval.report("compare", *files, "--group-by", value)
        assert (report["group_by"], report["comparisons"]) == (source, expected["comparisons"])


def test_groups_of_one_image_equal_ungrouped_data(boxeval, write_clips):
    expected = boxeval.report("compare", *write_clips([8, 10, 12], field="camera"))
    assert "unit" not in expected
    assert boxeval.report("compare", *write_clips([8, 10, 12]), "--group-by", "id") == expected


def test_reports_name_the_resampling_unit(boxeval, write_clips):
    files = write_clips([8, 10, 12, 14, 16])
    for arguments in (["compare", *files], ["eval", *files[:2], "--intervals"]):
        for export in ([], ["--markdown", "-"], ["--html", "-"]):
            assert "Resampling unit: 5 groups of images" in boxeval(*arguments, *export).stdout


@pytest.mark.parametrize(
    ("tp_counts", "frame_counts"), [([10], None), ([20, 0], None), ([100, 2, 2, 2, 2], [200, 2, 2, 2, 2])]
)
def test_under_three_effective_groups_give_no_interval_and_fail_any_drop(
    boxeval, write_clips, tp_counts, frame_counts
):
    files = write_clips(tp_counts, frame_counts=frame_counts)
    report = boxeval.report("compare", *files)
    for change in (get_change(report, "mAP"), report["comparisons"][0]["classes"][0]["mAP"]):
        assert [change[key] for key in ("low", "high", "p", "verdict")] == [
            None,
            None,
            None,
            "too few groups",
        ]
    assert "few-groups" in list_note_codes(report)
    assert "(no interval)" in boxeval("compare", *files).stdout
    output = boxeval("eval", files[0], files[2], "--intervals")
    assert "[few-groups]" in output.stderr
    assert " to " not in output.stdout.split("95% intervals")[1]
    assert run_check(boxeval, files, status=1)["results"][0]["low"] is None


def test_check_resamples_groups(boxeval, write_clips):
    """A third of the resamples lack the one clip that got worse, by nine objects."""
    files = write_clips([11] + [FRAME_COUNT] * 9, field="camera")
    assert not run_check(boxeval, files, status=1)["passed"]
    assert run_check(boxeval, files, "--group-by", "camera", status=0)["passed"]
    assert not run_check(boxeval, write_clips([15, 16] * 5), status=1)["passed"]


def test_three_clips_that_all_got_worse_fail(boxeval, write_clips):
    """The drops 0.1, 0.3 and 0.5 have t = 2.6, under the critical value 4.3."""
    files = write_clips([18, 14, 10])
    assert get_change(boxeval.report("compare", *files), "mAP")["verdict"] == "too few groups"
    assert not run_check(boxeval, files, status=1)["passed"]


def test_images_without_a_sequence_are_independent(boxeval, write, write_clips):
    files = write_clips([8, 10, 12, 14])
    write("gt.json", files[0].read_text().replace('"video_id": 3', '"camera": 3'))
    report = boxeval.report("compare", *files)
    # 80 objects: 80^2 / (3 * 20^2 + 20 * 1^2) = 5.2
    assert (report["groups"], report["effective_groups"]) == (3 + FRAME_COUNT, 5)
    assert "ungrouped-images" in list_note_codes(report)


def test_invalid_groupings_are_errors(boxeval, write, write_clips, tmp_path):
    files = write_clips([8, 10, 12])
    rows = (tmp_path / "groups.csv").read_text()
    write("partial.csv", rows.replace("clip1/3.jpg,scene 8\n", ""))
    write("twice.csv", rows + "clip1/3.jpg,other\n")
    for value, expected_message in [
        ("partial.csv", "gives no group to 1 image (clip1/3.jpg)"),
        ("twice.csv", 'image "clip1/3.jpg" is in the groups'),
        ("camera", "--group-by camera: no image record"),
    ]:
        assert expected_message in boxeval.get_error("compare", *files, "--group-by", value)


def test_group_by_without_resampling_is_a_usage_error(boxeval, write_clips):
    files = write_clips([8, 10, 12])[:2]
    assert "--intervals" in boxeval.get_error("eval", *files, "--group-by", "folder")
    assert "--significant" in boxeval.get_error("check", *files, "--min", "mAP=0.5", "--group-by", "folder")


def test_the_limit_on_slices_does_not_apply_to_groups(boxeval, write_clips):
    files = write_clips([1] * 10_001, frame_counts=[2] * 10_001)
    assert boxeval.report("compare", *files, "--resamples", 100, "--top", 0)["groups"] == 10_001


@pytest.mark.no_sanitizer
def test_equally_good_models_are_rarely_called_different(boxeval, project_root, monkeypatch):
    spec = importlib.util.spec_from_file_location(
        "coverage_tool", project_root / "tools/interval_coverage.py"
    )
    tool = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tool)
    monkeypatch.setattr(tool, "FRAME_COUNT", 10)
    rates = tool.measure_false_verdicts(str(boxeval.path), 10, "equal", 60)
    assert rates["mAP"] <= 0.1
    assert rates["check"] <= 0.1
    assert rates["mAP, by frame"] >= 0.3


def test_threads_do_not_change_the_result(boxeval, write_clips):
    files = write_clips([8, 10, 12, 14, 16])
    assert (
        len({boxeval("compare", *files, "--threads", count, "--json", "-").stdout for count in (1, 3)}) == 1
    )


def test_a_table_declares_sequences_and_predictions_add_background_images(boxeval, write):
    rows = [f"{clip}-{frame}.jpg,cat,0,0,10,10" for clip in range(5) for frame in range(4)]
    header = "image,class,xmin,ymin,xmax,ymax"
    ground_truth = write("gt.csv", f"{header},video_id\n" + "".join(f"{row},{row[0]}\n" for row in rows))
    baseline = write("a.csv", f"{header},score\n" + "".join(f"{row},0.9\n" for row in rows))
    candidate = write("b.csv", baseline.read_text() + "background.jpg,cat,0,0,10,10,0.95\n")
    report = boxeval.report("compare", ground_truth, baseline, candidate)
    assert (report["groups"], report["effective_groups"]) == (5 + 1, 5)
