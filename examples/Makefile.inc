# Examples follow --enable-profiling. gprof counts only calls that stay inside the executable, so its modes link
# the kernels and GMP into it.
FOR_GPROF = $(filter %prof,$(PROFILING_MODE))
EXAMPLE_GMP = $(if $(FOR_GPROF),-l:libgmp.a,-lgmp)
EXAMPLE_CFLAGS = $(AM_CFLAGS) $(PROFILING_CFLAGS)
EXAMPLE_LINK = -no-install $(PROFILING_LDFLAGS)
GMP_EXAMPLE_LINK = $(EXAMPLE_LINK) $(if $(FOR_GPROF),-static)
GMP_EXAMPLE_PARTS = libtrace/link/kernels_anchor.o liblimbtrace-mpn.la \
    $(if $(filter instrument,$(PROFILING_MODE)),$(TRACER_LDADD))

# These show the tracer's API, so they have hooks in every mode.
noinst_PROGRAMS += examples/embed examples/server
examples_embed_CFLAGS = $(AM_CFLAGS) -finstrument-functions
examples_embed_LDFLAGS = -no-install
examples_embed_LDADD = $(TRACER_LDADD)

examples_server_CFLAGS = $(examples_embed_CFLAGS)
examples_server_LDFLAGS = -no-install
examples_server_LDADD = $(TRACER_LDADD)

if HAVE_GMP
noinst_PROGRAMS += examples/multiply examples/pi

examples_multiply_CFLAGS = $(EXAMPLE_CFLAGS)
examples_multiply_LDFLAGS = $(GMP_EXAMPLE_LINK)
examples_multiply_DEPENDENCIES = $(GMP_EXAMPLE_PARTS)
examples_multiply_LDADD = $(GMP_EXAMPLE_PARTS) $(EXAMPLE_GMP)

examples_pi_CFLAGS = $(EXAMPLE_CFLAGS)
examples_pi_LDFLAGS = $(GMP_EXAMPLE_LINK)
examples_pi_DEPENDENCIES = $(GMP_EXAMPLE_PARTS)
examples_pi_LDADD = $(GMP_EXAMPLE_PARTS) $(EXAMPLE_GMP)
endif
