PYTHON ?= python3
CACHE ?= .cache
NODE_VERSION := 22.22.3
POSTGRES_VERSION := 17.10
POWERSHELL_VERSION := 7.6.6
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: setup demo docs lint test test-all test-real downloads constraints

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: setup
	@$(BIN)/python examples/demo.py

docs: setup
	$(BIN)/python -m docs.generate

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: setup
	@$(BIN)/python -m compileall -q src
	$(BIN)/pytest -q -n auto -m 'not real'

test-all: test test-real

test-real: setup downloads
	$(BIN)/python -m tests.support.isolation $(BIN)/pytest -q -m real

PYTHON_SETS := $(patsubst tests/real/requirements-%.txt,$(CACHE)/venv-%/.installed,$(wildcard tests/real/requirements-*.txt))

downloads: $(CACHE)/npm/.installed $(CACHE)/postgres/bin/postgres $(CACHE)/powershell/bin/pwsh $(PYTHON_SETS)

# Wheels only, so that no downloaded code runs outside the namespace.
$(CACHE)/venv-%/.installed: tests/real/requirements-%.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet --only-binary :all: --requirement $<
	@touch $@

# Node comes from conda-forge, unless the one on PATH is already of the pinned major version.
$(CACHE)/node/bin/node:
	@if node --version 2>/dev/null | grep -q '^v$(firstword $(subst ., ,$(NODE_VERSION)))\.'; then \
		mkdir -p $(@D) && ln -s "$$(command -v node)" "$$(command -v npm)" $(@D); \
	else \
		micromamba create --quiet --yes --prefix $(abspath $(CACHE))/node --channel conda-forge nodejs=$(NODE_VERSION); \
	fi

# Without micromamba, the system's PostgreSQL serves.
$(CACHE)/postgres/bin/postgres:
	@if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(abspath $(CACHE))/postgres --channel conda-forge postgresql=$(POSTGRES_VERSION); \
	else \
		server=$$(ls /usr/lib/postgresql/*/bin/postgres 2>/dev/null | tail -1); \
		[ -n "$$server" ] || { echo "Install micromamba, or Debian's postgresql package" >&2; exit 1; }; \
		mkdir -p $(CACHE)/postgres && ln -s "$$(dirname "$$server")" $(@D); \
	fi

# It runs the hook lines that are written for Windows. Without micromamba, the system's serves.
$(CACHE)/powershell/bin/pwsh:
	@if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(abspath $(CACHE))/powershell --channel conda-forge powershell=$(POWERSHELL_VERSION); \
	else \
		command -v pwsh >/dev/null || { echo "Install micromamba, or PowerShell 7" >&2; exit 1; }; \
		mkdir -p $(@D) && ln -s "$$(command -v pwsh)" $@; \
	fi

$(CACHE)/npm/.installed: tests/real/package.json | $(CACHE)/node/bin/node
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && PATH="$(abspath $(CACHE))/node/bin:$$PATH" npm install --ignore-scripts --no-audit --no-fund
	@touch $@

constraints:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		--output-file constraints.txt pyproject.toml
