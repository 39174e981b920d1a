ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/libtrace
AM_CFLAGS = $(WARNING_CFLAGS)

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
noinst_LIBRARIES =
include_HEADERS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE

include libtrace/Makefile.inc
include mpn/Makefile.inc
include cli/Makefile.inc
include examples/Makefile.inc
include tests/Makefile.inc
