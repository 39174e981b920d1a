aclocaldir = $(datadir)/aclocal
dist_aclocal_DATA = m4/limbtrace.m4 m4/limbtrace-pgo.m4

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = packaging/pkgconfig/limbtrace.pc packaging/pkgconfig/limbtrace-mpn.pc \
    packaging/pkgconfig/limbtrace-mpn-instrument.pc

cmakedir = $(libdir)/cmake/limbtrace
cmake_DATA = packaging/cmake/limbtraceConfig.cmake packaging/cmake/limbtraceConfigVersion.cmake

dist_doc_DATA = README.md LICENSE
manualdir = $(docdir)/doc
manual_DATA = $(wildcard $(srcdir)/doc/*.md $(srcdir)/doc/*.png $(srcdir)/doc/*.svg)

if BUILD_COMMAND
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = packaging/completion/limbtrace
endif

# Only the command knows its subcommands, so the pages cannot be listed here.
MAN_PAGES = packaging/man/pages
.PHONY: install-man-pages uninstall-man-pages

if BUILD_MAN_PAGES
noinst_DATA += $(MAN_PAGES)/limbtrace.1

$(MAN_PAGES)/limbtrace.1: limbtrace$(EXEEXT) packaging/man/write-pages packaging/man/limbtrace.h2m \
    scripts/limbtrace-compare-revisions
	$(AM_V_GEN)HELP2MAN='$(HELP2MAN)' $(srcdir)/packaging/man/write-pages ./limbtrace$(EXEEXT) $(@D) '$(manualdir)'

install-man-pages: $(MAN_PAGES)/limbtrace.1
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1'
	$(INSTALL_DATA) $(MAN_PAGES)/*.1 '$(DESTDIR)$(mandir)/man1'

uninstall-man-pages: $(MAN_PAGES)/limbtrace.1
	for page in $(MAN_PAGES)/*.1; do rm -f '$(DESTDIR)$(mandir)/man1'/"$${page##*/}"; done

CLEANFILES += $(MAN_PAGES)/*.1
endif
