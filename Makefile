PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: report test lint bench sample install-check

report: $(VENV)/installed-base
	$(BIN)/report build --players 1..5

test: $(VENV)/installed-test
	$(BIN)/pytest --numprocesses auto

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Storm has no wheel for some systems; its rows are then reported as not run.
bench: $(VENV)/installed-base
	-$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ROWS)

sample: $(VENV)/installed-base
	$(BIN)/report build --players 1..5 --format md --out docs/sample

install-check: $(VENV)/installed-lint
	PYTHON=$(PYTHON) bash .ci/install-check $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".$(if $(filter base,$*),,[$*])"
	touch $@
