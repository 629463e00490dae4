PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint validate bench

demo: .venv/with-base
	$(BIN)/autograder demo

test: .venv/with-dev
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -n 2 --dist loadgroup
	$(BIN)/coverage report

# A stub and its reference share a module name, so mypy takes them in separate runs.
lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy autograder $(foreach a,$(notdir $(wildcard assignments/*)),reference/$(a)/$(a).py)
	$(BIN)/mypy $(foreach a,$(notdir $(wildcard assignments/*)),assignments/$(a)/$(a).py)

validate: .venv/with-base
	$(BIN)/autograder validate --seeds 2

bench: .venv/with-bench
	$(BIN)/pip uninstall --quiet --yes rfc3987-syntax
	$(BIN)/python -m benchmarks.compare

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/with-base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e '.[$*]'
	touch $@ .venv/with-base
