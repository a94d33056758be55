"""Valid variants of gzip and PNG files."""

import gzip
import io
import random
import struct
import zlib

import pytest
from PIL import Image, ImageOps

from support.box_files import EXPECTED_SUMMARY, OBJECTS, PREDICTIONS, format_table, get_summary


def test_gzip_padding(boxeval, write):
    text = format_table(OBJECTS).encode()
    padded = gzip.compress(text[:50]) + bytes(3) + gzip.compress(text[50:]) + bytes(512)
    assert gzip.decompress(padded) == text
    predictions = write("p.csv", format_table(PREDICTIONS))
    assert get_summary(boxeval.report("eval", write("t.csv.gz", padded), predictions)) == EXPECTED_SUMMARY
    assert "corrupt" in boxeval.get_error("eval", write("t.csv.gz", padded + b"x"), predictions)


def make_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.mark.parametrize("chunk_sizes", [[10**6], [64], [1, 100, 100, 4000]])
@pytest.mark.parametrize("is_truncated", [False, True])
def test_png_orientation_after_pixel_data(boxeval, write, chunk_sizes, is_truncated):
    rng = random.Random(0)
    pixels = zlib.compress(b"".join(b"\0" + rng.randbytes(200) for _ in range(100)))
    png = b"\x89PNG\r\n\x1a\n" + make_chunk(b"IHDR", struct.pack(">IIBBBBB", 200, 100, 8, 0, 0, 0, 0))
    while pixels:
        size = rng.choice(chunk_sizes)
        png, pixels = png + make_chunk(b"IDAT", pixels[:size]), pixels[size:]
    exif = Image.Exif()
    exif[274] = 6
    png += make_chunk(b"eXIf", exif.tobytes()[6:]) + make_chunk(b"tEXt", b"k\0" + b"v" * 3000)
    png += make_chunk(b"IEND", b"")
    width, height = (200, 100) if is_truncated else ImageOps.exif_transpose(Image.open(io.BytesIO(png))).size
    write("set/images/a.png", png[:1000] if is_truncated else png)
    write("set/labels/a.txt", "0 0.25 0.25 0.5 0.5\n")
    write("p.csv", f"image,class,x,y,w,h,score\na.png,0,0,0,{width / 2},{height / 2},1\n")
    assert get_summary(boxeval.report("eval", "set/labels", "p.csv")) == (1, 1, 1)
