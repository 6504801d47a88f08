PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
INSTALLED := .venv/installed

# Flower and transformers hold back packages that the rest is to be tested with at their newest.
TRAIN := .venv-train/bin
TRAIN_INSTALLED := .venv-train/installed
COMPILE := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock" --quiet

# A process for each core. Further threads in each would only wait for one another.
SIDE_BY_SIDE = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(1)/pytest --numprocesses auto --quiet
# .ci/run sets this, to keep within half an hour.
WITHIN_CI := $(if $(RECVET_CI),and not not_in_ci)
# Many tests start recvet anew, and would each compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-train test-real test-lengthy test-seeds benchmarks case-study speed lock

demo: $(INSTALLED)
	$(BIN)/recvet demo

test: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(call SIDE_BY_SIDE,$(BIN))

# Needs ollama, chromium and PostgreSQL's initdb on PATH, and downloads a model of 700 MB.
test-real: $(INSTALLED) test-train
	$(BIN)/pytest -m "real and not lengthy $(WITHIN_CI)" --durations 5

test-train: $(TRAIN_INSTALLED)
	$(call SIDE_BY_SIDE,$(TRAIN)) tests/training -m "not lengthy $(WITHIN_CI)"

test-lengthy: $(INSTALLED)
	$(BIN)/pytest -m lengthy --durations 5

test-seeds: $(INSTALLED)
	$(call SIDE_BY_SIDE,$(BIN)) -m "slow $(WITHIN_CI)"

benchmarks: $(INSTALLED)
	$(BIN)/python -m benchmarks.verdicts
	$(BIN)/python -m benchmarks.replay
	$(BIN)/python -m benchmarks.narrators
	$(BIN)/python -m benchmarks.serving
	$(BIN)/python -m benchmarks.experiments
	$(BIN)/python -m benchmarks.monitoring
	$(BIN)/python -m benchmarks.raters
	$(BIN)/python -m benchmarks.hostile
	$(BIN)/python -m benchmarks.study $(DATA)
	$(BIN)/python -m benchmarks.citations $(DATA)/explanations

case-study: $(INSTALLED)
	$(BIN)/python -m benchmarks.case_study

speed: $(INSTALLED) .venv-peers/installed
	$(BIN)/python -m benchmarks.speed $(DATA) $(ONLY)

lock: $(INSTALLED)
	$(BIN)/pip install --quiet uv
	$(COMPILE) --extra serve --extra demo --extra dev --extra models --extra cluster \
		--output-file requirements.lock
	@# pip adds CUDA's packages itself, where its build of PyTorch needs them.
	$(COMPILE) --extra train --extra serve --extra demo --extra dev --output-file requirements-train.lock
	sed -i.old -E '/^(nvidia|cuda|triton)/d' requirements-train.lock && rm requirements-train.lock.old

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

$(TRAIN_INSTALLED): pyproject.toml requirements-train.lock
	$(PYTHON) -m venv .venv-train
	$(TRAIN)/pip install --quiet --no-compile --requirement requirements-train.lock
	$(TRAIN)/pip install --quiet --no-deps --editable .
	touch $@

# langfair's scores need NumPy alone, of the gigabytes that it asks for.
.venv-peers/installed: requirements.lock
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet inspect-ai==0.3.299 openai numpy $(shell grep ^aiohttp== $<)
	.venv-peers/bin/pip install --quiet --no-deps langfair==0.8.0
	touch $@
