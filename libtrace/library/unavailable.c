/* Stands in for this directory on processors that have no trampolines. */
#include "libtrace/library/library.h"
#include "libtrace/process/settings.h"

const struct site *library_site_at(uint64_t address)
{
    (void)address;
    return NULL;
}

void library_notice_loads(void)
{
    const struct settings *settings = settings_get();

    if (settings && settings->libraries[0])
        WARN("cannot trace ", settings->libraries, ": --library and LIMBTRACE_LIBRARY work only on x86-64\n",
             "  Rebuild the library with -finstrument-functions, or record with --mode sample.");
}

bool library_is_traced(const struct loaded_object *object)
{
    (void)object;
    return false;
}

uint64_t library_sample_trampoline(uint64_t function)
{
    (void)function;
    return 0;
}
