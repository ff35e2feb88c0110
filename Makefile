PYTHON ?= python3
DATA ?= data

BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SCORERS := $(BIN:.venv/%=.venv-scorers/%)
LOCK := constraints.lock
# The lock only constrains versions, so a dependency that it does not list yet still installs.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint $(LOCK)
# pip leaves an editable package uncompiled, which doubles start-up where bytecode is not cached.
COMPILE := $(BIN)/python -m compileall -q src
DEMO := build/demo

# The development tools are compiled as they are first imported, and most of their files never are.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint benchmark lock

demo: .venv/base-installed
	@rm -rf $(DEMO) && mkdir -p $(DEMO)
	$(BIN)/dragoman translate examples/help-page.txt --to de \
		--output $(DEMO)/help-page.de.txt --report $(DEMO)/report.jsonl
	@echo && cat $(DEMO)/help-page.de.txt && echo
	$(BIN)/dragoman explain --report $(DEMO)/report.jsonl
	$(BIN)/dragoman explain "If the boots pinch, just pop them back in the box." \
		--from en --to de --plot $(DEMO)/drift.png

test: export DRAGOMAN_SCORER_PYTHON := $(CURDIR)/$(SCORERS)/python
test: lint .venv-scorers/installed
	$(BIN)/pytest --numprocesses auto $(ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# For example: make benchmark DATA=path/to/data ARGS="--only fast,greedy --lines 100"
benchmark: .venv/base-installed
	$(BIN)/python -m benchmarks.speed "$(DATA)" $(ARGS)

lock: | .venv/pyvenv.cfg
	$(BIN)/python scripts/write_lock.py $(LOCK)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml $(LOCK) | .venv/pyvenv.cfg
	$(INSTALL) --editable .
	$(COMPILE)
	@touch $@

.venv/dev-installed: .venv/base-installed
	$(INSTALL) --no-compile --editable ".[dev]"
	@touch $@

.venv-scorers/installed: src/dragoman/judge/outside/requirements.txt
	$(PYTHON) -m venv .venv-scorers
	$(SCORERS)/python -m pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	@touch $@
