PYTHON ?= python3
BIN := .venv/bin
SAMPLE := corpora_samples/patent

.PHONY: demo test lint benchmark

demo: .venv/.runtime
	@$(BIN)/annonorm impact $(SAMPLE)/reference $(SAMPLE)/tagger $(SAMPLE)/patterns

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto
	$(BIN)/pytest --numprocesses auto --small-thresholds

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

benchmark: .venv/.benchmark
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.runtime: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.dev .venv/.benchmark: .venv/.%: .venv/.runtime
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
