"""The documentation, taken apart for tests."""

import re

from tests.reference import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(text, language):
    """The code blocks of a language, except those that follow a line `<!-- not run -->`."""
    return re.findall(rf"(?ms)(?<!<!-- not run -->\n)^```{language}\n(.*?)^```", text)


def sections(text):
    """Each second-level heading's text."""
    _, *parts = re.split(r"(?m)^## (.*)\n", text)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def table(text):
    """The rows of the only table in some text, its header first."""
    lines = [line for line in text.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def code_words(text):
    """The names and flags that stand in backticks."""
    spans = re.findall(r"`([^`]+)`", re.sub(r"(?ms)^```.*?^```", "", text))
    return {word for span in spans for word in re.findall(r"[-\w]+", span)}
