PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test test-real test-lengthy test-seeds benchmarks case-study lock

demo: $(INSTALLED)
	$(BIN)/recvet demo

test: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --quiet

# Needs ollama, chromium and PostgreSQL's initdb on PATH, and downloads a model of 700 MB.
test-real: $(INSTALLED)
	$(BIN)/pytest -m "real and not lengthy" --durations 5

test-lengthy: $(INSTALLED)
	$(BIN)/pytest -m lengthy --durations 5

test-seeds: $(INSTALLED)
	$(BIN)/pytest -m slow --numprocesses auto --quiet

benchmarks: $(INSTALLED)
	$(BIN)/python -m benchmarks.verdicts
	$(BIN)/python -m benchmarks.replay
	$(BIN)/python -m benchmarks.narrators
	$(BIN)/python -m benchmarks.serving
	$(BIN)/python -m benchmarks.citations $(DATA)/explanations

case-study: $(INSTALLED)
	$(BIN)/python -m benchmarks.case_study

lock: $(INSTALLED)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --quiet --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
