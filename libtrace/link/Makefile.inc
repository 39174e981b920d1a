# Links a program in this tree with the tracer, as -ltrace does once it is installed.
TRACER_LDADD = libtrace/link/trace-anchor.o libtrace/liblimbtrace.la

# Of CFLAGS, only the choice of machine and ABI may reach an anchor: anything else could spoil its tail calls.
ANCHOR_CFLAGS = $(filter -m% --target=% --sysroot=% -fcf-protection%,$(CFLAGS)) -O2 -fPIC -fno-plt

libtrace/link/trace-anchor.o: libtrace/link/anchor.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CC) $(AM_CFLAGS) $(ANCHOR_CFLAGS) -c -o $@ $<

noinst_DATA += libtrace/link/trace-anchor.o
CLEANFILES += libtrace/link/trace-anchor.o
