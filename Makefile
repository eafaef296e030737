PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
NPM_BIN := .venv/node_modules/.bin
NPM_INSTALLED := .venv/.npm-installed
NPM_PACKAGES := @biomejs/biome@2.6.12 axe-core@4.14.1 typescript@7.1.2

.PHONY: site serve test lint golden bench pins

site: $(INSTALLED)
	$(BIN)/pullbook build

serve: $(INSTALLED)
	$(BIN)/pullbook serve

# Whole files are handed out in order, so a process builds a shared site only once.
# The source is compiled first, or under PYTHONDONTWRITEBYTECODE each command that a test starts would do it.
# Without npm's packages the accessibility tests skip, and say so.
test: $(INSTALLED)
	-@$(MAKE) --silent $(NPM_INSTALLED)
	$(BIN)/python -m compileall -q generator
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED) $(NPM_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(NPM_BIN)/biome lint --error-on-warnings
	$(NPM_BIN)/tsc

# Rewrites the expected Markdown in tests/golden, and the reference pages in docs/.
golden: $(INSTALLED)
	UPDATE_GOLDEN=1 $(BIN)/pytest -q tests/test_golden.py tests/test_reference.py

# BENCH takes parts and options, as in BENCH="builds --clones clones.yml". See docs/development/performance.md.
bench: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint requirements.txt --no-build-isolation --editable '.[bench]'
	$(BIN)/python -m tests.benchmark $(BENCH)

# Pins the newest versions that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear .cache/pins
	.cache/pins/bin/pip install --quiet --upgrade pip --editable '.[dev]'
	.cache/pins/bin/pip freeze --all --exclude setuptools --exclude-editable > requirements.txt

$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Pullbook needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	@touch $@

# All in one command, since npm removes the packages that it is not asked for.
$(NPM_INSTALLED): Makefile | $(INSTALLED)
	@command -v npm >/dev/null || { echo "npm is not on PATH, and the checks of the browser's code need it. Install Node.js with npm." >&2; exit 1; }
	npm install --loglevel error --prefix .venv --no-save --no-package-lock --no-audit --no-fund --ignore-scripts $(NPM_PACKAGES)
	@touch $@
