PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo docs secrets stack monitoring test test-browser test-servers test-deploy test-neural lint format constraints

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev,ja]'
	touch $@

demo: install
	$(BIN)/conceptmine demo

# Passwords and tokens for Compose and `make stack`. Those that exist are kept.
secrets: deploy/.env

deploy/.env:
	umask 077 && sh deploy/secrets.sh > $@

# The Compose file's system as local processes, until Ctrl-C.
stack: install secrets
	$(BIN)/python -m tools.stack

# Writes the dashboards, and the copy of the alerts for Kubernetes.
monitoring: install
	$(BIN)/python -m tools.monitoring

# Writes the reference of commands.
docs: install
	$(BIN)/python -m tools.reference

test: install
	$(BIN)/pytest -q

test-browser: install
	$(BIN)/pytest -q -m browser

test-servers: install
	$(BIN)/pytest -q -m servers

test-deploy: install
	$(BIN)/pytest -q -m deploy tests/deploy

# The neural extra is several GB, and the first run downloads two models from Hugging Face.
test-neural: install
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[neural]'
	$(BIN)/pytest -q -m neural

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

# Pin the newest versions that pyproject.toml allows.
constraints:
	rm -rf .cache/constraints
	$(PYTHON) -m venv .cache/constraints
	.cache/constraints/bin/pip install --quiet --disable-pip-version-check --no-compile -e '.[dev,ja]'
	.cache/constraints/bin/pip freeze --exclude conceptmine > constraints.txt
	rm -rf .cache/constraints
