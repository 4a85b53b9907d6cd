"""docs/first-split.sql is what the learner runs. `python -m tests.learn.test_rendered_sql` writes it anew."""

import re

import pandas as pd

import sqltree
from tests.reference import ROOT

PAGE = ROOT / "docs" / "first-split.sql"
HEAD = """\
-- The statement that finds the first split of five rows, as the learner renders it. Start reading here.
--
--     hours (x0)   1    2    3    4    5
--     passed (y)   no   no   yes  no   yes
--
-- `matrix` has those rows, each at node 0, with y as 0 or 1. `frontier` has that node's totals.
-- Above each step stands its template in sql_templates/, which says what comes in and what goes out.
"""


def rendered():
    frame = pd.DataFrame({"hours": [1, 2, 3, 4, 5], "passed": ["no", "no", "yes", "no", "yes"]})
    statements = []
    tree = sqltree.train(frame, "passed", prune="none", max_depth=1, trace=statements.append)
    assert tree.nodes["threshold"][0] == 2.5
    (search,) = (statement for statement in statements if "winners" in statement)
    search = re.sub(r"_sqltree_\w+_(rows|frontier)", lambda name: name[1].replace("rows", "matrix"), search)
    lines = (line.rstrip() for line in search.splitlines() if line.strip())
    return HEAD + "\n" + "\n".join(lines) + "\n"


def test_the_page_is_the_statement_that_runs():
    assert PAGE.read_text("utf-8") == rendered()


if __name__ == "__main__":
    PAGE.write_text(rendered(), "utf-8")
