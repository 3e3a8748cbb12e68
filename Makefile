PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint bench install

run: install
	$(BIN)/gibbsdb build
	$(BIN)/gibbsdb predict "ATP + H2O = ADP + Pi"
	$(BIN)/gibbsdb sql "SELECT reaction, dg_prime_kj_mol, sd_kj_mol \
	FROM reactions_matching('[#6]C(=O)S[#6]') JOIN predictions USING (reaction_id) \
	WHERE model = 'gp' AND status = 'ok' AND length(reaction) < 70 ORDER BY sd_kj_mol LIMIT 8"

test: lint
	$(BIN)/pytest -n 2

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python benchmarks/run.py $(ARGS)

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q src
	touch $@
