"""The report in the hand: on a phone, in the dark, and under its buttons and its search."""

import re
from dataclasses import replace

import pytest

import sqltree
from sqltree import Tree
from sqltree.model import Candidate, Column
from sqltree.present import rules_text, to_text
from tests.models import build, leaf, random_model, split
from tests.present.samples import CITY, churn, churn_tree, hostile, small
from tests.present.test_report import report, rows, texts, with_tree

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
    page.set_viewport_size(PHONE)
    widths = page.eval_on_selector_all(".rules tbody th", "(all) => all.map((cell) => cell.offsetWidth)")
    assert len(widths) > 6 and min(widths) > 320
    heights = page.eval_on_selector_all(
        ".chart text", "(all) => all.map((text) => text.getBoundingClientRect().height)"
    )
    assert min(heights) >= 11
    page.click(".sort:text-is('Rows')")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("model", [hostile(), long_names()])
def test_no_text_widens_a_phones_page(visit, model):
    page = visit(report(model, title="a_long_title_" * 8))
    page.set_viewport_size(PHONE)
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
    page.set_viewport_size(screen)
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
        return document.getElementById("node-name").textContent.match(/\\d+/g)?.join();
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
    page.click("#chief button")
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
