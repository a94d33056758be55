"""The error browser and the drawn images against the command's."""

import pytest

pytestmark = pytest.mark.no_sanitizer


@pytest.mark.filterwarnings(r"ignore:\[")
def test_the_error_browser_equals_the_command(package, boxeval, example, tmp_path):
    analysis = package.evaluate(*example, slice="weather", title="Night <run>").errors()
    arguments = ("errors", *example, "--slice", "weather", "--title", "Night <run>", "--html", "-")
    assert analysis.to_html() == boxeval(*arguments).stdout
    page = analysis.to_html(tmp_path / "errors.html", top=3)
    assert page == (tmp_path / "errors.html").read_text() == boxeval(*arguments, "--top", 3).stdout
    assert page.count("<i data-name=") == 3
    assert "<h1>Night &lt;run&gt;</h1>" in page


def test_the_drawn_images_equal_the_command(package, boxeval, example, tmp_path):
    boxeval("errors", *example, "--draw", "command", "--top", 2)
    analysis = package.evaluate(*example, quiet=True).errors()
    with pytest.warns(package.NoteWarning, match="blank-images"):
        analysis.draw(tmp_path / "python", top=2)
    actual, expected = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("python", "command")
    )
    assert len(actual) == 2
    assert actual == expected
