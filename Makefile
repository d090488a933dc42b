# Every target sets up what it needs in .conda/, from environment.yml and pyproject.toml.

CONDA ?= $(or $(shell command -v micromamba || command -v mamba || command -v conda),$(MAMBA_EXE),$(CONDA_EXE))
PREFIX := $(CURDIR)/.conda
READY := .conda/ready
RUN = "$(CONDA)" run $(if $(filter conda,$(notdir $(CONDA))),--no-capture-output) --prefix "$(PREFIX)"

ifneq ($(filter-out 0,$(FULL)),)
export HOOKFIT_BOOK_PARAMETERS := {full: true}
endif

.PHONY: book test lint stan wheel-check studies benchmarks env clean

# FULL=1 runs the paper's chapters at 4 x 10,000 iterations.
book: $(READY)
	$(RUN) jupyter-book build .

test: $(READY)
	$(RUN) pytest --numprocesses auto --dist loadfile $(ARGS)

lint: $(READY)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports --no-cache
	$(RUN) actionlint
	$(RUN) npm install --silent --no-package-lock
	$(RUN) npm run --silent lint

stan: $(READY)
	$(RUN) python .ci/compile_stan.py

wheel-check: $(READY)
	$(RUN) python .ci/check_wheel.py

studies: $(READY)
	$(RUN) python -m studies $(ARGS)

benchmarks: $(READY)
	$(RUN) python -m benchmarks $(ARGS)

env: $(READY)

clean:
	rm -rf _build

$(READY): environment.yml pyproject.toml
	$(if $(CONDA),,$(error Install conda, mamba or micromamba (https://conda-forge.org/download/), then run make again))
	rm -rf .conda
	"$(CONDA)" env create --yes --quiet --prefix "$(PREFIX)" --file environment.yml
	touch $@
