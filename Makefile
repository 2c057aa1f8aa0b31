PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
DEV_READY := .venv/.dev-ready

.PHONY: demo test lint schemas

demo: $(READY)
	$(BIN)/referee demo

# Many tests wait on a bot that hangs, so there are more workers than two cores would suggest.
test: $(DEV_READY)
	$(BIN)/pytest -n 4 --dist worksteal

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: $(DEV_READY)
	$(BIN)/python -m referee.schemas protocol

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(READY): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(DEV_READY): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ $(READY)
