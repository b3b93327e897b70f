# Runs coqchk once on each compiled file, and again only when that changes.
all: $(patsubst %.v,%.checked,$(SOURCES))

%.checked: %.vo
	coqchk -silent -bytecode-compiler yes -Q . Tacit -norec Tacit.$(subst /,.,$*)
	touch $@
