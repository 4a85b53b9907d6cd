# Each target sets up what it needs in a virtual environment. Python 3.11 or later is all that it takes.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# tests/conftest.py makes the groups and orders them.
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

.PHONY: demo quick test lint bench old-clients dbt clean

demo: $(VENV)/.has-core
	$(BIN)/python examples/demo.py

quick: $(VENV)/.has-dev
	$(PYTEST) @tests/quick.txt $(ARGS)

test: $(VENV)/.has-dev
	$(PYTEST) $(ARGS)

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ARGS)

# Earlier DuckDB clients, in which tests open a saved model.
old-clients: $(VENV)/old-clients/1.4 $(VENV)/old-clients/1.5

# dbt, with which tests build exported models. It pins many packages, so it has an environment of its own.
dbt: $(VENV)/dbt/bin/dbt

clean:
	rm -rf $(VENV) build dist demo benchmarks/data .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sqltree needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

# .has-core stands for sqltree alone, and any other .has-NAME for sqltree with the extra NAME.
$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(if $(filter core,$*),,[$*])'
	@touch $@

$(VENV)/old-clients/%: | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-warn-conflicts --target $@ 'duckdb==$*.*'

# From 1.12, installing dbt-core downloads a parser from outside the package index.
$(VENV)/dbt/bin/dbt: | $(BIN)/pip
	$(BIN)/python -m venv $(VENV)/dbt
	$(VENV)/dbt/bin/python -m pip install --quiet --disable-pip-version-check 'dbt-core<1.12' dbt-duckdb dbt-postgres
