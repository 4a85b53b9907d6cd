"""Finds the customers who will leave: segments, plain SQL, quality on unseen rows, and the stored rules."""

from pathlib import Path

import duckdb
from customers import customers
from rich.console import Console

import sqltree

console = Console(highlight=False)
past, unseen = customers(30_000, seed=1), customers(10_000, seed=2)

console.rule(f"Who leaves? A tree from {len(past):,} made-up customers")
tree = sqltree.train(past, target="churned", max_leaves=6, threshold=0.1)
console.print(tree, soft_wrap=True)

console.rule("The same tree in SQL")
print(tree.to_sql(style="plain"))

console.rule(f"On {len(unseen):,} customers that it has not seen")
flagged = tree.gains(unseen).query("threshold >= 0.1").iloc[-1]
print(f"It flags {flagged.row_share:.0%} of them, and finds {flagged.positive_share:.0%} of those who leave.")
print("Its probabilities, beside the rates that came true:")
calibration = tree.evaluate(unseen).calibration[["n_rows", "predicted", "observed"]]
print(calibration.to_string(index=False, float_format="{:.1%}".format), end="\n\n")
boosted = sqltree.train_boosted(past, target="churned")
for name, model in {"This tree": tree, "Boosted trees": boosted}.items():
    figures = model.evaluate(unseen)
    print(f"{name:<14} AUC {figures.auc:.3f}, log loss {figures.log_loss:.3f}")

console.rule("The tree as rows, in demo/models.duckdb")
Path("demo").mkdir(exist_ok=True)
tree.save("demo/models.duckdb", "churn", replace=True)
query = """SELECT rule, round(positive_lift, 1) AS lift
FROM sqltree_rules WHERE model = 'churn' AND prediction = 'yes' ORDER BY lift DESC"""
print(query)
with duckdb.connect("demo/models.duckdb", read_only=True) as con:
    print(con.sql(query))

tree.report("demo/churn.html", data=unseen, replace=True)
print("Open demo/churn.html for the report. docs/tutorial.md takes this job step by step.")
