"""Binary formats that are named in the error."""

import io
import pickle

import numpy as np
import pytest


def encode_array(save):
    data = io.BytesIO()
    save(data, np.zeros(4))
    return data.getvalue()


# A record's length of 0, and the masked CRC-32C of those 8 bytes
TFRECORD_HEAD = bytes(8) + bytes.fromhex("29039807")


@pytest.mark.parametrize(
    ("name", "content", "format_name"),
    [
        ("data", b"MATLAB 5.0 MAT-file".ljust(116) + bytes(9) + b"\x01IM", "a MATLAB file"),
        ("data", TFRECORD_HEAD, "a TFRecord file"),
        ("val.record", b"\x01", "a TFRecord file"),
        ("data", b"PAR1\x15\x04\x15\x00", "a Parquet file"),
        ("data", pickle.dumps([1.5], 2), "a Python pickle"),
        ("data", pickle.dumps([1.5], 5), "a Python pickle"),
        ("data", encode_array(np.save), "a NumPy file"),
        ("data.npz", encode_array(np.savez), "a NumPy file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_format_is_named(boxeval, write, example, name, content, format_name):
    assert f"{format_name}, which is not read" in boxeval.get_error("eval", example[0], write(name, content))


def test_a_directory_of_matlab_files(boxeval, write, example):
    write("labels/a.mat", b"")
    assert "a.mat: this is a MATLAB file" in boxeval.get_error("eval", "labels", example[1])
