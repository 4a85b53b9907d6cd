"""A file that sqltree makes opens in earlier DuckDB clients, which `make old-clients` installs."""

import json
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from sqltree import store
from tests import models, walker
from tests.reference import absent

CLIENT = """
import json, sys
sys.path.insert(0, sys.argv[1])
import duckdb
con = duckdb.connect(sys.argv[2], read_only=True)
print(json.dumps([duckdb.__version__, [con.execute(sql).fetchall() for sql in sys.argv[3:]]]))
"""
SAVED = {
    "cart": models.random_model(1),
    "blended": models.random_model(2, fractional=True, multiway=True),
    "regression": models.random_model(3, n_classes=0),
    "large": models.random_model(5, n_nodes=200, n_classes=5, fractional=True),
    "grouped": models.random_model(4, grouped=True, n_nodes=12),
}


@pytest.mark.parametrize("version", ["1.4", "1.5"])
def test_tables_comments_and_macros_work(version, tmp_path):
    client = Path(sys.prefix) / "old-clients" / version
    if not client.is_dir():
        absent(f"The DuckDB {version} client is not installed: run `make old-clients`")
    path = tmp_path / "models.duckdb"
    for name, model in SAVED.items():
        store.save(path, name, model)
    columns = models.columns_of(SAVED["grouped"])
    rows = models.random_rows(columns, n=60)
    with duckdb.connect(path) as con:
        models.load(con, "new_rows", columns, rows)

    queries = [
        "SELECT count(*) FROM sqltree_nodes WHERE model = 'cart'",
        "SELECT comment FROM duckdb_tables() WHERE table_name = 'sqltree_nodes'",
        *(f"SELECT sqltree_predict_{name}(new_rows) FROM new_rows" for name in SAVED),
    ]
    printed = subprocess.check_output([sys.executable, "-c", CLIENT, client, path, *queries])
    found, (count, comment, *predictions) = json.loads(printed)

    assert found.startswith(f"{version}.")
    assert count == [[len(SAVED["cart"].trees[0].nodes)]]
    assert comment == [["A row for each node"]]
    for model, scored in zip(SAVED.values(), predictions, strict=True):
        assert [value for (value,) in scored] == [walker.predict(model, row) for row in rows]
