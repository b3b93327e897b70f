# Builds and times Tacit inside TLS stacks, as a part of the Makefile. See docs/integrating.md.

# OPENSSL_PREFIX names an OpenSSL other than the system's.
OPENSSL_CFLAGS := $(OPENSSL_PREFIX:%=-I%/include)
OPENSSL_LIBS := $(addprefix -L,$(OPENSSL_PREFIX:%=%/lib) $(OPENSSL_PREFIX:%=%/lib64)) -lcrypto
PROVIDER_SOURCES := $(wildcard integrations/openssl/*.c)
INTEGRATION_C := $(wildcard integrations/openssl/*.[ch] integrations/openssl/bench/*.[ch] \
	integrations/rustls/src/*.c tests/integrations/probes/*.[ch])
RUSTLS := --manifest-path integrations/rustls/Cargo.toml
RUSTLS_BUILD := $(RUSTLS) --locked --release --target-dir build/rustls

.PHONY: openssl-provider bench-integrations lint-integrations

openssl-provider: $(BUILD)/tacit.so $(BUILD)/tacit.cnf ## Build build/tacit.so for OpenSSL 3

$(BUILD)/openssl-prefix: FORCE
	@mkdir -p $(@D)
	@echo '$(OPENSSL_PREFIX)' | cmp -s - $@ || echo '$(OPENSSL_PREFIX)' >$@

# The module exports OSSL_provider_init alone. It binds its calls when it is loaded, since a lazy
# binding would save registers that hold secrets on the stack.
$(BUILD)/tacit.so: $(PROVIDER_SOURCES) integrations/openssl/provider.h $(BUILD)/libtacit.a \
		$(BUILD)/openssl-prefix
	@echo '#include <openssl/core.h>' | $(CC) $(OPENSSL_CFLAGS) -E - >/dev/null 2>&1 || \
		scripts/setup openssl-provider
	$(CC) $(CPPFLAGS) $(CFLAGS) -I$(LIBRARY) $(OPENSSL_CFLAGS) -fPIC -fvisibility=hidden -shared \
		$(PROVIDER_SOURCES) $(BUILD)/libtacit.a $(LDFLAGS) $(OPENSSL_LIBS) \
		-Wl,--exclude-libs,ALL,-z,now,-z,relro -o $@

$(BUILD)/tacit.cnf: integrations/openssl/tacit.cnf.in FORCE
	@mkdir -p $(@D)
	@sed 's|@MODULE@|$(abspath $(BUILD))/tacit.so|' $< >$@

bench-integrations: openssl-provider ## Time Tacit inside OpenSSL and rustls, beside their own code
	@scripts/setup bench-integrations
	@$(or $(PYTHON),python3) -m integrations.bench $(BUILD)

# Clippy leaves out the crate `peer`, which needs aws-lc. A slow test lints that.
lint-integrations:
	clang-format --style=file:$(LIBRARY)/.clang-format --dry-run --Werror $(INTEGRATION_C)
	cargo fmt $(RUSTLS) --all --check
	cargo clippy $(RUSTLS_BUILD) --all-targets -- -D warnings
