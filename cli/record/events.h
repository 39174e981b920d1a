#ifndef CLI_RECORD_EVENTS_H
#define CLI_RECORD_EVENTS_H

#include <glib.h>
#include <stdbool.h>

/* Fails if the environment asks for an event that this machine cannot count. */
bool check_event(char **environment, GError **error);

#endif
