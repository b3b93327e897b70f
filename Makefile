# Each target first installs what it needs and lacks: see scripts/setup.

PREFIX ?= /usr/local
CFLAGS ?= -O2
BIN := .venv/bin
export PYTHON

.PHONY: help prove claims verify test test-all extract lib install bench lint clean
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' Makefile

prove: ## Check every protocol claim; MODEL= and ENGINE= narrow it
	@scripts/setup prove
	@$(BIN)/tacit prove $(MODEL) $(addprefix --engine ,$(ENGINE))

claims: ## Rewrite docs/claims.md from a run with all three provers
	@scripts/setup prove
	@mkdir -p build
	$(BIN)/tacit prove --engine coq --engine tamarin --engine proverif --markdown >build/claims.md
	mv build/claims.md docs/claims.md

verify: ## Check the Coq proofs again with coqchk, and list their axioms
	@scripts/setup prove
	@$(BIN)/python -m tacit.coq.recheck

test: ## Run the tests; TACIT_VECTORS= names a folder of further vectors
	@scripts/setup test
	$(BIN)/pytest -m "not slow"

test-all: ## Also run the slow tests; ONLY= takes a pytest -k expression
	@scripts/setup test-all
	$(BIN)/pytest -k "$(ONLY)"

extract: ## Rewrite extraction/c/ from hacspec/ and jasmin/
	@scripts/setup extract
	$(BIN)/python -m extraction

lib: build/libtacit.a build/libtacit.so ## Build build/libtacit.a and build/libtacit.so

build/tacit.o: $(wildcard extraction/c/*)
	@scripts/setup lib
	@mkdir -p build
	$(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -c extraction/c/tacit.c -o $@

build/libtacit.a: build/tacit.o
	$(AR) rcs $@ $<

build/libtacit.so: build/tacit.o
	$(CC) $(LDFLAGS) -shared $< -o $@

install: lib ## Install the header and the libraries under PREFIX=
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(PREFIX)/lib"
	install -m 644 extraction/c/tacit.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 build/libtacit.a build/libtacit.so "$(DESTDIR)$(PREFIX)/lib"

bench: ## Time ML-KEM beside its peers
	@scripts/setup bench
	bench/run

lint: ## Run the linters and the type checker
	@scripts/setup lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	shellcheck scripts/setup bench/run .ci/run
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cd bench && cargo fmt --check && cargo clippy --locked --all-targets -- -D warnings

clean: ## Remove all that was built or cached, except .venv
	rm -rf build target bench/target
