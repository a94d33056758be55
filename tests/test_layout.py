"""Structural checks of the source tree."""

import graphlib
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

pytestmark = pytest.mark.no_sanitizer

LAYERS = [
    "base",
    "model",
    "geometry",
    "detect",
    "formats",
    "join",
    "match",
    "metrics",
    "protocols",
    "options",
    "analysis",
    "draw",
    "charts",
    "report",
    "api",
]


def test_includes_run_one_way(project_root):
    sources = list((project_root / "src").rglob("*.[ch]"))
    assert sources
    for source in sources:
        layer = LAYERS.index(source.relative_to(project_root / "src").parts[0])
        for directory in re.findall(r'^#include "(\w+)/', source.read_text(), re.MULTILINE):
            assert LAYERS.index(directory) <= layer, f"{source} includes {directory}/"


ISO_HEADERS = """assert ctype errno float inttypes limits math setjmp stdarg stdatomic stdbit stdbool
    stdckdint stddef stdint stdio stdlib string"""
LIBRARY_HEADERS = r"""boxeval/.* cJSON cairo-.* csv expat fontconfig/.* freetype/.* jerror jpeglib
    isa-l/igzip_lib libdeflate stb/.* utf8proc yaml [ei]mmintrin"""
# Those that ISO C's headers declare, on some systems only.
EXTENSION_FUNCTIONS = """asprintf basename fileno getline memmem mempcpy memrchr qsort_r realpath
    reallocarray roundeven stpcpy strcasecmp strcasestr strchrnul strncasecmp strsep strtok_r strverscmp"""
# These interpret a path in the system's code page on Windows.
PATH_FUNCTIONS = "fopen freopen remove rename tmpfile"
INEXACT_FUNCTIONS = (
    "acos asin atan atan2 cbrt cos erf exp exp2 expm1 hypot log log10 log1p log2 pow sin tan tanh"
)


@pytest.fixture(scope="module")
def portable_sources(project_root):
    """The code of each file outside the implementations of base/os.h, without comments and strings."""
    sources = {}
    for directory in ("src", "tools/cli", "include", "python"):
        for path in (project_root / directory).rglob("*.[ch]"):
            name = path.relative_to(project_root).as_posix()
            if not name.startswith(("src/base/posix/", "src/base/windows/")):
                pattern = r"""(#include .*)|/\*[\s\S]*?\*/|//.*|'(?:\\.|[^'\\])+'|"(?:\\.|[^"\\\n])*\""""
                sources[name] = re.sub(pattern, lambda match: match[1] or "", path.read_text())
    assert "src/base/os.h" in sources
    return sources


def find_matches(sources, pattern):
    return [
        (name, match) for name, code in sources.items() for match in re.findall(pattern, code, re.MULTILINE)
    ]


def join_alternatives(*lists):
    return "|".join(" ".join(lists).split())


def test_portable_code_includes_no_system_header(portable_sources):
    allowed = join_alternatives(ISO_HEADERS, LIBRARY_HEADERS)
    assert find_matches(portable_sources, rf"^#include <(?!(?:{allowed})\.h>)(.*)>") == []
    assert find_matches(portable_sources, r'^#include "base/(?:posix|windows)/.*') == []


def test_portable_code_has_no_platform_conditionals(portable_sources):
    macros = r"_WIN\d+|_MSC_VER|__MINGW\w+|__APPLE__|__MACH__|__linux__|__unix__|__GLIBC__|_POSIX\w+"
    assert find_matches(portable_sources, rf"\b({macros})\b") == []


def test_portable_code_calls_no_platform_dependent_function(portable_sources):
    functions = join_alternatives(EXTENSION_FUNCTIONS, PATH_FUNCTIONS, INEXACT_FUNCTIONS)
    assert find_matches(portable_sources, rf"(?<![\w.>])({functions})f?\(") == []


def test_the_command_includes_no_private_header_but_os(portable_sources):
    sources = {name: code for name, code in portable_sources.items() if name.startswith("tools/cli/")}
    assert {header for _, header in find_matches(sources, r'^#include "(.*/.*)"')} == {"base/os.h"}


def list_object_files(build_directory, project_root):
    """Maps each object file of the library and the command to its source. Stale objects are not listed."""
    objects = {}
    for entry in json.loads((build_directory / "compile_commands.json").read_text()):
        source = Path(entry["directory"], entry["file"]).resolve()
        output = Path(entry["directory"], entry["output"])
        if any(source.is_relative_to(project_root / directory) for directory in ("src", "tools/cli")):
            objects[str(output)] = str(source.relative_to(project_root))
    return objects


def test_no_call_cycles_between_files(build_directory, project_root):
    sources = list_object_files(build_directory, project_root)
    command = ["nm", "--extern-only", "--portability", "--print-file-name", *sources]
    definitions, references = {}, defaultdict(set)
    for line in subprocess.check_output(command, text=True).splitlines():
        path, entry = line.rsplit(": ", 1)
        symbol, kind = entry.split()[:2]
        if kind == "U":
            references[sources[path]].add(symbol)
        elif symbol.startswith(("be_", "boxeval_", "cli_")):
            definitions[symbol] = sources[path]
    graph = {
        source: {definitions[symbol] for symbol in symbols if symbol in definitions} - {source}
        for source, symbols in references.items()
    }
    assert "src/base/error.c" in graph["src/api/options.c"]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        pytest.fail("call cycle: " + " -> ".join(reversed(error.args[1])))


def test_links_in_the_docs_resolve(project_root):
    for page in [*project_root.glob("*.md"), *(project_root / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name} links to {file}#{anchor}"


def test_no_name_has_two_definitions(project_root):
    pattern = r"^(?:#define (BE_\w+)|constexpr \w+ (BE_\w+)|\} (be_\w+);|    (BE_[A-Z_\d]+)(?:,| =|$))"
    headers_by_name = {}
    for header in (project_root / "src").rglob("*.h"):
        for groups in re.findall(pattern, header.read_text(), re.MULTILINE):
            headers_by_name.setdefault("".join(groups), set()).add(header.name)
    assert "be_dataset" in headers_by_name
    assert {name: headers for name, headers in headers_by_name.items() if len(headers) > 1} == {}
