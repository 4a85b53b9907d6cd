"""The `sqltree` command: arguments in, text out, over the public API.

Commands import DuckDB and pandas only when they run, so that `--help` and a mistyped option answer at once.
"""

import io
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

import sqltree
from sqltree.cli import catalog, deciding, explaining, exporting, importing, scoring, training, upkeep
from sqltree.cli.commands import Command, Group, as_command

app = typer.Typer(cls=Group, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_COMMANDS: dict[str, Callable[..., None]] = {
    "train": training.train,
    "import": importing.import_model,
    "show": catalog.show,
    "predict": scoring.predict,
    "sql": exporting.sql,
    "dbt": exporting.dbt,
    "evaluate": scoring.evaluate,
    "evaluate-by": explaining.evaluate_by,
    "effects": explaining.effects,
    "gains": deciding.gains,
    "decide": deciding.decide,
    "cv": training.cv,
    "drift": upkeep.drift,
    "feature-drift": upkeep.feature_drift,
    "reference": upkeep.reference,
    "compare": upkeep.compare,
    "refit": upkeep.refit,
    "report": scoring.report,
    "list": catalog.list_models,
    "drop": catalog.drop,
}
for _name, _function in _COMMANDS.items():
    app.command(_name, cls=Command)(as_command(_function))


def _print_version(requested: bool) -> None:
    if requested:
        print(f"sqltree {sqltree.__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _sqltree(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Decision trees learnt inside the database and scored with plain SQL."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `kill` cleans up as Ctrl-C does.
    app(prog_name="sqltree")
