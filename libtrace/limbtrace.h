/* limbtrace: an exact-timing call-graph tracer. Link with -ltrace.
 *
 * A program that is linked with the tracer records every function compiled with -finstrument-functions, from
 * its first call, into the profile that LIMBTRACE_OUT names (limbtrace.data by default). It needs none of
 * this header for that. These functions are for programs that choose what to record.
 *
 * Each returns 0 or an errno value, and leaves errno alone. All are thread-safe and async-signal-safe. */
#ifndef LIMBTRACE_H
#define LIMBTRACE_H

#ifdef __cplusplus
#define LIMBTRACE_LINKAGE extern "C" __attribute__((visibility("default")))
#else
#define LIMBTRACE_LINKAGE extern __attribute__((visibility("default")))
#endif

/* Write `LIMBTRACE_START_PAUSED;` at file scope, once in the program, and it records nothing until
 * limbtrace_start. The variable LIMBTRACE_PAUSED, 0 or 1, overrides it. */
#define LIMBTRACE_START_PAUSED                           \
    LIMBTRACE_LINKAGE const int limbtrace_starts_paused; \
    const int limbtrace_starts_paused = 1

/* Starts or resumes recording in all threads. Fails if the profile cannot be written, or with EPERM in a
 * set-user-id program. */
LIMBTRACE_LINKAGE int limbtrace_start(void);

/* Pauses recording in all threads. The pause counts in no call's time. */
LIMBTRACE_LINKAGE int limbtrace_stop(void);

/* Copies what this process has recorded so far to a new run in the profile at that path, which is created if
 * need be. Recording goes on, and calls that are open get the time that they have taken so far. Fails with
 * ENODATA if nothing has been recorded. */
LIMBTRACE_LINKAGE int limbtrace_save(const char *profile);

#endif
