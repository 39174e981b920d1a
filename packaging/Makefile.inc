aclocaldir = $(datadir)/aclocal
dist_aclocal_DATA = m4/limbtrace.m4

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = packaging/pkgconfig/limbtrace.pc packaging/pkgconfig/limbtrace-mpn.pc \
    packaging/pkgconfig/limbtrace-mpn-instrument.pc

cmakedir = $(libdir)/cmake/limbtrace
cmake_DATA = packaging/cmake/limbtraceConfig.cmake packaging/cmake/limbtraceConfigVersion.cmake

dist_doc_DATA = README.md LICENSE
manualdir = $(docdir)/doc
manual_DATA = $(wildcard $(srcdir)/doc/*.md $(srcdir)/doc/*.png $(srcdir)/doc/*.svg)
