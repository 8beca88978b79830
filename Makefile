PYTHON ?= python3
BIN := .venv/bin
VISE := $(BIN)/vise-kg --store demo/store
CLASS_FOLDERS := $(if $(PHOTOS),$(shell ls -d "$(PHOTOS)"/*/ 2>/dev/null))
# A public-domain photo of a launch by SpaceX, which scikit-image ships
ROCKET = $$($(BIN)/python -c 'import skimage.data; print(skimage.data.data_dir)')/rocket.jpg

.PHONY: demo test lint bench embeddings

$(BIN)/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: $(BIN)/installed
	$(VISE) build-ontology --source example --name example --replace
	$(VISE) query --ontology example 'SELECT ?type ?events { [] vk:leaf true ; rdfs:label ?type ; vk:eventCount ?events } ORDER BY DESC(?events)'
	$(VISE) export example demo/example.owl
ifneq ($(CLASS_FOLDERS),)
	$(VISE) train --ontology events --data "$(PHOTOS)" --out demo/model --set data.test_fraction=0.2 --replace
	$(VISE) evaluate --model demo/model --data "$(PHOTOS)" --report demo/report.html
	$(VISE) predict --model demo/model "$(PHOTOS)" > demo/predictions.txt
	head demo/predictions.txt
else
	@echo "Fetching SigLIP 2, which is 1.5 GB the first time."
	@if $(BIN)/python -c 'from vise_kg.models.pretrained import *; find_pretrained(SIGLIP)' 2> demo/download.log; \
	then set -x; $(VISE) predict --ontology events "$(or $(PHOTOS),$(ROCKET))"; \
	else echo "No photo was classified, since SigLIP 2 could not be downloaded. See demo/download.log."; fi
endif

test: lint
	$(BIN)/pytest

lint: $(BIN)/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(BIN)/installed
	$(BIN)/python benchmarks/run.py $(BENCHMARKS)

# After a change to the texts in ontologies/
embeddings: $(BIN)/installed
	$(BIN)/python -m vise_kg.inference.bundled_texts
