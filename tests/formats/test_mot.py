"""MOTChallenge files, and joining frames."""

import random

import pytest

from support.box_files import SPREADSHEET_STYLES, get_map, get_note_counts, get_summary

FRAME_COUNT = 30
FRAMES = range(1, FRAME_COUNT + 1)
TRACKS = 1, 2, 3
SEQUENCES = {"MOT17-02": 0, "MOT17-04": 300}  # the top of their boxes
SETTINGS = "[Sequence]\r\nseqLength={}\r\nimWidth=1000\r\nimHeight=1000\r\n"


def get_box(frame, track, top=0):
    return 200 * track + frame, top + 10, 50, 100


def format_row(frame, track, box, *rest):
    return ",".join(map(str, (frame, track, *box, *rest))) + "\n"


def format_labels(top=0):
    return "".join(format_row(f, t, get_box(f, t, top), 1, 1, 0.5) for t in TRACKS for f in FRAMES)


def format_results(top=0, shift=0, frames=FRAMES):
    return "".join(
        format_row(f + shift, -1, get_box(f, t, top), 0.9, -1, -1, -1) for f in frames for t in TRACKS
    )


@pytest.fixture
def sequences(write):
    """Each has two empty frames at its end."""
    for name, top in SEQUENCES.items():
        write(f"train/{name}/seqinfo.ini", SETTINGS.format(FRAME_COUNT + 2))
        write(f"train/{name}/gt/gt.txt", format_labels(top))
        write(f"train/{name}/det/det.txt", format_results(top))
        write(f"results/{name}.txt", format_results(top))


@pytest.mark.usefixtures("sequences")
@pytest.mark.parametrize(
    ("labels", "results", "sequence_count"),
    [
        ("train", "results", 2),
        ("train", "train", 2),
        ("train/MOT17-04", "train/MOT17-04", 1),
        ("train/MOT17-04/gt/gt.txt", "results/MOT17-04.txt", 1),
    ],
)
def test_directory_layouts(boxeval, labels, results, sequence_count):
    expected = 1, sequence_count * (FRAME_COUNT + 2), sequence_count * FRAME_COUNT * len(TRACKS)
    assert get_summary(boxeval.report("eval", labels, results)) == expected


@pytest.mark.usefixtures("sequences")
def test_sequences_are_slices_and_bootstrap_groups(boxeval, write):
    write("other/MOT17-02.txt", format_results())
    report = boxeval.report("eval", "train", "other", "--slice", "sequence")
    assert {row["name"]: round(row["mAP"], 9) for row in report["slices"]} == {"MOT17-02": 1, "MOT17-04": 0}
    assert "few-groups" in get_note_counts(boxeval.report("compare", "train", "results", "other"))
    assert "few-groups" not in get_note_counts(
        boxeval.report("compare", "train", "results", "other", "--group-by", "id")
    )


@pytest.mark.parametrize(
    ("sequence", "flag", "category", "expected_map"),
    [
        *(("MOT17-02", 0, category, 1) for category in (2, 7, 8, 12)),
        *(("MOT17-02", 0, category, 0.5) for category in (1, 3, 6, 9)),
        ("MOT20-01", 0, 6, 1),
    ],
)
def test_only_distractors_absorb_a_prediction(boxeval, write, sequence, flag, category, expected_map):
    boxes = get_box(1, 1), get_box(1, 2)
    write(
        f"{sequence}/gt/gt.txt",
        format_row(1, 1, boxes[0], 1, 1, 1) + format_row(1, 2, boxes[1], flag, category, 1),
    )
    results = write("r.txt", format_row(1, 1, boxes[0], 0.5) + format_row(1, 2, boxes[1], 0.9))
    assert get_map(boxeval.report("eval", sequence, results)) == expected_map


@pytest.mark.parametrize("separator", [";", ", ", " ", "\t"])
def test_separators(boxeval, write, separator):
    results = write("r.txt", (format_results() + ",,,\n").replace(",", separator))
    assert get_map(boxeval.report("eval", write("gt.txt", format_labels()), results)) == 1


def test_world_coordinates_are_not_classes(boxeval, write):
    labels = write("gt.txt", "".join(format_row(1, t, get_box(1, t), 1, t + 4, 2.5, 0) for t in TRACKS))
    assert get_summary(boxeval.report("eval", labels, write("r.txt", format_results(frames=[1])))) == (
        1,
        1,
        3,
    )


def test_labels_file_declares_classes(boxeval, write):
    write("s/gt/gt.txt", "".join(format_row(1, t, get_box(1, t), 1, t, 1) for t in TRACKS))
    results = write("r.txt", "".join(format_row(1, t, get_box(1, t), 0.9, t, -1, -1) for t in TRACKS))
    assert "--class-map" in boxeval.get_error("eval", "s", results)
    write("s/gt/labels.txt", "car\nbus\nvan\n")
    report = boxeval.report("eval", "s", results)
    assert {row["name"]: round(row["mAP"], 9) for row in report["classes"]} == {"car": 1, "bus": 1, "van": 1}


def test_two_tracks_are_not_two_runs(boxeval, write):
    rows = "".join(format_row(f, t, get_box(f, t), 0.9, -1, -1, -1) for t in TRACKS[:2] for f in FRAMES)
    report = boxeval.report("eval", write("gt.txt", format_labels()), write("r.txt", rows))
    assert get_map(report) == round(67 / 101, 9)


def test_frame_without_labels_is_background_but_a_sequence_is_not(boxeval, write):
    write("labels/a.txt", format_labels())
    write("results/a.txt", format_results() + format_row(90, -1, get_box(1, 1), 0.1))
    assert get_summary(boxeval.report("eval", "labels", "results"))[:2] == (1, FRAME_COUNT + 1)
    write("results/b.txt", format_results(frames=[1]))
    assert "b/000001" in boxeval.get_error("eval", "labels", "results")


def write_ultralytics_dumps(write, shift):
    for name, top in SEQUENCES.items():
        for frame in FRAMES:
            boxes = (get_box(frame, track, top) for track in TRACKS)
            rows = (
                f"0 {(x + w / 2) / 1000} {(y + h / 2) / 1000} {w / 1000} {h / 1000} 0.9\n"
                for x, y, w, h in boxes
            )
            write(f"run/labels/{name}_{frame + shift}.txt", "".join(rows))
    return "run"


@pytest.mark.usefixtures("sequences")
@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_ultralytics_frames(boxeval, write, shift):
    inputs = "train", write_ultralytics_dumps(write, shift)
    if shift:
        assert f"--frame-offset {-shift} " in boxeval.get_error("eval", *inputs)
    assert get_map(boxeval.report("eval", *inputs, *(["--frame-offset", -shift] if shift else []))) == 1


@pytest.mark.parametrize(("image", "offset"), [("frame_000007.jpg", 0), ("clip_7", 0), ("clip_8", -1)])
def test_offset_joins_frames_of_other_formats(boxeval, write, image, offset):
    labels = write("gt.csv", "image,class,x,y,w,h\nframe_000007.jpg,cat,50,50,9,9\n")
    results = write("r.csv", f"image,class,x,y,w,h,score\n{image},cat,50,50,9,9,0.5\n")
    assert get_map(boxeval.report("eval", labels, results, "--frame-offset", offset)) == 1


def test_zero_based_ground_truth_in_another_format(boxeval, write):
    rows = (
        f"clip/frame_{f - 1:06}.jpg,person,{','.join(map(str, get_box(f, t)))}\n"
        for f in FRAMES
        for t in TRACKS
    )
    inputs = write("gt.csv", "image,class,x,y,w,h\n" + "".join(rows)), write("r.txt", format_results())
    assert "--frame-offset -1 " in boxeval.get_error("eval", *inputs)
    assert get_map(boxeval.report("eval", *inputs, "--frame-offset", -1)) == 1
    assert get_map(boxeval.report("eval", *inputs, "--frame-offset", 0)) < 1


@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_offset_is_detected_when_noise_exceeds_motion(boxeval, write, shift):
    """Objects move 1 pixel a frame, and no predicted frame is outside the sequence."""
    rng = random.Random(1)
    boxes = [(f, t, (200 * t + f, 10, 50, 100)) for f in range(1, 300) for t in TRACKS]
    labels = write("gt.txt", "".join(format_row(*row, 1) for row in boxes))
    rows = (format_row(f + shift, t, [v + rng.gauss(0, 2) for v in box], 0.9) for f, t, box in boxes[6:-6])
    output = boxeval("eval", labels, write("r.txt", "".join(rows)), status=2 if shift else 0)
    assert (f"--frame-offset {-shift} " in output.stderr) == bool(shift)


@pytest.mark.usefixtures("sequences")
@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("results/MOT17-04.txt", "1,-1,5,5,9,9\n", "MOT17-04.txt:1: 6 numbers"),
        ("results/MOT17-04.txt", "1.5,-1,5,5,9,9,1\n", "frame 1.5 is not an integer"),
        ("results/MOT17-04.txt", "1,-1,5,5,9,9,1,3,-1,-1\n", "only some rows have a class"),
        ("results/old/MOT17-04.txt", "1,-1,5,5,9,9,1\n", "another file is also of the sequence"),
        ("train/MOT17-04/gt/gt.txt", "1,-1,5,5,9,9,0.8\n", "give the ground truth first"),
        ("train/MOT17-04/gt/gt.txt", "1,1,5,5,9,9,1,14,1\n", "class 14 is not"),
        ("train/MOT17-04/seqinfo.ini", SETTINGS.format(5), "frame 6 is not among"),
        ("train/MOT17-04/seqinfo.ini", SETTINGS.format(10**9), "seqinfo.ini:2: seqLength"),
    ],
)
def test_malformed_input(boxeval, write, path, content, message):
    write(path, content)
    assert message in boxeval.get_error("eval", "train", "results")


@pytest.mark.parametrize(
    "command",
    [
        "check gt.txt new.txt --baseline-predictions old.txt --max-drop 0.01",
        "compare gt.txt old.txt new.txt --resamples 0",
        "rank gt.txt new.txt old.txt --resamples 0",
    ],
)
@pytest.mark.parametrize(("shift", "frames"), [(-1, FRAMES), (-1, FRAMES[9:20]), (-4, FRAMES[9:20])])
def test_offset_of_one_run_is_rejected_for_another(boxeval, write, command, shift, frames):
    write("gt.txt", format_labels())
    write("old.txt", format_results(frames=frames))
    write("new.txt", format_results(shift=shift, frames=frames))
    error = boxeval.get_error(*command.split(), "--frame-offset", -shift)
    assert f"old.txt: the frame numbers fit an offset of 0, not --frame-offset {-shift}" in error


def test_runs_with_different_offsets_are_comparable_through_a_report(boxeval, write):
    labels = write("gt.txt", format_labels())
    boxeval("eval", labels, write("old.txt", format_results()), "--json", "old.json")
    for top, status in (0, 0), (9, 1):
        results = write("new.txt", format_results(top, shift=-1))
        options = "--baseline", "old.json", "--max-drop", 0.01, "--frame-offset", 1
        boxeval("check", labels, results, *options, status=status)


def test_contradicted_offset_0_is_a_warning(boxeval, write):
    labels = write("gt.txt", format_labels())
    for shift in 0, 1:
        results = write("r.txt", format_results(shift=shift, frames=FRAMES[5:20]))
        report = boxeval.report("eval", labels, results, "--frame-offset", 0)
        assert ("no-overlap" in get_note_counts(report)) == bool(shift)


def test_lagging_boxes_are_a_warning_if_the_offset_aligns_the_first_frames(boxeval, write):
    rows = (format_row(f - 1, t, get_box(f - 1, t), 0.9) for f in FRAMES for t in TRACKS)
    inputs = write("gt.txt", format_labels()), write("r.txt", "".join(rows))
    assert "no-overlap" in get_note_counts(boxeval.report("eval", *inputs, "--frame-offset", 1))


@pytest.mark.usefixtures("sequences")
def test_trackeval_outputs_beside_the_results_are_skipped(boxeval, write):
    for name in "Car", "pedestrian":
        write(f"results/{name}_summary.txt", "HOTA DetA AssA DetRe DetPr\n50.1 40.2 60.3 45.4 70.5\n")
        write(f"results/{name}_detailed.csv", "seq,HOTA___5,HOTA___10\nMOT17-02,0.5,0.4\n")
    assert get_map(boxeval.report("eval", "train", "results")) == 1


@pytest.mark.parametrize("style", SPREADSHEET_STYLES)
def test_files_saved_by_a_spreadsheet(boxeval, write, style):
    texts = {"labels.txt": format_labels(), "results.txt": format_results(top=9.5)}
    expected = boxeval.report("eval", *(write(name, text) for name, text in texts.items()))
    paths = (write(name, SPREADSHEET_STYLES[style](text)) for name, text in texts.items())
    assert boxeval.report("eval", *paths) == expected
