PYTHON ?= python3
BIN := .venv/bin
PHOTOS ?= ../shared/photos
WORK ?= build/photos-archive

.PHONY: setup run test lint demo

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --editable ".[dev,cluster]"
	touch $@

run: setup
	$(BIN)/tdir serve --open $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
