PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
TESTS ?= not large

.PHONY: report test test-quick test-large test-newest lint bench sample install-check

report: $(VENV)/installed-base
	$(BIN)/report build --players 1..5

test: $(VENV)/installed-test
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "$(TESTS)" $(PYTEST_FLAGS)

test-quick:
	$(MAKE) test TESTS='not slow and not large'

test-large:
	$(MAKE) test TESTS=large

# As in `make test-newest PYTHON=python3.14`. Each Python gets an environment of its own.
test-newest:
	version=$$($(PYTHON) -c 'import platform; print(platform.python_version())') && \
	$(MAKE) test VENV=.venv-$$version TESTS= PYTEST_FLAGS=--ignore=tests/reports/typesetting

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
	$(BIN)/python -m tests.limits

install-check: $(VENV)/installed-lint
	PYTHON=$(PYTHON) bash .ci/install-check $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".$(if $(filter base,$*),,[$*])"
	touch $@
