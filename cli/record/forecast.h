/* Foresees why a recording may come out empty. */
#ifndef CLI_RECORD_FORECAST_H
#define CLI_RECORD_FORECAST_H

#include <stdbool.h>

struct forecast {
    char *diagnosis; /* the likeliest cause, and the next step on a second line. Free it with g_free. */
    bool certain;    /* the program itself will record nothing, though its children may */
    bool launcher;   /* it starts other programs, so the next step may well not apply to it */
};

/* environment holds the LIMBTRACE_* settings. */
struct forecast forecast_recording(const char *const *command, char **environment);

#endif
