/* The hooks of a traced library's functions. */
#ifndef LIBTRACE_LIBRARY_CALLS_H
#define LIBTRACE_LIBRARY_CALLS_H

#include "libtrace/library/pools.h"

/* For __cxa_begin_catch: ends the calls that the exception has left. The next hook may be far off. */
probe_action close_unwound_calls;

#endif
