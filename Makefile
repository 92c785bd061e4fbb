# `make grade` and `make test` each set up .venv first, if need be. README.md has the rest.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# Not through the scripts in $(BIN), whose first line breaks on a folder with $$ in its name.
RUN := $(BIN)/python -P -m
INSTALL := $(RUN) pip install --quiet --disable-pip-version-check -c constraints.txt
# pip compiles all but an editable package, and Python may be set not to keep what it compiles.
COMPILE := $(RUN) compileall -q autograder

ASSIGNMENT ?=
SUBMISSION ?= assignments
# Values reach the shell through the environment, so spaces and quotes in a path stay text.
export ASSIGNMENT SUBMISSION MIN DATA EDITION HTML JSON JUNIT
WITH_DATA = $(if $(DATA),--data "$$DATA")
IN_EDITION = $(if $(EDITION),--edition "$$EDITION")
NAMED = $(if $(ASSIGNMENT),"$$ASSIGNMENT")
# So that TRUST=0 does not mean yes.
FLAG = $(if $(filter 1 yes true,$(1)),$(2))
SCRIPTS = $(wildcard *.py data/*.py benchmarks/*.py)

.PHONY: grade test lint verify stubs data demo measure benchmark

grade: $(VENV)/.grade | assignments
	@$(RUN) autograder grade $(or $(NAMED),all) "$$SUBMISSION" $(WITH_DATA) $(IN_EDITION) \
		$(if $(MIN),--min "$$MIN") $(if $(HTML),--html "$$HTML") \
		$(if $(JSON),--json "$$JSON") $(if $(JUNIT),--junit "$$JUNIT") \
		$(call FLAG,$(PUBLIC),--public) $(call FLAG,$(PUBLISHED),--published) \
		$(call FLAG,$(VERBOSE),--verbose) $(call FLAG,$(TRUST),--trust)

test: lint | assignments
	$(RUN) autograder stubs --check
	$(if $(wildcard tests),$(RUN) pytest -n auto --maxprocesses 4 --dist worksteal)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(RUN) mypy autograder $(SCRIPTS)
	@# Assignments share module names, so mypy has to see them one at a time.
	for source in solutions/*/; do $(RUN) mypy "$$source"*.py || exit 1; done

verify: $(VENV)/.grade
	@$(RUN) autograder verify $(NAMED) $(WITH_DATA) $(IN_EDITION)

measure: $(VENV)/.test
	@$(RUN) autograder withhold $(NAMED)
	@$(RUN) autograder mutate $(NAMED)
	@$(RUN) autograder calibrate $(NAMED)

benchmark: $(VENV)/.test
	@$(BIN)/python -m benchmarks $(PARTS)

stubs: $(VENV)/.grade
	@$(RUN) autograder stubs $(NAMED)

data: $(VENV)/.grade
	@$(RUN) autograder data

demo: $(VENV)/.grade
	@$(RUN) autograder demo $(NAMED) --out build/demo
	@echo "If that command is not found, first run: source $(BIN)/activate"

# A course from `autograder copy-course` starts without it, and has no tests/.
assignments: | $(VENV)/.grade
	@$(RUN) autograder stubs >/dev/null

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or newer is needed. Name one: make PYTHON=python3.12"; exit 2; }
	@$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 2; }

$(VENV)/.grade: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Setting up $(VENV). This takes a minute, once."
	@$(INSTALL) -e .
	@$(COMPILE)
	@touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Setting up $(VENV) with the test tools. This takes a few minutes, once."
	@$(INSTALL) -e '.[test]'
	@$(COMPILE)
	@touch $@ $(VENV)/.grade
