dnl autoreconf -i && ./configure --enable-profiling=instrument && make
AC_INIT([integrate], [1.0])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT
LIMBTRACE_PROFILING
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
