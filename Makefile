PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: setup demo reproduce docs lint quick test test-libraries

setup: .venv/installed

.venv/installed: envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit( \
	  "The pinned environment needs Python 3.11, 3.12 or 3.13. Name one, as in: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --require-hashes --no-deps -r envs/requirements.txt
	$(if $(wildcard envs/models.txt),$(BIN)/pip install --quiet -r envs/models.txt)
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q -j 0 -x /tests/ src .venv/lib  # pip would use one core
	$(BIN)/python -m knnlab.recommend.precompile
	$(BIN)/python -m knnlab.classify.precompile
	touch $@

demo: setup
	$(BIN)/snakemake --cores $(CORES) demo
	@echo "Open results/demo/report.html"

reproduce: setup
	$(BIN)/snakemake --cores $(CORES)

docs: setup
	$(BIN)/python docs/keys.py
	$(BIN)/mkdocs build --strict
	@echo "Run $(BIN)/mkdocs serve to read it with search, or open site/index.html"

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakemake --lint

# mypy uses one core, so it runs beside the tests. Its verdict comes last, or their dots would hide it.
define mypy_and_pytest
$(BIN)/mypy > .venv/mypy.log 2>&1 & $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(1); \
  tests=$$?; wait $$!; types=$$?; cat .venv/mypy.log; exit $$((tests || types))
endef

quick: lint
	$(call mypy_and_pytest,--ignore tests/e2e)

test: lint
	$(BIN)/mkdocs build --strict
	$(call mypy_and_pytest)

# It builds each library's environment in this folder, where studies find it too.
test-libraries: setup
	$(BIN)/pytest tests/libraries/real
