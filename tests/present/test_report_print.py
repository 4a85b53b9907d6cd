"""The report on paper: Chromium prints it, and the tests read the text of each page."""

import re
import shutil
import subprocess

import pytest

from tests.models import random_model
from tests.present.samples import churn, churn_tree
from tests.present.test_report import report, rows, texts
from tests.present.test_report_use import CUT_OFF, wide_matrix
from tests.reference import absent


@pytest.fixture
def printed(tmp_path):
    pdftotext = shutil.which("pdftotext") or absent("There is no pdftotext on PATH")

    def pages_of(page, paper="A4"):
        page.pdf(path=tmp_path / "page.pdf", format=paper)
        command = [pdftotext, "-layout", tmp_path / "page.pdf", "-"]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.split("\f")

    return pages_of


def as_line(cells):
    return r"(?<!\S)" + " +".join(map(re.escape, cells)) + r"(?!\S)"


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_every_segment_is_printed_with_every_column_under_repeated_headings(visit, printed, paper):
    page = visit(report(random_model(1, n_nodes=121, n_classes=2)))
    pages = printed(page, paper)
    assert len(rows(page, "#segments")) == 10
    page.click("#more")
    places = set()
    for _, *cells in rows(page, "#segments"):
        found = [at for at, text in enumerate(pages) if re.search(as_line(cells), text)]
        assert found, cells
        places.update(found)
    assert len(places) > 1
    assert all(re.search("Lift.*Prediction +Rows", pages[at]) for at in places)


def test_after_expand_all_every_node_is_printed(visit, printed):
    model = random_model(3, n_nodes=151, n_classes=2)
    page = visit(report(model))
    assert "expanded" in "".join(printed(page))
    page.click("#expand")
    pages = [text for text in printed(page) if re.search("Condition +Depth +Node +Prediction", text)]
    listed = re.findall(r" (\d+) +(\d+) +\S+ +(?:no|[\d.,]+) rows?", "".join(pages))
    assert sorted((int(at), int(depth)) for depth, at in listed) == [
        (node.id, node.depth) for node in model.trees[0].nodes
    ]
    assert len(pages) > 1 and "expanded" not in "".join(pages)
    assert page.is_visible("#viewport") and not page.is_visible("#outline")


def test_a_wide_matrix_is_printed_whole(visit, printed):
    text = "".join(printed(visit(wide_matrix())))
    matrix = text[text.index("Confusion matrix") : text.index("Each class")]
    assert len(re.findall(r"neighbourhood_\d\d +274\b", matrix)) == 12


def test_what_is_folded_away_is_printed_and_nothing_leaves_the_paper(report_of, printed):
    page = report_of(churn_tree(), churn(1).query("tenure < 30"))
    text = "".join(printed(page))
    for name, verdict, *_ in rows(page, "#steady") + rows(page, "#feature-drift")[:1]:
        assert re.search(as_line([name, verdict]), text)
    assert texts(page, "details[open]") == []
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(CUT_OFF) == []
