"""The commands that write a model as SQL."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import typer

import sqltree
from sqltree.cli.explaining import Attribution
from sqltree.cli.options import DEFAULT_DB, Columns, Db, Name, items, option, renames
from sqltree.errors import SqlTreeError


@dataclass
class Spelling:
    """How the SQL is written."""

    dialect: Annotated[
        str,
        typer.Option(
            "--dialect",
            metavar="ENGINE",
            help="duckdb, sqlite, postgres, mysql, clickhouse, spark, bigquery, snowflake or tsql.",
        ),
    ] = "duckdb"
    style: Annotated[
        str,
        typer.Option(
            "--style", metavar="STYLE", help="exact, or plain: bare constants, few guards, and comments."
        ),
    ] = "exact"
    blend: Annotated[
        bool, typer.Option(help="Blend a fractional tree's branches for a missing value, as predict does.")
    ] = True
    columns: Columns = None
    case_sensitive: Annotated[
        bool | None,
        typer.Option(
            help="Names were created in quotes. By default not in Snowflake.",
            show_default=False,
            rich_help_panel="Names",
        ),
    ] = None

    def options(self) -> dict[str, Any]:
        return asdict(self) | {"columns": renames(self.columns)}


def sql(
    name: Name,
    spelling: Spelling,
    attribution: Attribution,
    table: Annotated[
        str | None, option(None, "NAME", "Print a whole SELECT from this table, or from {{ ref('NAME') }}.")
    ] = None,
    output: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT",
            show_default=False,
            help="prediction (the default), node, probability (of --label), score, contributions, "
            "reasons, q05, q50, q95 or std; or a list of several.",
        ),
    ] = None,
    label: Annotated[str | None, option(None, "CLASS", "The class, with --output probability.")] = None,
    top: Annotated[int | None, option(None, "N", "How many, with --output reasons; default: 3.")] = None,
    into: Annotated[
        str | None,
        option(None, "NAME", "Print statements that score --table into this new table, for a long ensemble."),
    ] = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Print a model as one SQL expression, or as a whole SELECT."""
    model = sqltree.load(db, name)
    outputs = items(output) or ["prediction"]
    options: dict[str, Any] = spelling.options() | attribution.keywords() | {"label": label, "top": top}
    options["output"] = outputs[0] if len(outputs) == 1 else outputs
    if into is None:
        print(model.to_sql(table=table, **options))
        return
    if not isinstance(model, sqltree.Ensemble):
        raise SqlTreeError("--into divides an ensemble among statements. For one tree, leave it out.")
    if table is None:
        raise SqlTreeError("--into needs --table, the table to score.")
    if options.pop("style") != "exact":
        raise SqlTreeError("An ensemble's SQL has only --style exact.")
    del options["blend"]
    print(*(f"{each};" for each in model.to_statements(table=table, into=into, **options)), sep="\n\n")


def dbt(
    name: Name,
    output: Annotated[
        str, option(None, "DIR", "The dbt project, or a folder of its models.", "-o", "--output")
    ],
    spelling: Spelling,
    attribution: Attribution,
    ref: Annotated[str | None, option(None, "MODEL", "The dbt model or seed to score.", "--ref")] = None,
    source: Annotated[str | None, option(None, "NAME", "Or else the dbt source, as source.table.")] = None,
    macro: Annotated[bool, option(None, None, "Write only the macro, and no model.", "--macro")] = False,
    probabilities: Annotated[
        bool, option(None, None, "Add probability_<class> for every class.", "--probabilities")
    ] = False,
    node: Annotated[bool, option(None, None, "Add node_id, where the row stops.", "--node")] = False,
    interval: Annotated[
        bool, option(None, None, "For regression, add q05, q50, q95 and std.", "--interval")
    ] = False,
    reasons: Annotated[int | None, option(None, "N", "Add so many reason codes.")] = None,
    replace: Annotated[bool, option(None, None, "Overwrite existing files.", "--replace")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Write a model as a dbt model and macro, with column docs and a data test."""
    paths = sqltree.load(db, name).to_dbt(
        output,
        name,
        ref=ref,
        source=source,
        macro=macro,
        probabilities=probabilities,
        node=node,
        interval=interval,
        reasons=reasons,
        replace=replace,
        **spelling.options(),
        **attribution.keywords(),
    )
    print(*paths, sep="\n")
