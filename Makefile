# Needs only Python 3.11+ and make: uv is installed into .tools, and builds .venv from uv.lock.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
LOWEST := .tools-lowest

.PHONY: demo test test-lowest lint benchmark

demo: .venv/.synced
	$(BIN)/featureaudit report examples/loans.csv --target defaulted --time applied_on \
		--dictionary examples/loans-dictionary.csv \
		-o demo/audit.html -o demo/audit.pdf -o demo/audit.json

test: .venv/.synced
	$(BIN)/pytest -n auto

# Every direct dependency at the lower bound in pyproject.toml. `uv pip` leaves uv.lock alone.
test-lowest: | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) $(LOWEST)
	$(UV) pip install --quiet --python $(LOWEST) --resolution lowest-direct \
		--editable . --requirements pyproject.toml --all-extras --group test
	$(LOWEST)/bin/pytest -n auto

lint: .venv/.synced
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.synced
	$(BIN)/python -m benchmarks.speed

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --quiet --python $(PYTHON)
	$(BIN)/python -m compileall -q featureaudit
	touch $@
