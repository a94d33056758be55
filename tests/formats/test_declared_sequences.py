"""The videos that CSV and CVAT files declare are the groups of the bootstrap."""

import pytest

VIDEO_COUNT, FRAME_COUNT = 6, 3
FRAMES = [(video, frame) for video in range(VIDEO_COUNT) for frame in range(FRAME_COUNT)]


def count_groups(boxeval, path, *options):
    """The number of groups, or None if images are resampled individually."""
    return boxeval.report("compare", path, path, path, *options).get("groups")


@pytest.mark.parametrize(
    ("header", "row", "options", "expected"),
    [
        ("image,video_id", "{0}-{1}.jpg,{0}", [], VIDEO_COUNT),
        ("Video Name,frame", "clip{0},{1}", [], VIDEO_COUNT),
        ("file_name,frame", "{0}.mp4,{1}", [], VIDEO_COUNT),
        ("image,site", "{0}-{1}.jpg,{0}", [], None),
        ("image,video_id,site", "{0}-{1}.jpg,{1},{0}", ["--group-by", "site"], VIDEO_COUNT),
    ],
)
def test_csv_sequences(boxeval, write, header, row, options, expected):
    rows = "".join(row.format(*frame) + ",cat,10,10,20,20,0.9\n" for frame in FRAMES)
    assert (
        count_groups(boxeval, write("t.csv", f"{header},class,x,y,w,h,score\n{rows}"), *options) == expected
    )


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("<source>clip.mp4</source>", VIDEO_COUNT),
        ("<mode>interpolation</mode>", VIDEO_COUNT),
        ("<mode>annotation</mode><source/>", None),
    ],
)
def test_cvat_video_tasks(boxeval, write, declaration, expected):
    tasks = "".join(
        f"<task><id>{video}</id><segments><segment><id>99</id></segment></segments>{declaration}</task>"
        for video in range(VIDEO_COUNT)
    )
    images = "".join(
        f'<image name="{video}-{frame}.jpg" task_id="{video}">'
        '<box label="cat" xtl="9" ytl="9" xbr="20" ybr="20">'
        '<attribute name="score">0.9</attribute></box></image>'
        for video, frame in FRAMES
    )
    text = f"<annotations><meta><project><tasks>{tasks}</tasks></project></meta>{images}</annotations>"
    assert count_groups(boxeval, write("t.xml", text)) == expected
