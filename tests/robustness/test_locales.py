"""The locale changes nothing, whether the program ignores it, as the command does, or calls setlocale()."""

import pytest

from support import box_files as files
from support.cli_cases import RUNS

pytestmark = [
    pytest.mark.no_sanitizer,
    pytest.mark.posix_only("LD_PRELOAD"),
    pytest.mark.usefixtures("inputs"),
]

# Both have decimal commas, and in Turkish I is not the uppercase of i.
GERMAN, TURKISH = {"LC_ALL": "de_DE.UTF-8"}, {"LC_ALL": "tr_TR.UTF-8"}


@pytest.mark.parametrize("name", RUNS)
def test_decimal_commas_change_no_byte(run, name):
    assert run(RUNS[name], "locale", env=GERMAN) == run(RUNS[name], env=GERMAN) == run(RUNS[name])


def test_case_folding_is_unchanged_in_turkish(run, write):
    write("voc/a.xml", files.format_voc_xml("a", files.OBJECTS, "<DIFFICULT>1</DIFFICULT>"))
    args = "eval voc voc-found --protocol voc --json -"
    expected = run(args)
    assert expected.status == 0
    assert expected != run(RUNS["voc"])
    assert run(args, "locale", env=TURKISH) == expected
