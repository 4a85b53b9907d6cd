"""The report in the hand: on a phone, in the dark, and under its buttons and its search."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import sqltree
from sqltree import Tree
from sqltree.model import Candidate, Column
from sqltree.present import rules_text, to_text
from tests.models import build, leaf, random_model, split
from tests.present.samples import CITY, churn, churn_tree, hostile, small
from tests.present.test_report import report, resize, rows, texts, with_tree

PHONE = {"width": 390, "height": 800}
LONG = tuple(f"Fibre broadband and television bundle no. {number}" for number in range(24))

LEAST_CONTRAST = """() => {
    const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const luminance = (colours) => {
        for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
            .map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (each) =>
        (each ? [...behind(each.parentElement), getComputedStyle(each).backgroundColor] : []);
    const hasText = (each) => [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const shown = [...document.querySelectorAll(":is(header, main) :not(title)")];
    const ratios = shown.filter(hasText).map((each) => {
        const ink = getComputedStyle(each)[each instanceof SVGElement ? "fill" : "color"];
        const ratio = luminance([ink]) / luminance(behind(each));
        return Math.max(ratio, 1 / ratio);
    });
    return [luminance(behind(document.body)), Math.min(...ratios)];
}"""


def is_in_view(page):
    card, frame = (page.locator(each).bounding_box() for each in ("[aria-selected=true]", "#viewport"))
    spans = [("x", "width"), ("y", "height")]
    return all(-1 <= card[at] - frame[at] <= frame[size] - card[size] + 1 for at, size in spans)


def found(page, text):
    page.fill("#find", text)
    page.keyboard.press("Enter")
    assert page.text_content("#count") != "No node matches", text
    return page.text_content("#node-name").removesuffix(", a leaf")


def long_names():
    root = split(0, [LONG[::2], LONG[1::2]], leaf(9, 1), split(1, 2.5, leaf(1, 5), leaf(3, 1), missing=1))
    return build(root, [CITY, Column("x", "numeric", "DOUBLE")])


def test_rules_and_charts_can_be_read_on_a_phone(report_of):
    page = report_of(churn_tree(), churn(1).query("tenure < 30"))
    resize(page, PHONE)
    widths = page.eval_on_selector_all("#segments tbody th", "(all) => all.map((cell) => cell.offsetWidth)")
    assert len(widths) > 2 and min(widths) > 320
    heights = page.eval_on_selector_all(
        ".lines text", "(all) => all.map((text) => text.getBoundingClientRect().height)"
    )
    assert min(heights) >= 11
    page.click(".sort:text-is('Rows')")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("model", [hostile(), long_names()])
def test_no_text_widens_a_phones_page(visit, model):
    page = visit(report(model, title="a_long_title_" * 8))
    resize(page, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_page_follows_the_systems_theme_and_all_text_can_be_read(report_of):
    page = report_of(churn_tree(), churn(1).query("tenure < 30"))
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        paper, contrast = page.evaluate(LEAST_CONTRAST)
        assert (paper < 0.1, contrast >= 4.5) == (theme == "dark", True)


@pytest.mark.parametrize("screen", [PHONE, {"width": 1440, "height": 900}])
def test_the_selected_node_stays_selected_and_in_view(visit, screen):
    page = visit(report(random_model(3, n_nodes=300)))
    resize(page, screen)
    assert found(page, "node 280") == "Node 280"
    for button in ("expand", "larger", "larger", "smaller", "fit", "larger"):
        page.click(f"#{button}")
        assert page.text_content("#node-name").startswith("Node 280") and is_in_view(page), button


@pytest.mark.parametrize(
    "model", [long_names(), hostile(), random_model(4, n_nodes=9, n_classes=2, grouped=True)]
)
def test_a_rule_as_printed_finds_its_node(visit, model):
    page = visit(report(model))
    search = """(all) => all.map((text) => {
        const box = document.getElementById("find");
        select(root);
        box.value = text;
        box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        const stored = document.getElementById("facts").textContent.match(/tree_id (\\d+)/)?.[1];
        const id = document.getElementById("node-name").textContent.match(/\\d+/)?.[0];
        return [id, +stored].filter(Boolean).join();
    })"""
    rules = Tree(model).rules
    names = [f"{rule.node_id}" + f",{rule.tree_id}" * bool(rule.tree_id) for rule in rules.itertuples()]
    assert page.evaluate(search, rules["rule"].tolist()) == names
    assert sorted(page.evaluate(search, rules_text(model).splitlines())) == sorted(names)
    shown = texts(page, "#segments tbody th")
    assert len(set(page.evaluate(search, shown)) & set(names)) == len(shown)


def test_lines_of_the_printed_tree_and_the_panels_own_text_find_their_node(visit):
    page = visit(report(long_names()))
    tree, segments = to_text(long_names()).split("\n\n")
    lines = [line for line in tree.splitlines() if "──" in line]
    assert [found(page, line) for line in lines] == ["Node 1", "Node 2", "Node 3", "Node 4"]
    assert [found(page, line) for line in segments.splitlines()[2:]] == ["Node 3", "Node 4", "Node 1"]
    sql = page.text_content("#sql")
    assert (found(page, "node 0"), found(page, sql), found(page, "bundle no. 23'")) == (
        "Node 0",
        "Node 1",
        "Node 2",
    )
    page.fill("#find", "x <= 2.55")
    page.keyboard.press("Enter")
    assert page.text_content("#count") == "No node matches"


def test_long_categories_are_whole_on_demand(visit):
    page = visit(report(long_names()))
    page.click("#top-segments button")
    assert LONG[-1] not in page.text_content("#rule")
    page.click("#rule button")
    assert re.findall("'(.*?)'", page.text_content("#rule")) == list(LONG[1::2])
    assert LONG[0] in page.get_attribute(".card.leaf", "title")


def test_a_categorical_runner_up_names_its_categories(visit):
    def runner_up(categories, count):
        root, *others = small().trees[0].nodes
        candidate = Candidate(1, None, 0, 0, 0, 0, 0.1, 1, True, categories, count)
        return visit(report(with_tree(small(), nodes=(replace(root, candidates=(candidate,)), *others))))

    assert rows(runner_up(("Oslo", "Rome"), 2), "#candidates") == [["city in ('Oslo', 'Rome')", "0.1"]]
    assert rows(runner_up((), 0), "#candidates") == [["city IS NULL", "0.1"]]
    page = runner_up(LONG, 30)
    page.click("#candidates button")
    assert page.text_content("#candidates tbody span").endswith(f"'{LONG[-1]}', … 6 more)")


def test_a_trained_runner_up_names_its_categories(report_of):
    tree = sqltree.train(churn(0), "churn", max_depth=1, prune="none", first_splits=["tenure"])
    assert any(re.match("contract (=|in) .?'", row[0]) for row in rows(report_of(tree), "#candidates"))


@pytest.mark.parametrize(
    ("clipboard", "said"),
    [
        ("undefined", "Press Ctrl+C"),
        ("{ writeText: () => Promise.reject(new Error('refused')) }", "Press Ctrl+C"),
        ("{ writeText: async () => {} }", "Copied"),
    ],
)
def test_without_a_clipboard_the_sql_is_selected_with_a_hint(visit, clipboard, said):
    page = visit(report(small()))
    page.evaluate(f"() => {{ Object.defineProperty(navigator, 'clipboard', {{ value: {clipboard} }}) }}")
    page.click(".card:has-text('青绿')")
    page.click("#copy")
    assert said in page.inner_text("#copied")
    assert page.evaluate("getSelection().toString()") == page.text_content("#sql")


def banded():
    """The middle band of x is split again, so that three nodes have its condition."""
    band = split(1, [("Bath",), ("Oslo and Rome",)], leaf(452, 48), leaf(10, 90))
    return build(split(0, 15.5, leaf(300, 10), split(0, 55.5, band, leaf(5, 95))), small().features)


def test_a_part_of_a_rule_finds_its_nodes(visit):
    page = visit(report(banded()))
    assert [found(page, "15.5 < x <= 55.5") for _ in range(4)] == ["Node 3", "Node 5", "Node 6", "Node 3"]
    assert page.locator(".card.match").count() == 3
    assert found(page, "city = 'Oslo and Rome' AND 15.5<x<=55.5") == "Node 6"
    assert page.text_content("#count") == "One match"


def test_a_search_without_a_match_leaves_no_other_nodes_sql(visit):
    page = visit(report(banded()))
    found(page, "node 5")
    page.fill("#find", "15.5 < x <= 60")
    page.keyboard.press("Enter")
    assert page.text_content("#node-name") == "No node matches" and not page.is_visible("#sql")
    assert found(page, "node 5") == "Node 5" and page.is_visible("#sql")


def test_back_returns_from_a_node_to_its_segment(visit):
    page = visit(report(random_model(1, n_nodes=61, n_classes=2)))
    page.click("#more")
    link = page.locator("#segments tbody button").nth(20)
    link.scroll_into_view_if_needed()
    place, address = page.evaluate("scrollY"), page.url
    link.click()
    assert page.evaluate("scrollY") > place > 0 and is_in_view(page)
    page.go_back()
    page.wait_for_function("(place) => scrollY === place", arg=place, timeout=5000)
    assert page.url == address and page.text_content(":focus") == link.text_content()


def test_the_headings_of_a_long_list_stay_in_view(visit):
    page = visit(report(random_model(1, n_nodes=121, n_classes=2)))
    page.click("#more")
    page.locator("#segments tbody tr").nth(40).evaluate("(row) => row.scrollIntoView()")
    assert page.locator("#segments tbody tr").first.bounding_box()["y"] < -500
    assert page.locator("#segments thead").bounding_box()["y"] == pytest.approx(0, abs=1)


def wide_matrix():
    """Twelve classes with long names. Each has 274 rows predicted right, and 3 as the next class."""
    names = [f"neighbourhood_{at:02}" for at in range(12)]
    leaves = [leaf(*(9 * (other == name) for other in names)) for name in names]
    model = build(split(0, [(name,) for name in names], *leaves), [CITY], classes=names)
    cities = names * 274 + (names[1:] + names[:1]) * 3
    return report(model, pd.DataFrame({"city": cities, "y": names * 277}))


CUT_OFF = """() => [...document.querySelectorAll("main :is(td, th)")].filter((cell) => {
    const box = cell.getBoundingClientRect(), frame = cell.closest("section").getBoundingClientRect();
    const scroller = cell.closest(".scroll");
    const isScrolled = scroller && scroller.scrollWidth > scroller.clientWidth;
    const overflows = box.right > frame.right + 1 || cell.scrollWidth > cell.clientWidth + 1;
    return box.width && (overflows || isScrolled);
}).map((cell) => cell.textContent)"""


def test_no_digit_of_a_wide_matrix_is_cut_off_on_any_screen(visit):
    page = visit(wide_matrix())
    for width in (1440, 1000, 700, 390, 320):
        resize(page, {"width": width, "height": 800})
        assert page.evaluate(CUT_OFF) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") == width
        counts = [text for text in texts(page, "#confusion td:visible") if text not in ("", "0")]
        assert sorted(counts) == ["274"] * 12 + ["3"] * 12
