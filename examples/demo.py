"""Trains on penguins, and shows the tree, its SQL, its accuracy on held-out rows and its stored nodes."""

from pathlib import Path

import duckdb
import pandas as pd
from rich.console import Console

import sqltree

console = Console(highlight=False)
penguins = pd.read_csv(Path(__file__).parent / "data" / "penguins.csv")
held_out = penguins["fold"] >= 7

console.rule(f"A tree from {sum(~held_out)} penguins")
tree = sqltree.train(penguins[~held_out], target="species", exclude=["fold"])
console.print(tree, soft_wrap=True)

console.rule("The same tree in SQL")
print(tree.to_sql(style="plain"))

console.rule(f"On {sum(held_out)} penguins that it has not seen")
print(tree.evaluate(penguins[held_out]))

console.rule("The tree as rows, in demo/models.duckdb")
Path("demo").mkdir(exist_ok=True)
tree.save("demo/models.duckdb", "penguins", replace=True)
query = """SELECT node_id, parent_id, condition, weight, prediction
FROM sqltree_nodes WHERE model = 'penguins' ORDER BY node_id"""
print(query)
with duckdb.connect("demo/models.duckdb", read_only=True) as con:
    print(con.sql(query))
