import html
import itertools
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from sqltree.errors import SqlTreeError
from sqltree.model.rules import plain
from sqltree.present import notebook_svg, to_dot, to_mermaid, to_svg
from sqltree.present.layout import condition_lines, phrases, wrapped
from sqltree.present.outline import abridged, outline
from tests.models import build, chain, every_kind, leaf, random_model, split
from tests.present.samples import LABELS, hostile, many_categories, small
from tests.reference import absent

SVG = "{http://www.w3.org/2000/svg}"


def cards(svg):
    """Each node's box as (x, y, width, height), with its lines of text."""
    groups = ElementTree.fromstring(svg).findall(f"{SVG}g/{SVG}g")
    boxes = [[float(g.find(f"{SVG}rect").get(key)) for key in ("x", "y", "width", "height")] for g in groups]
    return list(zip(boxes, ([text.text for text in g.iter(f"{SVG}text")] for g in groups), strict=True))


def graphviz(dot):
    """The lines of each node and of each edge, as Graphviz itself draws them."""
    if not shutil.which("dot"):
        absent("Graphviz is not installed")
    done = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert done.stderr == b""
    groups = list(ElementTree.fromstring(done.stdout).iter(f"{SVG}g"))
    return [
        [
            [t.text.replace("\xa0", " ") for t in g.iter(f"{SVG}text")]
            for g in groups
            if g.get("class") == kind
        ]
        for kind in ("node", "edge")
    ]


def test_svg_shows_conditions_predictions_and_sizes():
    assert [lines for _, lines in cards(to_svg(small()))] == [
        ["all rows", "20 rows", "45% b"],
        ["x <= 3.5", "a", "6 rows", "0% b, lift 0", "0% of all b"],
        ["x > 3.5", "14 rows", "64.3% b, lift 1.43", "100% of all b"],
        ["city in ('Bath, UK', ", "'青绿')", "b", "10 rows", "90% b, lift 2", "100% of all b"],
        ["city = 'Oslo' ", "or missing", "a", "4 rows", "0% b, lift 0", "0% of all b"],
    ]


def test_svg_edges_are_as_wide_as_their_weight():
    paths = ElementTree.fromstring(to_svg(small())).iter(f"{SVG}path")
    widths = [float(path.get("stroke-width")) for path in paths]
    assert [width / widths[0] * 6 for width in widths] == pytest.approx([6, 14, 10, 4])


@pytest.mark.parametrize("model", [*every_kind(), *every_kind(n_nodes=7), build(leaf(1, 0)), hostile()])
def test_svg_draws_every_node_inside_the_picture_and_apart(model):
    svg = to_svg(model)
    boxes = [box for box, _ in cards(svg)]
    assert len(boxes) == sum(len(tree.nodes) for tree in model.trees) + bool(model.by)
    root = ElementTree.fromstring(svg)
    left, top = map(float, re.findall(r"[\d.]+", root.find(f"{SVG}g").get("transform")))
    for x, y, width, height in boxes:
        assert 0 <= left + x <= float(root.get("width")) - width
        assert 0 <= top + y <= float(root.get("height")) - height
    for (x, y, width, height), (u, v, across, down) in itertools.combinations(boxes, 2):
        assert x + width < u or u + across < x or y + height < v or v + down < y


def test_hostile_text_is_text_in_svg():
    svg = to_svg(hostile())
    tags = {element.tag.removeprefix(SVG) for element in ElementTree.fromstring(svg).iter()}
    assert tags == {"svg", "title", "rect", "text", "g", "path"}
    for label, (_, lines) in zip(LABELS, cards(svg)[1:], strict=True):
        assert "".join(lines[:-1]).endswith(plain(label))


def test_graphviz_draws_the_dot():
    nodes, edges = graphviz(to_dot(small()))
    assert [lines[0] for lines in nodes] == ["x", "a", "city", "b", "a"]
    assert [lines[0].strip() for lines in edges] == [
        "<= 3.5",
        "> 3.5",
        "in ('Bath, UK', '青绿')",
        "= 'Oslo' or missing",
    ]


def test_hostile_text_is_text_in_graphviz():
    nodes, edges = graphviz(to_dot(hostile()))
    assert ["".join(lines[:-1]) for lines in nodes[1:]] == [*map(plain, LABELS)]
    assert len({"".join(lines) for lines in edges}) == len(LABELS)


def test_mermaid_flowchart():
    assert to_mermaid(small()).splitlines()[:4] == [
        "flowchart TD",
        '  n0["x<br>20 rows<br>45% b"]',
        '  n0 -->|"#60;= 3.5"| n1("a<br>6 rows<br>0% b, lift 0<br>0% of all b")',
        '  n0 -->|"#62; 3.5"| n2["city<br>14 rows<br>64.3% b, lift 1.43<br>100% of all b"]',
    ]


def test_hostile_text_is_entities_in_mermaid():
    labels = re.findall(r'^  n0 -->\|"[^"]*"\| n\d+\("([^"]*)<br>1 row', to_mermaid(hostile()), re.MULTILINE)
    assert {"'two#92;#8288;nlines'", "#36;#8288;#36;x#36;#8288;#36;", "fa#58;#8288;fa-car"} < set(labels)
    labels = [label.replace("#8288;", "") for label in labels]
    labels = [label.replace("<br>", "").replace("#nbsp;", "#32;") for label in labels]
    assert not any(
        re.search(r"[<>&`*${}\[\]|\\:#]|%%|direction ", re.sub(r"#\d+;", "?", each)) for each in labels
    )
    assert [html.unescape(re.sub(r"#(\d+);", r"&#\1;", label)) for label in labels] == [*map(plain, LABELS)]


def test_mermaid_keeps_within_its_default_limits():
    model = random_model(1, n_nodes=2000)
    text = to_mermaid(model)
    assert 100 < text.count("-->") < 500
    assert len(text) < 50_000
    assert "more nodes" in text
    assert to_mermaid(model, max_nodes=5000).count("-->") == len(model.trees[0].nodes) - 1


def test_an_abridged_tree_keeps_the_heaviest_splits_and_counts_the_rest():
    light, heavy = split(0, -1.0, leaf(1, 0), leaf(0, 1)), split(0, 1.0, leaf(9, 0), leaf(0, 9))
    items = outline(build(split(0, 0.0, light, heavy)))
    assert [(item.node.id, item.hidden) for item in abridged(items, 6, None)] == [
        (0, 0),
        (1, 2),
        (2, 0),
        (5, 0),
        (6, 0),
    ]
    assert [(item.node.id, item.hidden) for item in abridged(items, None, 0)] == [(0, 6)]


@pytest.mark.parametrize("draw", [to_svg, to_dot, to_mermaid])
@pytest.mark.parametrize("limit", [{"max_nodes": 0}, {"max_depth": -1}, {"max_nodes": 2.5}])
def test_a_bad_limit_is_refused_by_name(draw, limit):
    with pytest.raises(SqlTreeError, match=next(iter(limit))):
        draw(small(), **limit)


def test_a_deep_chain_is_drawn_to_a_stated_depth_or_whole():
    model = chain(2000)
    assert "81 of 4,001 nodes shown" in to_svg(model)
    assert "3,920 more nodes" in to_mermaid(model)
    assert len(cards(to_svg(chain(1100), max_nodes=3000, max_depth=1100))) == 2201
    assert to_dot(model).count("->") == 4000


def test_fifty_thousand_categories_are_drawn_small():
    subset = many_categories(multiway=False)
    assert "24,992 more" in "".join(cards(to_svg(subset))[1][1])
    assert "24,992 more" in " ".join("".join(graphviz(to_dot(subset))[1][0]).split())
    drawn = cards(to_svg(many_categories(multiway=True)))
    assert (len(drawn), drawn[0][1][-1]) == (31, "+ 49,970 more nodes")


def test_a_notebook_gets_a_small_drawing():
    assert notebook_svg(small()) == to_svg(small())
    assert 20 < len(cards(notebook_svg(random_model(1, n_nodes=2000)))) <= 45


def test_long_text_keeps_both_its_ends():
    first, second = (wrapped("https://example.org/" + "path/" * 100 + end) for end in "12")
    assert len(first) == 5
    assert first[0].startswith("https://")
    assert first != second


def test_a_condition_breaks_between_its_phrases():
    assert condition_lines("flipper_length_mm <= 206.5 or missing", narrow=True) == [
        "flipper_length_mm ",
        "<= 206.5 or missing",
    ]
    for label in LABELS:
        assert "".join(phrases(text := f"{label} in ({label!r}, … 3 more) or missing")) == text


def test_a_tall_drawing_starts_with_its_root():
    (x, y, _, height), _ = cards(to_svg(random_model(1, n_nodes=400)))[0]
    assert x == 0
    assert y < height
