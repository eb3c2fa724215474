PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# The pinned versions have no wheels for Python 3.15, which gets the newest ones instead.
PINS := $(shell $(PYTHON) -c "import sys; sys.version_info < (3, 15) and print('-c constraints.txt')")
INSTALL := $(BIN)/python -m pip install --quiet $(PINS) --editable

# Downloads and finished folds stay in the checkout.
export ADABOOST_BENCH_CACHE ?= $(CURDIR)/data

.PHONY: demo test lint reproduce bench quality

demo: $(VENV)/.has-package
	$(BIN)/adaboost-bench run digits

test: $(VENV)/.has-test
	$(BIN)/python -m pytest --numprocesses auto $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reproduce: $(VENV)/.has-package
	$(BIN)/adaboost-bench reproduce $(ARGS)

# For example: make bench ARGS=--quick, or ARGS="exact predict"
bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ARGS)

quality: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks.quality $(ARGS)

$(VENV)/.has-package: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	touch $@

$(VENV)/.has-test $(VENV)/.has-lint $(VENV)/.has-bench: $(VENV)/.has-%: $(VENV)/.has-package
	$(INSTALL) ".[$*]"
	touch $@
