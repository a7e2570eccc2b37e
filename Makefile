PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: start test lint demo book site kernel-test browser-test

start: .venv/.kit
	$(BIN)/ssakit start

test: .venv/.test
	$(BIN)/python -m pytest -n auto --nbval-lax tests notebooks

kernel-test: .venv/.test
	$(BIN)/python -m pytest -n auto --nbval-lax solutions

lint: .venv/.lint .venv/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/ssakit build --check

demo: .venv/.kit
	$(BIN)/ssakit demo build/demo --term

book: .venv/.book
	$(BIN)/python book/build.py build/book

site: .venv/.book
	$(BIN)/python book/build.py build/site --run

browser-test: site .venv/.test .venv/.browser
	SSAKIT_SITE=build/site $(BIN)/python -m pytest tests/browser

.venv/.kit: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("ssakit needs Python 3.11 or later: try make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	$(INSTALL) --only-binary llvmlite llvmlite || echo "No llvmlite here: chapter 13 can be read but not run."
	touch $@

.venv/.%: .venv/.kit
	$(INSTALL) --editable '.[$*]'
	touch $@
