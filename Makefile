# Each target first installs what it needs and lacks: see scripts/setup.

BIN := .venv/bin
C_SOURCES := $(wildcard extraction/c/*.[ch] examples/*.[ch] tests/code/*/*.[ch])
export PYTHON

.PHONY: help prove report claims verify test test-all extract bench lint clean
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

prove: ## Check every protocol claim; MODEL= and ENGINE= narrow it
	@scripts/setup prove
	@$(BIN)/tacit prove $(MODEL) $(addprefix --engine ,$(ENGINE))

report: ## Write the claims and their charts to build/report/; MODEL= and ENGINE= as for prove
	@scripts/setup prove
	@$(BIN)/tacit report $(MODEL) $(addprefix --engine ,$(ENGINE))

claims: ## Rewrite docs/claims.md from a run with all three provers
	@scripts/setup prove
	@mkdir -p build
	$(BIN)/tacit prove --engine coq --engine tamarin --engine proverif --markdown >build/claims.md
	mv build/claims.md docs/claims.md

verify: ## Check the proofs about the C, and the protocol checker again with coqchk
	@scripts/setup verify
	@$(BIN)/python -m tacit.coq.recheck
	@$(BIN)/python -m extraction.coq

test: ## Run the tests; TACIT_VECTORS= names a folder of further vectors
	@scripts/setup test
	$(BIN)/pytest -m "not slow"

test-all: ## Also run the slow tests; ONLY= takes a pytest -k expression
	@scripts/setup test-all
	$(BIN)/pytest -k "$(ONLY)"

extract: ## Rewrite extraction/c/ from hacspec/ and jasmin/
	@scripts/setup extract
	$(BIN)/python -m extraction

include scripts/library.mk
include integrations/integrations.mk

bench: ## Time the library and the handshakes; PART= narrows it, RECORD=1 rewrites the docs
	@scripts/setup bench
	$(BIN)/python -m bench $(PART) $(if $(RECORD),--record)

lint: ## Run the linters and the type checker
	@scripts/setup lint
	@$(MAKE) --no-print-directory lint-integrations
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	clang-format --style=file:extraction/c/.clang-format --dry-run --Werror $(C_SOURCES)
	shellcheck scripts/setup .ci/run
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cd bench && cargo fmt --check && cargo clippy --locked --all-targets -- -D warnings

clean: ## Remove all that was built or cached, except .venv
	rm -rf build target bench/target tacit/crypto/*.so
