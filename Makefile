PYTHON ?= python3
# TensorFlow 2.15 has no build for a later Python.
PYTHON_TF215 ?= python3.11
PYTHON_KERAS33 ?= $(PYTHON_TF215)
VENV := .venv
VENV_TF215 := .venv-tf2.15
VENV_KERAS33 := .venv-keras3.3
BIN := $(CURDIR)/$(VENV)/bin
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist loadgroup

.PHONY: demo test test-tf2.15 test-keras3.3 verify-golden lint clean

demo: $(VENV)/ready
	rm -rf build/demo
	mkdir -p build
	cp -R examples build/demo
	cd build/demo/readings && PATH="$(BIN):$$PATH" savemend migrate --verify "python train.py"
	cd build/demo/forecaster && PATH="$(BIN):$$PATH" savemend fix --verify "python train.py"
	@echo "The repaired copies are in build/demo. To see what changed: diff -ru examples build/demo"

test: $(VENV)/ready
	$(PYTEST)

test-tf2.15: $(VENV)/ready $(VENV_TF215)/ready
	SAVEMEND_TEST_TF215=$(CURDIR)/$(VENV_TF215)/bin/python $(PYTEST) -m tensorflow

test-keras3.3: $(VENV)/ready $(VENV_KERAS33)/ready
	SAVEMEND_TEST_OLDEST_KERAS=$(CURDIR)/$(VENV_KERAS33)/bin/python $(PYTEST) tests/test_golden.py::test_on_tensorflow

verify-golden: $(VENV)/ready
	$(PYTEST) -m slow

lint: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

clean:
	rm -rf build $(VENV) $(VENV_TF215) $(VENV_KERAS33)

$(VENV)/ready: pyproject.toml constraints/tools.txt constraints/tensorflow.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints/tools.txt -r constraints/tensorflow.txt -e ".[dev]"
	touch $@

$(VENV_TF215)/ready: constraints/tensorflow-2.15.txt
	$(PYTHON_TF215) -m venv $(VENV_TF215)
	$(VENV_TF215)/bin/python -m pip install --quiet -r constraints/tensorflow-2.15.txt
	touch $@

$(VENV_KERAS33)/ready: constraints/keras-3.3.txt
	$(PYTHON_KERAS33) -m venv $(VENV_KERAS33)
	$(VENV_KERAS33)/bin/python -m pip install --quiet -r constraints/keras-3.3.txt
	touch $@
