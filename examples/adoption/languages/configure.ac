dnl autoreconf -i && ./configure --enable-profiling=instrument && make
AC_INIT([basel], [1.0])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CXX
AC_PROG_FC
LIMBTRACE_PROFILING
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
