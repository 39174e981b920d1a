AC_PREREQ([2.69])
AC_INIT([limbtrace], [0.1.0])
AC_CONFIG_SRCDIR([cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG

AC_SUBST([WARNING_CFLAGS], ["-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef"])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])

PKG_CHECK_MODULES([CLI], [glib-2.0 libdw libelf yajl zlib libxxhash])
PKG_CHECK_MODULES([CUNIT], [cunit])
AC_PATH_PROG([PYTHON], [python3], [], [/usr/bin:$PATH])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
