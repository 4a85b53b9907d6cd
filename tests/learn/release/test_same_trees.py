"""Where the user chose how to prune, the tree is the one that the first release gave."""

import json

import pytest

from tests.learn.release.cases import CASES, TREES, outline

RECORDED = json.loads(TREES.read_text("utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_the_tree_is_the_releases(name):
    found, expected = outline(name), RECORDED[name]
    assert len(expected) > 2
    assert [node[0] for node in found] == [node[0] for node in expected]
    assert [node[1:] for node in found] == [pytest.approx(node[1:], rel=1e-8) for node in expected]
