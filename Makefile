# Each target builds the environment that it needs in .venv. Choose the interpreter with PYTHON=python3.12.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint clean

demo: .venv/core
	$(BIN)/whilom demo

test: lint
	$(BIN)/pytest -m "not full"

# Also needs Chromium and PostgreSQL's server programs; .ci/run shows how to install them.
test-all: .venv/dev
	$(BIN)/pytest -m full

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# With every extra, because mypy checks the adapters against the real frameworks.
.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[all,dev]"
	touch $@ .venv/core
