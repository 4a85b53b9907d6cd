"""A mistake gets a short message and exit status 2, and changes no file."""

from pathlib import Path

import pytest

from tests.cli.running import refusal

TRAIN = "train penguins.csv --target species"


def files():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trian", "'train'"),
        ("train penguins.csv", "--target"),
        ("train --target species", "Name a file, or give --table or --query"),
        ("train pengins.csv --target species", "Did you mean 'penguins.csv'"),
        ("train penguins.csv --target speces --db new.duckdb", "Did you mean 'species'"),
        ("train --table birds --target species", "birds"),
        ("train --query 'SELEC 1' --target species", "one SELECT statement"),
        ("train --table t --delimiter ';' --target y", "--delimiter is for CSV files"),
        ("train --table t --source-db no.duckdb --target y", "no database file"),
        (f"{TRAIN} --table birds", "DATA and --table cannot be given together"),
        (f"{TRAIN} --features iland", "Did you mean 'island'"),
        (f"{TRAIN} --max-dept 2", "--max-depth"),
        (f"{TRAIN} --max-depth deep", "--max-depth"),
        (f"{TRAIN} --max-depth -1", "at least 0"),
        (f"{TRAIN} --algorithm c4.5", "Did you mean 'c45'"),
        (f"{TRAIN} --algorithm c45 --criterion gini", "chooses by gain ratio"),
        (f"{TRAIN} --class-weight Adelie", "yes=5,no=1"),
        (f"{TRAIN} --class-weight Adelei=2", "Did you mean 'Adelie'"),
        (f"{TRAIN} --validation 30", "between 0 and 1"),
        (f"{TRAIN} --validation 0.3 --validation-table t", "cannot be given together"),
        (f"{TRAIN} --memory-limit lots", "such as '500MB'"),
        (f"{TRAIN} --threads 0", "at least 1"),
        (f"{TRAIN} --encoding klingon", "Python codec"),
        ("cv penguins.csv --target species --folds 1", "from 2 to"),
        ("cv penguins.csv --target species --folds fould", "Did you mean 'fold'"),
        ("show brids", "Did you mean 'birds'"),
        ("show birds --db no.duckdb", "no database file"),
        ("show birds --format jsn", "Did you mean 'json'"),
        ("show birds --format rules --max-nodes 3", "are for --format text"),
        ("sql birds --dialect postgre", "Did you mean 'postgres'"),
        ("sql birds --output probability", "--label"),
        ("sql birds --output probability --label Gento", "Did you mean 'Gentoo'"),
        ("predict birds", "no data to read"),
        ("predict birds other.csv -o out.csv", "flipper_length_mm"),
        ("predict birds penguins.csv -o other.csv", "already exists"),
        ("predict birds penguins.csv -o penguins.csv --replace", "also an input"),
        ("predict birds penguins.csv -o models.duckdb --replace", ".parquet"),
        ("predict birds penguins.csv -o no/out.csv", "no folder"),
        ("predict birds penguins.csv -o out.csv --output-table t", "cannot be given together"),
        ("predict birds penguins.csv --output-table sqltree_nodes --replace", "kept for models"),
        ("evaluate birds other.csv", "flipper_length_mm"),
        ("drift birds other.csv", "flipper_length_mm"),
        ("report birds", "--output"),
        ("report birds -o penguins.csv", ".html"),
        ("list --db penguins.csv", "not a DuckDB database"),
        ("drop bird", "Did you mean 'birds'"),
    ],
)
def test_a_mistake(run, line, message):
    Path("other.csv").write_text("a,b\n1,2\n")
    before = files()
    assert message in refusal(run(line))
    assert files() == before


def test_a_message_cannot_steer_the_terminal(run):
    Path("odd.csv").write_text("a\x1b[2Jb,y\n1,u\n2,v\n")
    outcome = run("train odd.csv --target y --prune none")
    assert "a\\x1b[2Jb: numeric" in outcome.err
    assert "\x1b" not in outcome.out + outcome.err
