# LiteRT and TensorFlow have no build for a Python newer than the one in .python-version.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
DATA ?= ../shared/data
FAULTS ?= 200
BIN := .venv/bin

.PHONY: demo test lint soak train convert evaluate bench fleet pins bundle image push boot-test
.SECONDARY:

demo: .venv/has-runtime
	@mkdir -p out
	$(BIN)/actionedge run edge/demo.mp4 --camera demo --video-out out/demo.webm
	@echo "The annotated video is out/demo.webm"

test: .venv/has-test .venv/has-train .venv/has-deploy
	$(BIN)/pytest

lint: .venv/has-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

soak: .venv/has-test
	$(BIN)/python -m tests.soak $(FAULTS) $(SEED)

train: .venv/has-train
	$(BIN)/python -m convert train --data $(DATA) $(call given,STEPS,steps) $(call given,STANFORD,stanford) $(if $(FURTHER),--further) $(MODELS)

convert: .venv/has-train
	$(BIN)/python -m convert export

evaluate: .venv/has-train
	$(BIN)/python -m convert evaluate --data $(DATA)

bench: .venv/has-test
	$(BIN)/python -m bench.speed

fleet: .venv/has-runtime
	$(BIN)/python -m bench.fleet

# The shell reads these values from its environment, so that a path with spaces stays one word.
given = $(if $($(1)),--$(2) "$$$(1)")
SITE = $(call given,CONFIG,config) $(call given,MODELS,models)

pins: .venv/has-deploy
	$(BIN)/python -m deploy pins

bundle: .venv/has-deploy
	$(BIN)/python -m deploy bundle $(call given,TARGET,target)

image: .venv/has-deploy
	$(BIN)/python -m deploy image $(call given,BASE,base) $(SITE) $(call given,OUT,out)

push: .venv/has-deploy
	$(BIN)/python -m deploy push $(call given,BOX,box) $(call given,BUNDLE,bundle) $(SITE)

boot-test: .venv/has-test .venv/has-deploy
	$(BIN)/pytest --exitfirst --verbose --durations=0 tests/deploy/boot/proof.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-runtime: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

# One for each extra in pyproject.toml.
.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
