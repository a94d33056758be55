"""The table of note codes agrees with the source and the manual."""

import re


def read_codes(project_root):
    """Rows of identifier, public code, level and source."""
    return re.findall(
        r'X\((\w+), "([\w-]+)", (\w+), (\w+)\)', (project_root / "src/base/note_codes.h").read_text()
    )


def test_every_code_is_raised(project_root):
    sources = [*(project_root / "src").rglob("*.c"), *(project_root / "python").rglob("*.py")]
    text = "".join(source.read_text() for source in sources)
    codes = read_codes(project_root)
    assert codes
    assert [code for name, code, *_ in codes if not re.search(rf'BE_CODE_{name}\b|"{code}"', text)] == []


def test_the_lint_page_lists_each_code_of_lint(project_root):
    page = (project_root / "docs/lint.md").read_text()
    assert [
        code
        for _, code, _, source in read_codes(project_root)
        if source == "LINT" and f"`{code}`" not in page
    ] == []


def test_the_manual_gives_each_code_its_severity(project_root):
    rows = re.findall(r"^\| (`.*?) \| (\w+) \|", (project_root / "docs/notes.md").read_text(), re.MULTILINE)
    documented = {code: severity for codes, severity in rows for code in re.findall(r"`([\w-]+)`", codes)}
    assert documented == {
        code: "info" if level == "INFO" else "warning"
        for _, code, level, source in read_codes(project_root)
        if source != "LINT"
    }
