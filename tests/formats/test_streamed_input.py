"""Gzipped and piped COCO files that are large enough to be streamed."""

import gzip
import json
import random

import pytest

IMAGE_COUNT = 200
BOM = b"\xef\xbb\xbf"


def make_records(count):
    generator = random.Random(1)
    return [
        {
            "image_id": i * IMAGE_COUNT // count,
            "category_id": 1,
            "bbox": [round(generator.uniform(20, 40), 2) for _ in range(4)],
            "score": round(generator.random(), 5),
        }
        for i in range(count)
    ]


GROUND_TRUTH = {
    "images": [{"id": i} for i in range(IMAGE_COUNT)],
    "annotations": [{**record, "id": i + 1} for i, record in enumerate(make_records(4000))],
    "categories": [{"id": 1, "name": "cat"}],
}
LINES = [json.dumps(record) for record in make_records(12000)]
ARRAY = ("[" + ",\n".join(LINES) + "]").encode()


def compress_in_members(content):
    """As bgzip does, with zero padding after one member."""
    members = [gzip.compress(content[i : i + 9000], 1) for i in range(0, len(content), 9000)]
    return members[0] + bytes(100_000) + b"".join(members[1:])


ENCODINGS = {
    "plain": lambda content: content,
    "gzip": lambda content: gzip.compress(BOM + content, 1),
    "members": compress_in_members,
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("content", [ARRAY, "\n".join(LINES).encode()], ids=["array", "lines"])
def test_streams_give_the_report_of_the_plain_file(boxeval, write, encoding, content):
    encode, ground_truth = ENCODINGS[encoding], json.dumps(GROUND_TRUTH).encode()
    expected = boxeval.report("eval", write("gt.json", ground_truth), write("pred.json", content))
    assert expected["metrics"]["mAP"] > 0
    streamed_gt = write("gt.gz", encode(ground_truth))
    assert boxeval.report("eval", streamed_gt, write("pred.gz", encode(content))) == expected
    assert boxeval.report("eval", streamed_gt, "-", stdin=encode(content)) == expected


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("separator", [",\n", ","], ids=["lines", "one line"])
def test_error_location_counts_released_text(boxeval, write, encoding, separator):
    text = "[" + separator.join([*LINES[:-5], "{oops}", *LINES[-5:]]) + "]"
    offset = text.index("oops")
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    content = ENCODINGS[encoding](text.encode())
    message = boxeval.get_error("eval", write("gt.json", GROUND_TRUTH), "-", stdin=content)
    assert f"standard input:{line}:{column}:" in message


@pytest.mark.parametrize("damage", ["truncated", "no trailer", "digit", "syntax", "appended text"])
def test_damaged_gzip_is_named_as_the_cause(boxeval, write, damage):
    stored = gzip.compress(ARRAY, 0)  # so that a byte of the text can be replaced
    middle = stored.index(b'"score": 0.', len(stored) // 2) + len('"score": ')
    content = {
        "truncated": stored[:middle],
        "no trailer": stored[:-3],
        "digit": stored[:middle] + b"1" + stored[middle + 1 :],
        "syntax": stored[:middle] + b"x" + stored[middle + 1 :],
        "appended text": stored + b"done\n",
    }[damage]
    message = boxeval.get_error("eval", write("gt.json", GROUND_TRUTH), write("pred.json.gz", content))
    assert "pred.json.gz: the gzip data is corrupt or truncated" in message
