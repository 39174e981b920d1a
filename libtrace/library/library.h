/* Traces shared libraries that have no hooks, by leading the calls into them through trampolines.
 *
 * Only calls are redirected: a function's address stays what it was, wherever the program gets it. The callee
 * runs on the very stack that its caller prepared, with only the return address changed. The real one is kept
 * in a record for the call site, so a call that does not return leaves nothing to clean up.
 *
 * This is what the rest of the runtime uses. It exists on every processor, and works on x86-64. */
#ifndef LIBTRACE_LIBRARY_LIBRARY_H
#define LIBTRACE_LIBRARY_LIBRARY_H

#include "libtrace/system/loader.h"

/* The calls to one function that return to one place. Each has a thunk of its own to return into. */
struct site {
    uint64_t return_address; /* another site's thunk, if that site's function ended with this call */
    uint64_t function;
    uint32_t link; /* working */
    uint32_t tail_calls;
    uint64_t final_return_address; /* for unwinders: the first that is in no thunk */
};

/* The site whose thunk holds this address, or NULL. Async-signal-safe. */
const struct site *library_site_at(uint64_t address);

/* Redirects the calls of the objects that have been loaded since the last time. No hook may call it. */
void library_notice_loads(void);

/* Whether LIMBTRACE_LIBRARY names this object. Async-signal-safe. */
bool library_is_traced(const struct loaded_object *object);

/* An address that calls function through a trampoline; 0 if no library is to be traced. Async-signal-safe. */
uint64_t library_sample_trampoline(uint64_t function);

#endif
