PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
AXE := .venv/node_modules/axe-core/axe.min.js

.PHONY: site serve test lint golden bench pins

site: $(INSTALLED)
	$(BIN)/pullbook build

serve: $(INSTALLED)
	$(BIN)/pullbook serve

# Whole files are handed out in order, so a process builds a shared site only once.
test: $(INSTALLED) $(AXE)
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrites the expected Markdown in tests/golden, and the reference pages in docs/.
golden: $(INSTALLED)
	UPDATE_GOLDEN=1 $(BIN)/pytest -q tests/test_golden.py tests/test_reference.py

# BENCH takes parts and options, as in BENCH="builds --clones clones.yml". See docs/performance.md.
bench: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint requirements.txt --no-build-isolation --editable '.[bench]'
	$(BIN)/python -m tests.benchmark $(BENCH)

# Pins the newest versions that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear .cache/pins
	.cache/pins/bin/pip install --quiet --editable '.[dev]'
	.cache/pins/bin/pip freeze --exclude-editable > requirements.txt

$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Pullbook needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	@touch $@

# Without npm the accessibility tests skip, and say so.
$(AXE): | $(INSTALLED)
	@if command -v npm >/dev/null; then npm install --silent --prefix .venv --no-save --no-package-lock axe-core@4.14.1 || true; fi
