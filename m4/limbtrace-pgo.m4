# limbtrace-pgo.m4: gives an Autoconf project --with-pgo-profile=FILE.  -*- Autoconf -*-
# serial 1
# SPDX-License-Identifier: MIT
#
# This file stands alone. Copy it into your m4/ directory, and only those who use the option need limbtrace.

# LIMBTRACE_PGO
# -------------
# With the option, CC and CXX run through `limbtrace pgo apply FILE'. That starts after the last of your own
# checks, so no check sees it. The variable LIMBTRACE names the command if it is not in PATH.
AC_DEFUN([LIMBTRACE_PGO],
[AC_REQUIRE([LIMBTRACE_PGO_OPTION])dnl
AC_ARG_VAR([LIMBTRACE], [the limbtrace command, for --with-pgo-profile])dnl
AS_IF([test -n "$PGO_PROFILE"],
  [AC_PATH_PROG([LIMBTRACE], [limbtrace])
  AS_IF([test -z "$LIMBTRACE"], [AC_MSG_ERROR([--with-pgo-profile needs limbtrace, which is not in PATH.
Install it, or name it: LIMBTRACE=PREFIX/bin/limbtrace])])
  AS_IF([$LIMBTRACE pgo save -o - "$PGO_PROFILE" >/dev/null], [],
    [AC_MSG_ERROR([$LIMBTRACE cannot read $PGO_PROFILE])])])
AC_CONFIG_COMMANDS_PRE([AS_IF([test -n "$PGO_PROFILE"],
  [CC=${CC:+$LIMBTRACE pgo apply $PGO_PROFILE -- $CC}
  CXX=${CXX:+$LIMBTRACE pgo apply $PGO_PROFILE -- $CXX}])])])

# LIMBTRACE_PGO_OPTION
# --------------------
# Only the option, for a project that chooses the targets itself.
# Output variable: PGO_PROFILE, the file's absolute path, or empty.
AC_DEFUN([LIMBTRACE_PGO_OPTION],
[AC_ARG_WITH([pgo-profile],
  [AS_HELP_STRING([--with-pgo-profile=FILE], [optimise with a profile from `limbtrace pgo save'])])
AS_CASE([${with_pgo_profile-no}],
  [no], [PGO_PROFILE=],
  [yes | ''], [AC_MSG_ERROR([--with-pgo-profile needs a file: --with-pgo-profile=FILE])],
  [/*], [PGO_PROFILE=$with_pgo_profile],
  [PGO_PROFILE=`pwd`/$with_pgo_profile])
AS_IF([test -n "$PGO_PROFILE" && test ! -f "$PGO_PROFILE"],
  [AC_MSG_ERROR([the profile $PGO_PROFILE is not a file.
Make one with: limbtrace pgo save -o FILE DIRECTORY])])
AS_CASE([$PGO_PROFILE], [*[[\ \	\"\#\$\&\'\(\)\*:\;\<\>\?\\\`\|]]*],
  [AC_MSG_ERROR([the path $PGO_PROFILE has a character that make or the shell would misread.
Copy the profile to a plainer path.])])
AC_SUBST([PGO_PROFILE])])
