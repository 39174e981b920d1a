# LIMBTRACE_MPN: adds --disable-assembly and decides whether the x86-64 kernels are built.
# Sets the conditional and the C macro MPN_ASSEMBLY.
AC_DEFUN([LIMBTRACE_MPN], [
AC_ARG_ENABLE([assembly], [AS_HELP_STRING([--disable-assembly], [build only the C kernels])])
limbtrace_assembly=no
AS_IF([test "$enable_assembly" != no], [
  AC_CACHE_CHECK([whether the target is 64-bit x86], [limbtrace_cv_x86_64],
    [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !defined __x86_64__ || !defined __LP64__
#error
#endif
]])], [limbtrace_cv_x86_64=yes], [limbtrace_cv_x86_64=no])])
  limbtrace_assembly=$limbtrace_cv_x86_64])

AC_ARG_VAR([M4], [GNU m4, which expands the assembly kernels])
AS_IF([test "$limbtrace_assembly" = yes], [
  AC_CHECK_PROGS([M4], [gm4 m4], [m4])
  AS_IF([$M4 --version 2>&1 </dev/null | grep GNU >/dev/null], [],
    [LIMBTRACE_MISSING([GNU m4], [m4], [use --disable-assembly])])
  AC_CHECK_HEADER([sys/platform/x86.h], [],
    [LIMBTRACE_MISSING([<sys/platform/x86.h> of glibc 2.33 or later], [libc6-dev], [use --disable-assembly])])
  _LIMBTRACE_MPN_PAD_BRANCHES
  AC_DEFINE([MPN_ASSEMBLY], [1], [Define if the x86-64 assembly kernels are built.])])
AM_CONDITIONAL([MPN_ASSEMBLY], [test "$limbtrace_assembly" = yes])
LIMBTRACE_SUMMARY([assembly], [$limbtrace_assembly])
])

# Skylake and its kin cannot cache the decoded form of a branch that touches a 32-byte boundary, which costs
# a short call a quarter of its time. Sets MPN_CCASFLAGS to GNU as's remedy, or Clang's, if there is one.
m4_define([_LIMBTRACE_MPN_PAD_BRANCHES], [
AC_CACHE_CHECK([how to keep branches off 32-byte boundaries], [limbtrace_cv_pad_branches],
  [echo ret >conftest.s
  for limbtrace_cv_pad_branches in -mbranches-within-32B-boundaries -Wa,-mbranches-within-32B-boundaries ''; do
    $CCAS $CCASFLAGS -Werror $limbtrace_cv_pad_branches -c conftest.s 2>&AS_MESSAGE_LOG_FD && break
  done
  rm -f conftest.s conftest.$ac_objext])
AC_SUBST([MPN_CCASFLAGS], [$limbtrace_cv_pad_branches])])
