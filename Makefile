PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: test lint generate demo demo-cluster bench constraints

test: lint
	$(BIN)/pytest -n 2 --dist loadgroup

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: $(VENV)/dev
	$(BIN)/python -m tools.generate

demo: $(VENV)/base
	$(BIN)/driftgauge demo

demo-cluster: $(VENV)/dev
	$(BIN)/python -m tools.demo_cluster

bench: $(VENV)/dev
	$(BIN)/python -m benchmarks.peers

constraints: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv

INSTALL = UV_NATIVE_TLS=1 $(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt

$(VENV)/base: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --compile-bytecode -e .
	touch $@

$(VENV)/dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --compile-bytecode -e '.[dev]'
	touch $@
