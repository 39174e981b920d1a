/* The hooks of a traced library's functions. */
#ifndef LIBTRACE_LIBRARY_CALLS_H
#define LIBTRACE_LIBRARY_CALLS_H

#include "libtrace/library/pools.h"

/* Set before a new object's calls are redirected, if any object has been unloaded. From then on an address
 * may not mean what it did, and each call checks its modules. */
extern HIDDEN bool addresses_may_be_reused;

/* For __cxa_begin_catch: ends the calls that the exception has left. The next hook may be far off. */
probe_action close_unwound_calls;

#endif
