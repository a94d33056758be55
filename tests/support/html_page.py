"""An HTML report as a tree, without a browser."""

import json
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

VOID_TAGS = {"meta", "link", "input"}


class StrictParser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree, self.open_tags = TreeBuilder(), []

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        self.open_tags.append(tag)
        if tag in VOID_TAGS:
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        assert self.open_tags.pop() == tag
        self.tree.end(tag)

    def handle_data(self, data):
        if self.open_tags:
            self.tree.data(data)


def parse_html(markup):
    parser = StrictParser()
    parser.feed(markup)
    assert not parser.open_tags
    return parser.tree.close()


def render_page(boxeval, *args):
    return parse_html(boxeval(*args, "--html", "-").stdout)


def get_text(node):
    return "".join(node.itertext()).strip()


def find_by_id(page, name):
    return page.find(f".//*[@id='{name}']")


def find_by_class(node, name):
    return [element for element in node.iter() if name in element.get("class", "").split()]


def get_rows(node):
    return [[get_text(cell) for cell in row] for row in node.iterfind(".//tbody/tr")]


def get_series(page):
    return json.loads(find_by_id(page, "series").text)


def format_metric(value, digits=3):
    return "n/a" if value is None else f"{value:.{digits}f}"


def format_rates_and_counts(entry):
    """The operating-point cells that the page shows for a class entry of a JSON report."""
    return [format_metric(entry[key]) for key in ("precision", "recall", "f1")] + [
        str(entry[key]) for key in ("tp", "fp", "fn")
    ]


def get_classes_with_total(report):
    """A JSON report's class entries, preceded by an entry for their total."""
    counts = {key: sum(entry[key] for entry in report["classes"]) for key in ("tp", "fp", "fn")}
    nonempty_classes = [entry for entry in report["classes"] if entry["objects"] or entry["predictions"]]
    return [report["metrics"] | counts | {"name": "all"}, *nonempty_classes]
