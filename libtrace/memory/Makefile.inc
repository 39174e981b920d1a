libtrace_liblimbtrace_la_SOURCES += \
    libtrace/memory/blocks.c libtrace/memory/books.c libtrace/memory/gmp.c libtrace/memory/imports.c \
    libtrace/memory/malloc.c libtrace/memory/sites.c

# Its calls must compile to jumps, as an anchor's must.
MALLOC_NAMES = libtrace/memory/limbtrace-memory.so
$(MALLOC_NAMES): libtrace/memory/names.c libtrace/memory/family.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) $(AM_CFLAGS) $(ANCHOR_CFLAGS) -fno-builtin -shared \
	    -Wl,-soname,$(@F) -Wl,-z,relro -o $@ $<

memorydir = $(libdir)/limbtrace
memory_DATA = $(MALLOC_NAMES)
CLEANFILES += $(MALLOC_NAMES)
