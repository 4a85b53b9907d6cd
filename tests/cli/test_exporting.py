"""`sqltree sql` in its styles, and where `sqltree dbt` puts its files."""

import errno
from pathlib import Path

import jinja2
import pandas as pd
import pytest

import sqltree
from tests.cli.running import files, refusal, success
from tests.models import build, leaf, split
from tests.project.pages import PAGES, blocks, page

WRITTEN = [
    "macros/sqltree_birds.sql",
    "models/birds.sql",
    "models/birds.yml",
    "tests/birds_matches_sqltree.sql",
]


def test_plain_sql_is_what_a_person_would_write(run):
    printed = success(run("sql birds --style plain"))
    assert "  WHEN bill_length_mm > 43.35 THEN 'Chinstrap'  -- 63 rows, 92.1% Chinstrap\n" in printed
    assert printed in blocks(PAGES[0].read_text("utf-8"), "sql")
    assert printed in blocks(page("export.md"), "sql")


def test_a_leafs_comment_gives_the_real_rate_of_the_class_of_interest():
    rows = pd.DataFrame({"x": [0] * 8 + [1] * 4, "y": ["no"] * 7 + ["yes"] * 4 + ["no"]})
    tree = sqltree.train(rows, "y", class_weight="balanced", prune="none")
    assert "'no'  -- 8 rows, 12.5% yes" in tree.to_sql(style="plain")
    assert "-- 4 rows, 25.0% no" in tree.to_sql(output="probability", label="no", style="plain")
    assert "-- 7 rows, mean 0.5" in sqltree.Tree(
        build(split(0, 1.0, leaf(7, 0.5), leaf(1, 9)), classes=())
    ).to_sql(style="plain")


def test_plain_sql_blends_only_the_rows_that_lack_a_value():
    tree = sqltree.Tree(build(split(0, 0.5, leaf(2, 0), leaf(0, 1), missing=0), fractional=True))
    unblended = tree.to_sql(style="plain", blend=False)
    assert unblended.count("CASE") == 1
    assert tree.to_sql(style="plain").startswith(f"CASE WHEN x IS NOT NULL THEN\n{unblended}\nELSE")


def test_a_template_as_the_table(run):
    assert success(run('''sql birds --table "{{ ref('x') }}"''')).endswith("\nFROM {{ ref('x') }}\n")
    tree = sqltree.Tree(build(split(0, 0.5, leaf(1, 0), leaf(0, 1)), classes=("{{ a }}{\r", "{% b {# c")))
    rendered = jinja2.Template(tree.to_sql(table="{{ name }}")).render(name='"t"')
    assert rendered == tree.to_sql(table="t")


def test_dbt_writes_a_project_s_folders_and_overwrites_only_when_told(run):
    assert success(run("dbt birds --ref penguins -o shop")).split() == [f"shop/{each}" for each in WRITTEN]
    model = Path("shop/models/birds.sql")
    assert model.read_text().endswith("\nFROM {{ ref('penguins') }}\n")
    model.write_text("mine")
    assert "--replace" in refusal(run("dbt birds --ref penguins -o shop"))
    assert model.read_text() == "mine"
    success(run("dbt birds --source zoo.birds -o shop --replace --style plain"))
    assert "{{ source('zoo', 'birds') }}" in Path("shop/models/birds_scored.sql").read_text()
    assert "flipper_length_mm > 206.5 " in Path("shop", WRITTEN[0]).read_text()


def test_dbt_follows_the_paths_of_an_existing_project(run, tmp_path):
    Path("dbt_project.yml").write_text(
        "name: shop\nmodel-paths: ['sql', \"more\"]\nmacro-paths:\n- lib # ours\n"
    )
    success(run("dbt birds --ref penguins -o more/scores"))
    assert [each for each in files(tmp_path) if "birds" in each] == [
        "lib/sqltree_birds.sql",
        "more/scores/birds.sql",
        "more/scores/birds.yml",
        "tests/birds_matches_sqltree.sql",
    ]
    assert "dbt would not look in elsewhere" in refusal(run("dbt birds --ref penguins -o elsewhere"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sql birds --style plane", "'plain'"),
        ("dbt birds -o out", "--ref"),
        ("dbt birds -o out --ref a --source b.c", "--source"),
        ('dbt birds -o out --ref "a\') }}"', "--ref must be"),
        ("dbt birds -o out --source birds", "--source must be"),
        ("dbt birds -o out --ref a --dialect oracle", "'oracle'"),
        ("dbt birds -o out --ref a --reasons 0", "--reasons must be"),
        ("dbt birds -o out --ref a --interval", "regression"),
        ("dbt birds -o penguins.csv --ref a", "Cannot write in penguins.csv"),
        ("dbt bird -o out --ref a", "'birds'"),
    ],
)
def test_mistakes_leave_nothing(run, tmp_path, line, message):
    before = files(tmp_path)
    assert message in refusal(run(line))
    assert files(tmp_path) == before


def test_a_full_disk_at_the_last_file_leaves_nothing(run, tmp_path, monkeypatch):
    write_text, before = Path.write_text, files(tmp_path)

    def until_full(path, text, *arguments, **options):
        if "sqltree_probes" in text:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_text(path, text, *arguments, **options)

    monkeypatch.setattr(Path, "write_text", until_full)
    assert "No space left" in refusal(run("dbt birds --ref penguins -o new/shop"))
    assert files(tmp_path) == before
