PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench check-arm check-systemd models

demo: .venv/plain
	$(BIN)/inkwatch demo

test: .venv/dev
	$(BIN)/pytest -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev
	$(BIN)/python -m compileall -q edge firmware_bridge trainer
	$(BIN)/python -m benchmarks.speed $(ROWS)

check-arm: .venv/dev
	$(BIN)/pytest tests/arm/check_cortex_a72.py

check-systemd: .venv/dev
	$(BIN)/pytest tests/systemd/check_installed.py

models: .venv/dev
	rm -rf build/simulated
	$(BIN)/inkwatch-train simulate --out build/simulated/station --designs 2000 --frames 5
	$(BIN)/inkwatch-train fit build/simulated/station --relative --preset lean --scale 1 \
		--nodes 200 -C 10 --spread 0.5 --whitening 0.5 --out models/relative.onnx
	$(BIN)/inkwatch-train simulate --out build/simulated/snapshots --scenes snapshots \
		--designs 3000 --frames 3
	$(BIN)/inkwatch-train fit build/simulated/snapshots --preset lean \
		--spread 0.25 --whitening 0.5 --out models/blind.onnx
	rm -rf build/simulated

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
