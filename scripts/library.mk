# Builds and installs the C library, as a part of the Makefile. See docs/building.md.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
BUILD ?= build
CFLAGS ?= -O2
OBJCOPY ?= objcopy
NM ?= nm

LIBRARY := extraction/c
VERSION := $(shell sed -n 's/^.define TACIT_VERSION "\(.*\)"/\1/p' $(LIBRARY)/tacit.h)
# Before 1.0, each minor version has its own ABI.
ABI := $(if $(filter 0.%,$(VERSION)),$(basename $(VERSION)),$(basename $(basename $(VERSION))))

ifeq ($(shell uname -s),Darwin)
SHARED := libtacit.dylib
SONAME := libtacit.$(ABI).dylib
SONAME_FLAG := -Wl,-install_name,@rpath/$(SONAME)
else
SHARED := libtacit.so
SONAME := libtacit.so.$(ABI)
SONAME_FLAG := -Wl,-soname,$(SONAME)
endif

.PHONY: lib install FORCE
.DELETE_ON_ERROR:

lib: $(BUILD)/libtacit.a $(BUILD)/$(SHARED) ## Build the C library; JASMIN=1 builds it on assembly

# This file changes only when a setting does, and then all is built again.
$(BUILD)/settings: export SETTINGS = $(CC); $(CPPFLAGS); $(CFLAGS); $(LDFLAGS); $(AR); $(JASMIN)
$(BUILD)/settings: FORCE
	@command -v $(firstword $(CC)) >/dev/null && command -v $(AR) >/dev/null || scripts/setup lib
	@mkdir -p $(@D)
	@printf '%s\n' "$$SETTINGS" | cmp -s - $@ || printf '%s\n' "$$SETTINGS" >$@

COMPILE = $(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -c $(LIBRARY)/tacit.c
COMPILED_FROM := $(wildcard $(LIBRARY)/*) $(BUILD)/settings

ifeq ($(JASMIN),1)
ifeq ($(and $(shell command -v jasminc),$(shell command -v jasmin-ct)),)
$(error JASMIN=1 needs jasminc and jasmin-ct on PATH. Install Jasmin, or leave JASMIN=1 out)
endif

ASSEMBLY := $(patsubst jasmin/%.jazz,$(BUILD)/jasmin/%.s,$(wildcard jasmin/*.jazz))

$(BUILD)/jasmin/%.s: jasmin/%.jazz $(wildcard jasmin/*.jinc jasmin/*/*.jinc jasmin/*/*/*.jinc)
	@mkdir -p $(@D)
	jasmin-ct --sct $< >$(basename $@).sct
	jasminc -o $@ $<

$(BUILD)/wrappers.o: $(COMPILED_FROM)
	$(COMPILE) -DTACIT_JASMIN -fno-lto -o $@

# Only what the C defines stays global. That also hides assembly that a small build never calls.
$(BUILD)/tacit.o: $(BUILD)/wrappers.o $(ASSEMBLY)
	$(CC) -r -nostdlib $^ -o $@
	$(NM) --extern-only --defined-only --format=just-symbols $< >$(BUILD)/exports
	$(OBJCOPY) --localize-hidden --keep-global-symbols=$(BUILD)/exports $@
else ifeq ($(filter-out 0,$(JASMIN)),)
$(BUILD)/tacit.o: $(COMPILED_FROM)
	$(COMPILE) -o $@
else
$(error JASMIN is 0 or 1, not $(JASMIN))
endif

$(BUILD)/libtacit.a: $(BUILD)/tacit.o
	$(AR) rcs $@ $<

$(BUILD)/$(SONAME): $(BUILD)/tacit.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $(SONAME_FLAG) $< -o $@

$(BUILD)/$(SHARED): $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

# $(call fill,FILE,FOLDER) installs a template. Callers get the library's symbol prefix from it.
fill = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@ABI@|$(ABI)|' -e 's|@SONAME@|$(SONAME)|' \
	-e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
	-e 's|@CFLAGS@|$(filter -DTACIT_PREFIX=%,$(CPPFLAGS) $(CFLAGS))|' \
	scripts/templates/$(1).in >$(BUILD)/$(1) && \
	install -d "$(DESTDIR)$(2)" && install -m 644 $(BUILD)/$(1) "$(DESTDIR)$(2)"

install: lib ## Install it, with files for pkg-config and CMake, under PREFIX=
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)"
	install -m 644 $(LIBRARY)/tacit.h $(LIBRARY)/tacit-prefix.h "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(BUILD)/libtacit.a "$(DESTDIR)$(LIBDIR)"
	install -m 755 $(BUILD)/$(SONAME) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/$(SHARED)"
	@$(call fill,tacit.pc,$(LIBDIR)/pkgconfig)
	@$(call fill,TacitConfig.cmake,$(LIBDIR)/cmake/Tacit)
	@$(call fill,TacitConfigVersion.cmake,$(LIBDIR)/cmake/Tacit)
