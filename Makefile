PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint

demo: .venv/demo.installed
	$(BIN)/sentjax demo

test: .venv/test.installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

lint: .venv/test.installed .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/%.installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
